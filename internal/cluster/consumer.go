package cluster

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strconv"
	"strings"
	"sync"

	"basalt/api"
	"basalt/internal/lsf/config"
)

// Consumer is where the jobs of one user, queue, project and so on are counted under the present configuration.
type Consumer struct {
	config.Consumer
	Counters  []Counter
	Pending   []PendingCounter
	queue     *config.Queue
	protected bool
	counters  counterSet
	accounts  map[*config.ShareTree][]ShareAccount
}

// Counter is a tally of a limit. Its key is unique.
type Counter struct {
	config.Counter
	Key CounterKey
}

// Compare orders counters by the names that they count apart.
func (c *Counter) Compare(other *Counter) int {
	return cmp.Or(slices.Compare(namesOf(c.Counter), namesOf(other.Counter)), cmp.Compare(c.Key, other.Key))
}

func namesOf(c config.Counter) []string {
	return []string{c.User, c.Queue, c.Project, c.Application, c.LicenseProject}
}

// CounterKey names a Counter.
type CounterKey uint64

// counterSet has a bit for each of some counters, which others may share.
type counterSet uint64

func (k CounterKey) set() counterSet { return 1 << (k % 64) }

// keyOf stands for some names, as numbers compare much faster. Nobody can choose names that have another's key.
func keyOf(names ...string) uint64 {
	digest := sha256.Sum256([]byte(strings.Join(names, "\x00")))
	return binary.BigEndian.Uint64(digest[:])
}

// ShareAccount is a fair-share account. Its key is unique.
type ShareAccount struct {
	config.ShareAccount
	Tree *config.ShareTree
	Key  ShareKey
}

// Accounts returns the consumer's accounts in a tree, from the top down, or nil if they have no share there.
func (c *Consumer) Accounts(tree *config.ShareTree) []ShareAccount { return c.accounts[tree] }

// ConsumerOf is all that policies go by in a job.
func ConsumerOf(terms *api.Job) config.Consumer {
	return config.Consumer{
		Person: config.Person{Name: terms.User, Groups: terms.UnixGroups}, UserGroup: terms.UserGroup, Queue: terms.Queue,
		Project: terms.Project, Application: terms.Application, LicenseProject: terms.Spec.LicenseProject,
	}
}

type consumerKey struct{ user, unixGroups, userGroup, queue, project, application, licenseProject string }

// consumerCache is shared by the forks that have one configuration.
type consumerCache struct {
	sync.Mutex
	byKey map[consumerKey]*Consumer
}

// maxConsumers bounds the cache, since users make up project names.
const maxConsumers = 1 << 17

// Consumer says where a job is counted.
func (s *State) Consumer(terms *api.Job) *Consumer {
	who := ConsumerOf(terms)
	key := consumerKey{who.Name, strings.Join(who.Groups, " "), who.UserGroup, who.Queue, who.Project, who.Application, who.LicenseProject}
	cache := s.consumers
	cache.Lock()
	defer cache.Unlock()
	consumer := cache.byKey[key]
	if consumer == nil {
		if len(cache.byKey) == maxConsumers {
			clear(cache.byKey)
		}
		consumer = s.newConsumer(who)
		cache.byKey[key] = consumer
	}
	return consumer
}

func (s *State) newConsumer(who config.Consumer) *Consumer {
	c := &Consumer{Consumer: who, accounts: make(map[*config.ShareTree][]ShareAccount)}
	c.queue, _ = s.Config.Queue(who.Queue)
	for _, counter := range s.Config.CountersOf(who) {
		names := append(namesOf(counter), strconv.Itoa(s.limitPlaces[counter.Limit]))
		c.Counters = append(c.Counters, Counter{counter, CounterKey(keyOf(names...))})
		c.counters |= c.Counters[len(c.Counters)-1].Key.set()
	}
	if profile, found := s.Config.Application(who.Application); found {
		c.protected = profile.NeverPreempted
	}
	c.Pending = pendingCounters(s.Config, who)
	for _, tree := range s.Config.ShareTrees {
		if tree.Partition || c.queue != nil && c.queue.Shares == tree {
			for _, account := range tree.AccountsOf(who) {
				c.accounts[tree] = append(c.accounts[tree], ShareAccount{account, tree, ShareKeyOf(tree, account.Path)})
			}
		}
	}
	return c
}

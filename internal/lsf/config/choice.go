package config

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"basalt/internal/lsf"
)

// hostGroup is a set of hosts.
type hostGroup struct {
	hosts []HostIndex
	certainty
	words      []string    // as shown
	configured []HostIndex // hosts, before badmin's edits
}

// hostWord is one word of a host list: ~name, name+level or name!.
type hostWord struct {
	name            string
	level           int
	excluded, first bool
}

func parseHostWord(text string) hostWord {
	var word hostWord
	text, word.excluded = strings.CutPrefix(text, "~")
	text, word.first = strings.CutSuffix(text, "!")
	if name, levelText, preferred := strings.Cut(text, "+"); preferred {
		if level, err := strconv.ParseUint(cmp.Or(levelText, "1"), 10, 31); err == nil {
			text, word.level = name, int(level)
		}
	}
	text, first := strings.CutSuffix(text, "!")
	word.name, word.first = strings.TrimSuffix(text, "/"), word.first || first
	return word
}

// listedHosts is a host list, read.
type listedHosts struct {
	choice  HostChoice
	words   []string // as shown
	unknown []string
	certainty
}

// ChooseHosts reads a job's -m or a queue's HOSTS. With no words it chooses every host.
// The choice may be shared, so the caller must not change it.
func (c *Config) ChooseHosts(words []string) (HostChoice, error) {
	if len(words) == 0 {
		return c.everyHost, nil
	}
	listed := c.choose(words)
	switch {
	case len(listed.unknown) > 0:
		return HostChoice{}, lsf.Refuse(listed.unknown[0] + BadHostName)
	case onlyExcludes(words):
		return HostChoice{}, lsf.Refuse(words[0]+BadHostName, `A list that excludes hosts with "~" must also name some, or "all".`)
	case listed.doubt != "":
		return HostChoice{}, lsf.Refuse(strings.Join(words, " ")+BadHostName, "The members of "+listed.doubt+" are not known.")
	}
	return listed.choice, nil
}

// choose gives each host the best level at which it is named. A name that matches nothing adds nothing.
func (c *Config) choose(words []string) listedHosts {
	var listed listedHosts
	var excluded, first []HostIndex
	levels, others := slices.Repeat([]int{Excluded}, len(c.Hosts)), Excluded
	for _, text := range words {
		word := parseHostWord(text)
		group, known := c.resolve(word.name)
		listed.add(group.certainty, word.excluded)
		listed.words = append(listed.words, c.showHostWord(text, word))
		switch {
		case strings.EqualFold(word.name, "others") && !word.excluded:
			others = max(others, word.level)
		case !known:
			listed.unknown = append(listed.unknown, word.name)
		case word.excluded:
			excluded = append(excluded, group.hosts...)
		default:
			for _, host := range group.hosts {
				levels[host] = max(levels[host], word.level)
			}
			if word.first {
				first = append(first, group.hosts...)
			}
		}
	}
	for host, level := range levels {
		if level == Excluded {
			levels[host] = others
		}
	}
	for _, host := range excluded {
		levels[host] = Excluded
	}
	listed.choice = HostChoice{Level: levels, First: subtract(first, excluded)}
	if len(words) == 1 && strings.EqualFold(words[0], "all") {
		listed.words = nil
	}
	return listed
}

func (c *Config) showHostWord(text string, word hostWord) string {
	if _, isGroup := c.hostGroups[word.name]; isGroup && !strings.Contains(text, "/") {
		return strings.Replace(text, word.name, word.name+"/", 1)
	}
	return text
}

// resolve returns the hosts that a name stands for. The caller must not change them.
func (c *Config) resolve(name string) (hostGroup, bool) {
	if group, found := c.hostGroups[name]; found {
		return group, true
	}
	if strings.EqualFold(name, "none") {
		return hostGroup{}, true
	}
	hosts := c.matchHosts(name)
	if strings.EqualFold(name, "all") || (name == c.Cluster && len(hosts) == 0) {
		return hostGroup{hosts: c.matchHosts("*")}, true
	}
	return hostGroup{hosts: hosts}, len(hosts) > 0
}

// subtract returns, in order and once each, the hosts that are not excluded. It reorders both arguments.
func subtract(hosts, excluded []HostIndex) []HostIndex {
	slices.Sort(hosts)
	slices.Sort(excluded)
	return slices.DeleteFunc(slices.Compact(hosts), func(host HostIndex) bool {
		_, found := slices.BinarySearch(excluded, host)
		return found
	})
}

// listHosts reads a queue's HOSTS. Queues with equal lists share one choice.
func (l *loader) listHosts(e entry) listedHosts {
	list := l.listWords(e)
	key := strings.Join(list, " ")
	listed, known := l.hostChoices[key]
	if !known {
		listed = l.choose(list)
		l.hostChoices[key] = listed
	}
	for _, name := range listed.unknown {
		l.warnNoHost(e, name)
	}
	return listed
}

// members reads a list of hosts that has no preferences, at a cost that does not grow with the cluster.
func (l *loader) members(e entry) hostGroup {
	var members hostGroup
	var excluded []HostIndex
	for _, text := range l.listWords(e) {
		word := parseHostWord(text)
		group, known := l.resolve(word.name)
		members.add(group.certainty, word.excluded)
		members.words = append(members.words, l.showHostWord(text, word))
		switch {
		case !known:
			l.warnNoHost(e, word.name)
		case word.excluded:
			excluded = append(excluded, group.hosts...)
		default:
			members.hosts = append(members.hosts, group.hosts...)
		}
	}
	members.hosts = subtract(members.hosts, excluded)
	return members
}

func (l *loader) warnNoHost(e entry, name string) {
	l.warn(e.place, fmt.Sprintf("%s names %s, which matches no host or host group", e.name, name))
}

// BadHostName follows a name in LSF's refusal of it.
const BadHostName = ": Bad host name, host group name or cluster name"

package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"basalt/api"
)

const (
	// An account is looked up again in the background after the first time, and before use after the second.
	accountFresh  = 30 * time.Second
	accountUsable = 5 * time.Minute
	lookupTimeout = 20 * time.Second
	// getentNotFound is getent's exit status when a key has no entry.
	getentNotFound = 2
)

var errNoSuchUser = errors.New("no such user")

// account is a user as this host's name service has them.
type account struct {
	*api.Account
	groupNames []string
	read       time.Time
}

// accountKey is a name or, without one, a number. They are apart because a name may be all digits.
type accountKey struct {
	name string
	uid  uint32
}

// Accounts looks users up with getent and id. Unlike a static binary, those reach LDAP and whatever else the site
// has in nsswitch.conf.
type Accounts struct {
	// OwnHome replaces the home directory of the user who runs this process, unless it is empty.
	OwnHome string

	mu      sync.Mutex
	known   map[accountKey]account
	lookups singleflight.Group
}

// Self is the name of the user who runs this process.
func (a *Accounts) Self(ctx context.Context) (string, error) {
	self, err := a.find(ctx, accountKey{uid: uint32(os.Getuid())})
	return self.GetName(), err
}

// atHand returns an account without waiting, if one was read recently enough.
func (a *Accounts) atHand(key accountKey) (known account, usable bool) {
	a.mu.Lock()
	known = a.known[key]
	a.mu.Unlock()
	age := time.Since(known.read)
	if age >= accountFresh && age < accountUsable {
		a.refresh(key)
	}
	return known, age < accountUsable
}

func (a *Accounts) find(ctx context.Context, key accountKey) (account, error) {
	if known, usable := a.atHand(key); usable {
		return known, nil
	}
	select {
	case result := <-a.refresh(key):
		return result.Val.(account), result.Err
	case <-ctx.Done():
		return account{}, ctx.Err()
	}
}

func (a *Accounts) refresh(key accountKey) <-chan singleflight.Result {
	return a.lookups.DoChan(fmt.Sprint(key), func() (any, error) {
		found, err := key.resolve()
		a.mu.Lock()
		defer a.mu.Unlock()
		if errors.Is(err, errNoSuchUser) {
			delete(a.known, key)
		}
		if err != nil {
			return account{}, err
		}
		if int(found.Uid) == os.Getuid() && a.OwnHome != "" {
			found.Home = a.OwnHome
		}
		if a.known == nil {
			a.known = make(map[accountKey]account)
		}
		found.read = time.Now()
		a.known[key], a.known[accountKey{name: found.Name}] = found, found
		return found, nil
	})
}

func (key accountKey) resolve() (account, error) {
	ctx, cancel := context.WithTimeout(context.Background(), lookupTimeout)
	defer cancel()
	user := cmp.Or(key.name, strconv.FormatUint(uint64(key.uid), 10))
	query, numeric := user, key.name != "" && strings.Trim(key.name, "0123456789") == ""
	if numeric {
		// getent would take it for a number, while id tries it as a name first.
		if uid, err := exec.CommandContext(ctx, "id", "-u", "--", user).Output(); err == nil {
			query = strings.TrimSpace(string(uid))
		}
	}
	found, err := lookUp(ctx, query)
	switch {
	case errors.Is(err, errNoSuchUser) && user == strconv.Itoa(os.Getuid()):
		// A container may run under a number that has no entry, and it can still run its own jobs.
		return account{Account: &api.Account{Name: user, Uid: uint32(os.Getuid()), Gid: uint32(os.Getgid()), Home: "/"}}, nil
	case err == nil && numeric && found.Name != user:
		return account{}, errNoSuchUser
	}
	return found, err
}

func lookUp(ctx context.Context, user string) (account, error) {
	entry, err := getent(ctx, "passwd", user)
	if err != nil {
		return account{}, err
	}
	const name, uid, gid, home, fieldCount = 0, 2, 3, 5, 7
	fields := strings.Split(entry, ":")
	if len(fields) < fieldCount {
		return account{}, errNoSuchUser
	}
	groups, err := exec.CommandContext(ctx, "id", "-G", "--", fields[name]).Output()
	if err != nil {
		return account{}, fmt.Errorf("id -G %s: %w", fields[name], err)
	}
	numbers := append([]string{fields[uid], fields[gid]}, strings.Fields(string(groups))...)
	ids := make([]uint32, len(numbers))
	for i, number := range numbers {
		id, err := strconv.ParseUint(number, 10, 32)
		if err != nil {
			return account{}, fmt.Errorf("the entry of user %s: %w", user, err)
		}
		ids[i] = uint32(id)
	}
	found := account{Account: &api.Account{Name: fields[name], Uid: ids[0], Gid: ids[1], Groups: ids[2:], Home: fields[home]}}
	entries, err := getent(ctx, "group", numbers[1:]...)
	for line := range strings.Lines(entries) {
		group, _, _ := strings.Cut(line, ":")
		found.groupNames = append(found.groupNames, group)
	}
	return found, err
}

// getent returns the entries of those keys that have one.
func getent(ctx context.Context, database string, keys ...string) (string, error) {
	command := exec.CommandContext(ctx, "getent", append([]string{"--", database}, keys...)...)
	entries, err := command.Output()
	if err != nil && command.ProcessState.ExitCode() != getentNotFound {
		return "", fmt.Errorf("getent %s %s: %w", database, keys[0], err)
	}
	return string(entries), nil
}

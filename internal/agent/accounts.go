package agent

import (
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

// Accounts looks users up with getent and id. Unlike a static binary, those reach LDAP and whatever else the site
// has in nsswitch.conf.
type Accounts struct {
	// OwnHome replaces the home directory of the user who runs this process, unless it is empty.
	OwnHome string

	mu      sync.Mutex
	known   map[string]account
	lookups singleflight.Group
}

func (a *Accounts) withUID(ctx context.Context, uid uint32) (account, error) {
	return a.named(ctx, strconv.FormatUint(uint64(uid), 10))
}

// Self is the name of the user who runs this process.
func (a *Accounts) Self(ctx context.Context) (string, error) {
	self, err := a.withUID(ctx, uint32(os.Getuid()))
	return self.GetName(), err
}

// named finds a user by name, or by number.
func (a *Accounts) named(ctx context.Context, user string) (account, error) {
	cached, age := a.cached(user)
	if age < accountFresh {
		return cached, nil
	}
	refreshed := a.lookups.DoChan(user, func() (any, error) { return nil, a.refresh(user) })
	if age < accountUsable {
		return cached, nil
	}
	select {
	case result := <-refreshed:
		cached, _ = a.cached(user)
		return cached, result.Err
	case <-ctx.Done():
		return account{}, ctx.Err()
	}
}

func (a *Accounts) cached(user string) (account, time.Duration) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.known[user], time.Since(a.known[user].read)
}

func (a *Accounts) refresh(user string) error {
	ctx, cancel := context.WithTimeout(context.Background(), lookupTimeout)
	defer cancel()
	found, err := lookUp(ctx, user)
	if errors.Is(err, errNoSuchUser) && user == strconv.Itoa(os.Getuid()) {
		// A container may run under a number that has no entry, and it can still run its own jobs.
		found, err = account{Account: &api.Account{Name: user, Uid: uint32(os.Getuid()), Gid: uint32(os.Getgid()), Home: "/"}}, nil
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if err != nil {
		if errors.Is(err, errNoSuchUser) {
			delete(a.known, user)
		}
		return err
	}
	if int(found.Uid) == os.Getuid() && a.OwnHome != "" {
		found.Home = a.OwnHome
	}
	if a.known == nil {
		a.known = make(map[string]account)
	}
	found.read = time.Now()
	a.known[user], a.known[found.Name] = found, found
	return nil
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

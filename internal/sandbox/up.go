package sandbox

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"basalt/api"
	"basalt/internal/client"
)

const (
	// startPatience allows for a long log to replay.
	startPatience = 5 * time.Minute
	logTailLines  = 5
)

// up makes the cluster if need be, starts whichever daemons are not running, and returns when every host takes jobs.
func (c *cluster) up(w wishes) error {
	// A cluster of root's serves every user, so they must be able to read its files whatever root's umask is.
	defer syscall.Umask(syscall.Umask(0o022))
	if err := c.enter(); err != nil {
		return err
	}
	lock, err := c.lock(adminLock, syscall.F_SETLKW)
	if err != nil {
		return err
	}
	defer lock.Close()
	reconfigure, err := c.prepare(w)
	if err != nil {
		return err
	}
	if err := errors.Join(c.linkCommands(), c.start()); err != nil || !reconfigure {
		return err
	}
	response, err := c.ask(&api.Request{Verb: &api.Request_Reconfigure{Reconfigure: new(api.Reconfigure)}}, startPatience)
	if faults := response.GetReconfigured().GetErrors(); len(faults) > 0 {
		fmt.Fprintf(os.Stderr, "basalt: the cluster keeps its old configuration, as the files do not load:\n%s\n", strings.Join(faults, "\n"))
	}
	return errors.Join(err, c.start())
}

// enter refuses another user's cluster even to root, whose daemons would serve everyone from files that the owner
// can change, and leave files that the owner cannot.
func (c *cluster) enter() error {
	existing, err := open(c.dir)
	if errors.Is(err, errNoCluster) {
		return c.claim()
	} else if err != nil {
		return err
	}
	private, err := os.Stat(c.path("private"))
	if err == nil && int(private.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() {
		return fmt.Errorf("only %s, who made the cluster in %s, can start it", existing.Owner, c.dir)
	}
	return err
}

// prepare reports whether the files are to be read again: after a change, or, as in LSF, after a full stop.
func (c *cluster) prepare(w wishes) (reconfigure bool, err error) {
	existing, err := open(c.dir)
	if errors.Is(err, errNoCluster) {
		return false, c.create(w)
	} else if err != nil {
		return false, err
	}
	c.manifest = existing.manifest
	changed, err := c.amend(w)
	return changed || !slices.ContainsFunc(c.controllers(), func(p process) bool { return c.pid(p) != 0 }), err
}

// start keeps looking for daemons that are not running, since one that was just killed can still hold its lock.
func (c *cluster) start() error {
	started := make(map[process]<-chan error)
	for deadline := time.Now().Add(startPatience); time.Now().Before(deadline); time.Sleep(pollInterval) {
		for _, p := range c.daemons() {
			select {
			case err := <-started[p]:
				if delete(started, p); err != nil {
					return fmt.Errorf("%s has stopped (%w). %s ends:\n%s", p, err, c.logPath(p), c.logTail(p))
				}
			default:
			}
			if started[p] != nil || c.pid(p) != 0 {
				continue
			}
			var err error
			if started[p], err = c.spawn(p); err != nil {
				return err
			}
		}
		if c.ready() {
			return nil
		}
	}
	return fmt.Errorf("the cluster is not ready after %s: see the logs in %s", startPatience, c.path("log"))
}

func (c *cluster) ready() bool {
	response, err := c.ask(&api.Request{Verb: &api.Request_Hosts{Hosts: new(api.HostQuery)}}, time.Nanosecond)
	return err == nil &&
		!slices.ContainsFunc(response.Hosts, func(host *api.HostRecord) bool { return host.Load == nil }) &&
		!slices.ContainsFunc(c.daemons(), func(p process) bool { return c.pid(p) == 0 })
}

// ask puts a request to the cluster, and waits so long for it to be there.
func (c *cluster) ask(request *api.Request, patience time.Duration) (*api.Response, error) {
	connection, err := client.Open(c.confDir())
	if err != nil {
		return nil, err
	}
	connection.Notices, connection.Patience = io.Discard, patience
	return connection.Call(request)
}

func (c *cluster) logTail(p process) string {
	log, _ := os.ReadFile(c.logPath(p))
	lines := strings.Split(strings.TrimSpace(string(log)), "\n")
	return strings.Join(lines[max(0, len(lines)-logTailLines):], "\n")
}

// down stops the daemons. Jobs that are running go on under the keeper, which holds their results for the next start.
func (c *cluster) down() error {
	lock, err := c.lock(adminLock, syscall.F_SETLKW)
	if err != nil {
		return err
	}
	defer lock.Close()
	summary := c.summary()
	if err := c.stop(syscall.SIGTERM, c.daemons()...); err != nil {
		return err
	}
	if running := summary.GetRunningJobs(); running > 0 {
		fmt.Fprintf(os.Stderr, "basalt: running jobs go on (%d), and \"basalt up\" collects their results\n", running)
	} else if summary != nil {
		c.awaitEnd([]process{keeperProcess})
	}
	return nil
}

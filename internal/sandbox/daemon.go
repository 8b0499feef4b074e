package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"basalt/internal/controller"
	"basalt/internal/keeper"
	"basalt/internal/trust"
)

// daemon is the body of one of a cluster's processes: "basaltd daemon DIR NAME".
func daemon(args []string) error {
	if len(args) != 2 {
		return errors.New(`"basalt up" starts the daemons`)
	}
	closeInheritedFiles()
	// A library of the log's takes over the standard logger, which slog would otherwise write through.
	slog.SetDefault(slog.New(slog.NewTextHandler(os.Stderr, nil)))
	self := process(args[1])
	lock, err := (&cluster{dir: args[0]}).lock(self, syscall.F_SETLK)
	if errors.Is(err, errLocked) {
		return nil
	} else if err != nil {
		return err
	}
	defer lock.Close()
	c, err := open(args[0])
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT)
	defer stop()
	orphaned := c.whenOrphaned(stop)
	if self == keeperProcess {
		err = keeper.Serve(ctx, c.keeperDir())
	} else {
		go whenRemoved(lock, stop)
		err = c.serve(ctx, self)
	}
	select {
	case ownership := <-orphaned:
		defer ownership.Close()
		err = errors.Join(err, c.destroy())
	default:
	}
	return err
}

// closeInheritedFiles lets go of what the caller of "basalt up" had open. Else a pipe or a lock of theirs would last
// as long as the cluster, and reach every user's jobs.
func closeInheritedFiles() {
	descriptors, _ := os.ReadDir("/proc/self/fd")
	for _, entry := range descriptors {
		fd, _ := strconv.Atoi(entry.Name())
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); fd > unix.Stderr && err == nil && flags&unix.FD_CLOEXEC == 0 {
			_ = unix.Close(fd)
		}
	}
}

// whenOrphaned calls stop if "basalt sandbox" is killed before it can clean up. Its lock, and with it that duty,
// passes to one of the processes that are left, through the channel.
func (c *cluster) whenOrphaned(stop func()) <-chan *os.File {
	orphaned := make(chan *os.File, 1)
	if c.Throwaway {
		go func() {
			ownership, _ := c.lock(ownerLock, syscall.F_SETLKW)
			orphaned <- ownership
			stop()
		}()
	}
	return orphaned
}

// whenRemoved calls stop if the cluster's directory is deleted, after which "basalt down" could not find this process.
func whenRemoved(lock *os.File, stop func()) {
	for range time.Tick(time.Second) {
		if info, err := lock.Stat(); err == nil && info.Sys().(*syscall.Stat_t).Nlink == 0 {
			stop()
			return
		}
	}
}

func (c *cluster) serve(ctx context.Context, self process) error {
	if !slices.Contains(c.daemons(), self) {
		return fmt.Errorf("the cluster has no daemon %q", self)
	}
	slog.Info("starting", "daemon", self, "pid", os.Getpid())
	authority, err := trust.LoadAuthority(c.authorityPath())
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	var local *controller.Controller
	if self != agentsProcess {
		if local, err = c.openController(self, authority); err != nil {
			return err
		}
		group.Go(func() error { return local.Run(ctx) })
	}
	if self == c.agentsHome() {
		group.Go(func() error { return c.runAgents(ctx, authority, local) })
	}
	return group.Wait()
}

func (c *cluster) openController(self process, authority *trust.Authority) (*controller.Controller, error) {
	listener, err := net.Listen("tcp", anyLoopbackPort)
	if err != nil {
		return nil, err
	}
	// Readers retry, and a new start writes it again, so it needs to be neither atomic nor durable.
	if err := os.WriteFile(c.addressPath(self), []byte(listener.Addr().String()), 0o600); err != nil {
		return nil, err
	}
	var members []string
	for _, name := range c.controllers() {
		members = append(members, string(name))
	}
	return controller.Open(controller.Options{
		Name: string(self), Members: members, Locate: func(name string) (string, error) { return c.address(process(name)) },
		Dir: c.path("private", string(self)), Listener: listener, Authority: authority,
		Owner: c.Owner, ReadConfig: c.readConfig, RaftLog: os.Stderr,
		RunHooks: c.Hooks || !c.Imported, Throwaway: c.Throwaway,
		ConfDir: c.confDir(), ServerDir: c.serverDir(), ShareDir: c.site().ShareDir,
		Leading: func() (io.Closer, error) { return c.lock(leaderLock(self), syscall.F_SETLK) },
	})
}

// address is where a controller listens, or last did. Each start takes a free port, so clusters never collide.
func (c *cluster) address(controller process) (string, error) {
	address, err := os.ReadFile(c.addressPath(controller))
	return string(address), err
}

package keeper

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"basalt/api"
)

// identity is whose permissions a thread has.
type identity struct {
	uid, gid int
	groups   []int
}

// unchanged is what setresuid and setresgid take for an ID that is to stay.
const unchanged = ^uintptr(0)

var keeperIdentity = func() identity {
	groups, _ := os.Getgroups()
	return identity{os.Geteuid(), os.Getegid(), groups}
}()

// The wrappers in package syscall change every thread, so these are raw calls. Changing the effective uid, and not
// only the file system's, also drops root's capabilities.
func setThreadUID(uid int) error { return setEffective(unix.SYS_SETRESUID, uid) }

func (i identity) setThreadGroups() error {
	return errors.Join(unix.Setgroups(i.groups), setEffective(unix.SYS_SETRESGID, i.gid))
}

func setEffective(call uintptr, id int) error {
	if _, _, errno := unix.RawSyscall(call, unchanged, uintptr(id), unchanged); errno != 0 {
		return errno
	}
	return nil
}

// user is a job's owner. Its methods that touch files are for use inside do.
type user struct {
	account *api.Account
	umask   fs.FileMode
	// foreign is true if the keeper has to change its identity to act as the user.
	foreign bool
}

func newUser(launch *api.Launch) (user, error) {
	account := launch.Account
	switch {
	case launch.AccountError != "":
		return user{}, errors.New(launch.AccountError)
	case account == nil || account.Uid == ^uint32(0) || account.Gid == ^uint32(0):
		return user{}, fmt.Errorf("user %s has no usable account on this host", launch.Job.GetUser())
	case keeperIdentity.uid != 0 && int(account.Uid) != keeperIdentity.uid:
		return user{}, fmt.Errorf("cannot run a job as %s (uid %d): this host's daemons run as uid %d, not as root",
			account.Name, account.Uid, keeperIdentity.uid)
	}
	return user{
		account: account,
		umask:   fs.FileMode(launch.Job.GetSpec().GetUmask()) & fs.ModePerm,
		foreign: keeperIdentity.uid == 0 && (account.Uid != 0 || int(account.Gid) != keeperIdentity.gid),
	}, nil
}

func (u user) credential() *syscall.Credential {
	if !u.foreign {
		return nil
	}
	return &syscall.Credential{Uid: u.account.Uid, Gid: u.account.Gid, Groups: u.account.Groups}
}

// do calls work with the user's permissions. Goroutines that work starts do not have them.
func (u user) do(work func() error) error {
	if !u.foreign {
		return work()
	}
	assumed := identity{uid: int(u.account.Uid), gid: int(u.account.Gid)}
	for _, group := range u.account.Groups {
		assumed.groups = append(assumed.groups, int(group))
	}
	runtime.LockOSThread()
	defer func() {
		// A thread that cannot be restored stays locked, and ends with its goroutine.
		if setThreadUID(keeperIdentity.uid) == nil && keeperIdentity.setThreadGroups() == nil {
			runtime.UnlockOSThread()
		}
	}()
	if err := errors.Join(assumed.setThreadGroups(), setThreadUID(assumed.uid)); err != nil {
		return fmt.Errorf("cannot act as %s: %w", u.account.Name, err)
	}
	return work()
}

// creationMode applies the job's umask as the kernel would: not at all in a directory with a default ACL.
func (u user) creationMode(path string, mode fs.FileMode) fs.FileMode {
	if size, err := unix.Getxattr(parentOf(path), "system.posix_acl_default", nil); err == nil && size > 0 {
		return mode
	}
	return mode &^ u.umask
}

// parentOf differs from filepath.Dir in leaving ".." alone, since it may follow a symbolic link.
func parentOf(path string) string {
	parent, _ := filepath.Split(strings.TrimRight(path, "/"))
	return parent
}

func (u user) makeDirectory(path string) error {
	if err := os.Mkdir(path, u.creationMode(path, fs.ModePerm)); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

func (u user) makeDirectories(path string) error {
	err := u.makeDirectory(path)
	if parent := parentOf(path); errors.Is(err, fs.ErrNotExist) && parent != "" {
		if err = u.makeDirectories(parent); err == nil {
			err = u.makeDirectory(path)
		}
	}
	return err
}

// checkEnterable fails where chdir would. Unlike access, stat goes by the effective user.
func checkEnterable(dir string) error {
	var status unix.Stat_t
	return retryInterrupted(func() error { return unix.Stat(dir+"/.", &status) })
}

// openFile opens a file in blocking mode, as a job expects it. Where the kernel can, it refuses paths through
// /proc/self/fd and the like, which would lead to the keeper's own files.
func openFile(path string, flags int, mode fs.FileMode) (*os.File, error) {
	flags |= unix.O_CLOEXEC | unix.O_NOCTTY
	how := unix.OpenHow{Flags: uint64(flags), Mode: uint64(mode), Resolve: unix.RESOLVE_NO_MAGICLINKS}
	var fd int
	err := retryInterrupted(func() (err error) {
		fd, err = unix.Openat2(unix.AT_FDCWD, path, &how)
		// Older container engines answer unknown calls with EPERM.
		if errors.Is(err, unix.ENOSYS) || errors.Is(err, unix.EPERM) {
			fd, err = unix.Open(path, flags, uint32(mode))
		}
		return err
	})
	if err != nil {
		return nil, &os.PathError{Op: "open", Path: path, Err: err}
	}
	return os.NewFile(uintptr(fd), path), nil
}

func retryInterrupted(call func() error) error {
	for {
		if err := call(); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

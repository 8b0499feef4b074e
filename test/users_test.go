package test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/rogpeppe/go-internal/testscript"
)

// asUser is a link to the test binary. As a program it can follow "exec", "status" and "until" alike.
const asUser = "as-user"

func init() {
	if filepath.Base(os.Args[0]) == asUser {
		fmt.Fprintln(os.Stderr, execAs(os.Args[1], os.Args[2:]))
		os.Exit(125)
	}
}

// execAs returns only on failure.
func execAs(name string, argv []string) error {
	account, err := user.Lookup(name)
	if err != nil {
		return err
	}
	uid, uidErr := strconv.Atoi(account.Uid)
	gid, gidErr := strconv.Atoi(account.Gid)
	if err := errors.Join(uidErr, gidErr, syscall.Setgroups(nil), syscall.Setgid(gid), syscall.Setuid(uid)); err != nil {
		return err
	}
	path, err := exec.LookPath(argv[0])
	if err != nil {
		return err
	}
	return syscall.Exec(path, argv, os.Environ())
}

func usersCommand(ts *testscript.TestScript, s *script, names []string) {
	skipUnless := func(err error) {
		if err != nil {
			s.t.Skip(err)
		}
	}
	if os.Geteuid() != 0 {
		skipUnless(errors.New("only root can act as other users"))
	}
	self, err := os.Executable()
	ts.Check(err)
	if err := os.Symlink(self, filepath.Join(binDir, asUser)); !errors.Is(err, fs.ErrExist) {
		ts.Check(err)
	}
	ts.Check(share(ts.Getenv("WORK"), ts.Getenv("TMPDIR")))
	for _, name := range names {
		skipUnless(ts.Exec(asUser, name, "test", "-w", ts.Getenv("WORK")))
	}
}

// share lets every user write in a script's directories, and pass through those that the test made above them.
func share(work, temporary string) error {
	err := errors.Join(os.Chmod(work, 0o777|fs.ModeSticky), os.Chmod(temporary, 0o777|fs.ModeSticky))
	return errors.Join(err, os.Chmod(filepath.Dir(work), 0o711))
}

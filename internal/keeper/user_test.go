package keeper

import (
	"os"
	"syscall"
	"testing"

	"basalt/api"
)

const extraGroup = 4242

// newForeignSite returns a site whose directories belong to nobody, and a maker of nobody's jobs.
func newForeignSite(t *testing.T) (*site, func(command string) *api.Launch) {
	if os.Getuid() != 0 {
		t.Skip("only root runs other users' jobs")
	}
	s := newSite(t)
	if err := os.Chown(s.home, nobody, nobody); err != nil {
		t.Skip("this root has no other users:", err)
	}
	must(t, os.Chown(s.work, nobody, nobody))
	return s, func(command string) *api.Launch {
		job := s.job(command)
		job.Account.Uid, job.Account.Gid, job.Account.Groups = nobody, nobody, []uint32{extraGroup}
		return job
	}
}

func TestAJobRunsAsItsUser(t *testing.T) {
	s, job := newForeignSite(t)
	must(t, os.Mkdir(s.path("team"), 0o700))
	must(t, os.Chown(s.path("team"), 0, extraGroup))
	must(t, os.Chmod(s.path("team"), 0o770))
	who := job(`id -u; id -G; stat -c %u:%a "$LSB_JOBFILENAME"`)
	who.Job.Spec.Stdout.Path = "team/new/out"
	s.succeed(who)
	expectContains(t, s.read("team/new/out"), "65534\n65534 4242\n65534:400\n")
	for _, name := range []string{"team/new", "team/new/out"} {
		var status syscall.Stat_t
		must(t, syscall.Stat(s.path(name), &status))
		if status.Uid != nobody || status.Gid != nobody {
			t.Errorf("%s belongs to %d:%d", name, status.Uid, status.Gid)
		}
	}
}

func TestAllAroundAJobRunsAsItsUser(t *testing.T) {
	s, newJob := newForeignSite(t)
	record := "id -u >>" + s.path("log")
	job := newJob(`stat -c %u:%a "$TMPDIR" >>log; echo private`)
	job.Procedure = &api.Procedure{PreExec: []*api.Hook{{Command: record, OfSite: true}}, PostExec: hooks(record)}
	job.Policy.TmpdirVariable, job.Policy.Tmpdir = "TMPDIR", s.work
	job.Policy.MailProgram = s.program("mailer", "{ id -u; grep -x private; } >"+s.path("mail"))
	job.Job.Spec.Stdout, job.Job.Spec.MailAtEnd = nil, true
	s.succeed(job)
	s.awaitText("log", "65534\n65534:700\n65534\n")
	s.awaitText("mail", "65534\nprivate\n")
}

func TestTheKeeperLendsNoPermissions(t *testing.T) {
	s, job := newForeignSite(t)
	s.write("roots", "kept")
	must(t, os.Chmod(s.path("roots"), 0o660))
	must(t, os.Mkdir(s.path("private"), 0o770))
	must(t, os.Symlink("roots", s.path("link")))
	for _, direct := range []bool{true, false} {
		for _, target := range []string{"roots", "link", "private/out", "private/new/out"} {
			writer := job("echo text")
			writer.Policy.DirectOutput, writer.Job.Spec.Stdout = direct, &api.OutputFile{Path: target, Overwrite: true}
			expectContains(t, s.succeed(writer).Detail, "permission denied")
		}
	}
	reader, visitor := job("cat"), job("true")
	reader.Job.Spec.Stdin, visitor.Job.Spec.Cwd = "roots", "private"
	s.start(reader, visitor)
	s.expect(reader, noExitCode, api.TermReason_TERM_OTHER)
	s.expect(visitor, 2, api.TermReason_TERM_CWD_NOTEXIST)

	s.expectFile("roots", "kept")
	if made, _ := os.ReadDir(s.path("private")); len(made) != 0 {
		t.Errorf("root's directory holds %v", made)
	}
	s.succeed(s.job("touch private/as-root"))
}

func TestAnOrdinaryKeeperRunsOnlyItsOwnUser(t *testing.T) {
	if os.Getuid() == 0 {
		t.Skip("root runs any user's jobs")
	}
	s := newSite(t)
	job := s.job("true")
	job.Account.Uid++
	s.start(job)
	expectContains(t, s.expect(job, noExitCode, api.TermReason_TERM_OTHER).Detail, "not as root")
}

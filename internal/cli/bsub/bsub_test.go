package bsub

import (
	"bytes"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"basalt/api"
	"basalt/internal/lsf"
	"basalt/internal/lsf/submit"
	"basalt/internal/wire"
)

// site is an empty working directory, and an agent that accepts any job unless its queue is "closed".
type site struct {
	*testing.T
	dir         string
	submissions chan *api.Submission
}

func newSite(t *testing.T) *site {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "LSB_") || strings.HasPrefix(name, "BSUB_") {
			t.Setenv(name, "")
			os.Unsetenv(name)
		}
	}
	s := &site{T: t, dir: t.TempDir(), submissions: make(chan *api.Submission, 100)}
	t.Chdir(s.dir)
	t.Setenv("LSF_ENVDIR", s.dir)
	s.write("lsf.conf", "BASALT_SOCKET=agent.sock\nLSB_SUBK_SHOW_EXEC_HOST=Y\n", 0o644)
	listener, err := net.Listen("unix", "agent.sock")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			request := new(api.Request)
			if wire.NewReader(conn).Read(request) == nil {
				for _, response := range s.answer(request.GetSubmit()) {
					_ = wire.Write(conn, response)
				}
			}
			conn.Close()
		}
	}()
	return s
}

func (s *site) answer(submission *api.Submission) []*api.Response {
	if submission == nil {
		started := &api.Response{More: true, Waited: &api.Waited{StartedOn: "node1"}}
		return []*api.Response{{More: true}, started, started, {Waited: &api.Waited{ExitStatus: 3}}}
	}
	s.submissions <- submission
	if strings.Join(submission.Spec.Queues, " ") == "closed" {
		return []*api.Response{api.Refused(lsf.Refuse("Queue has been closed", "Try another."))}
	}
	job := &api.Job{MinTasks: 2, MaxTasks: 4, RunLimitSeconds: 5400, MemoryLimitBytes: 1 << 30}
	return []*api.Response{{Accepted: &api.Accepted{
		Id: 7, Queue: "normal", Job: job, CombinedRequirement: "select[big]", AbleHosts: 3, TotalHosts: 5,
	}}}
}

func (s *site) write(name, text string, mode os.FileMode) {
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		s.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(text), mode); err != nil {
		s.Fatal(err)
	}
}

type result struct {
	status         int
	stdout, stderr string
}

func (s *site) run(command func(*invocation, []string) int, stdin string, args ...string) result {
	s.write("stdin", stdin, 0o644)
	file, err := os.Open("stdin")
	if err != nil {
		s.Fatal(err)
	}
	defer file.Close()
	var stdout, stderr strings.Builder
	status := command(newInvocation(file, &stdout, &stderr), args)
	return result{status, stdout.String(), stderr.String()}
}

func (s *site) bsub(stdin string, args ...string) result {
	return s.run((*invocation).bsub, stdin, args...)
}

// submitted returns what the agent received for a job that must succeed without a word on standard error.
func (s *site) submitted(stdin string, args ...string) *api.Submission {
	s.Helper()
	if got := s.bsub(stdin, args...); got.status != 0 || got.stderr != "" {
		s.Fatalf("bsub %q: %+v", args, got)
	}
	return <-s.submissions
}

const acceptedLine = "Job <7> is submitted to default queue <normal>.\n"

func TestMessages(t *testing.T) {
	for _, test := range []struct {
		variable, stdin, args string
		want                  result
	}{
		{args: "true", want: result{0, acceptedLine, ""}},
		{args: "-q normal true", want: result{0, "Job <7> is submitted to queue <normal>.\n", ""}},
		{variable: "LSB_DEFAULTQUEUE", args: "true", want: result{0, acceptedLine, ""}},
		{variable: "BSUB_QUIET", args: "true"},
		{variable: "BSUB_STDERR", args: "true", want: result{0, "", acceptedLine}},
		{variable: "BSUB_CHK_RESREQ", args: "-K true", want: result{0, "Resource requirement string is valid.\n", ""}},
		{args: "-K true", want: result{3, acceptedLine, "<<Waiting for dispatch ...>>\n<<Starting on node1>>\n<<Job is finished>>\n"}},
		{args: "-q closed true", want: result{255, "", "Queue has been closed. Job not submitted.\nTry another.\n"}},
		{args: "-hl", want: result{255, "", "-hl: Option is not supported by this version of Basalt. Job not submitted.\n"}},
		{stdin: "#BSUB -gpu -\ntrue", want: result{255, "",
			"-gpu: Option is not supported by this version of Basalt. Job not submitted.\nstandard input, line 1: -gpu is not supported.\n"}},
		{stdin: "#BUSB -x\ntrue", want: result{0, acceptedLine,
			"Warning: standard input, line 1: #BUSB is a comment and is ignored; a directive starts with #BSUB.\n"}},
	} {
		t.Run(test.variable+" "+test.args, func(t *testing.T) {
			s := newSite(t)
			if test.variable != "" {
				t.Setenv(test.variable, "1")
			}
			if got := s.bsub(test.stdin, strings.Fields(test.args)...); got != test.want {
				t.Errorf("got %+v", got)
			}
			if len(s.submissions) > 0 && (<-s.submissions).DryRun != (test.variable == "BSUB_CHK_RESREQ") {
				t.Error("a dry run and a submission were confused")
			}
		})
	}
}

func TestBadScriptsNeverReachTheCluster(t *testing.T) {
	s := newSite(t)
	for want, script := range map[string]string{
		"No command is specified.":                    "\n",
		"No command is specified in the script file.": "#!/bin/sh\n#BSUB -x\n",
		"Bad script file.":                            "\xff\xfet\x00",
		"Script is too large.":                        strings.Repeat("x", int(submit.MaxScript)+1),
	} {
		if got := s.bsub(script); got.status != 255 || got.stdout != "" || !strings.HasPrefix(got.stderr, want) || len(s.submissions) > 0 {
			t.Errorf("want %s, got %+v", want, got)
		}
	}
}

func TestSubmission(t *testing.T) {
	s := newSite(t)
	defer syscall.Umask(syscall.Umask(0o027))
	for name, value := range map[string]string{
		"LSB_DEFAULTQUEUE": "a b", "LSB_DEFAULTPROJECT": "p", "LSB_DEFAULT_RESREQ": "big", "LSB_JOB_CWD": "work", "KEPT": "1",
	} {
		t.Setenv(name, value)
	}
	const script = "#BSUB -J a[1-9]%2 -n 2 -W 0 -We 1 -M 2G -oo %J.out -env none,KEPT\ntrue\n"
	want := &api.Submission{Script: []byte(script), Environment: []byte("KEPT=1\x00"), Spec: &api.JobSpec{
		Name: "a", Array: []*api.IndexRange{{Start: 1, End: 9, Step: 1}}, ArrayLimit: 2, MinTasks: 4, MaxTasks: 4,
		Queues: []string{"a", "b"}, QueuesAreDefaults: true, Project: "p", Requirements: []string{"big"}, Cwd: "work",
		Estimate: &api.RunTime{Seconds: 60}, MemoryLimit: &api.Size{Value: 2, UnitBytes: 1 << 30},
		Stdout: &api.OutputFile{Path: "%J.out", Overwrite: true}, SubmitDir: s.dir, Umask: 0o027,
	}}
	if got := s.submitted(script, "-n4"); !got.EqualVT(want) {
		t.Errorf("got %+v\nwith %+v", *got, *got.Spec)
	}
	t.Setenv("LSB_JOBID", "6")
	if got := s.submitted("", "true").Environment; !bytes.Contains(got, []byte("KEPT=1\x00")) || bytes.Contains(got, []byte("LSB_JOBID=")) {
		t.Errorf("the environment is %q", got)
	}
}

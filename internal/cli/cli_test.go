package cli

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"basalt/api"
)

func parsed[C command](t *testing.T, cmd C, line string) (C, []string) {
	t.Helper()
	operands, err := cmd.syntax().Parse(words(line))
	if err != nil {
		t.Fatal(err)
	}
	return cmd, operands
}

// capture returns what a command writes to each stream, and its exit status.
func capture(run func(*console) error) (stdout, stderr string, status int) {
	var out, errs strings.Builder
	c := newConsole(&out, &errs)
	status = c.finish(run(c))
	return out.String(), errs.String(), status
}

func TestHelpAndVersionGoToStandardError(t *testing.T) {
	for _, entry := range commands() {
		for flag, want := range map[string]string{"-h": "Usage: " + entry.name + " ", "-V": "Basalt "} {
			var out, errs strings.Builder
			status := newConsole(&out, &errs).execute(entry.create(), []string{flag})
			if status != 0 || out.Len() > 0 || !strings.HasPrefix(errs.String(), want) {
				t.Errorf("%s %s: status %d, stdout %q, stderr %q", entry.name, flag, status, &out, &errs)
			}
		}
	}
}

func TestMistakesAreRefusedBeforeTheClusterIsAsked(t *testing.T) {
	t.Setenv("LSF_ENVDIR", t.TempDir())
	for line, want := range map[string]string{
		"bkill":                  "bkill: a job ID, or an option that selects jobs, must be specified",
		"bkill 0 12":             "0: Illegal job ID",
		"bkill 12[0]":            "12[0]: Illegal job ID",
		"bkill -s NOPE 12":       "NOPE: Illegal signal value",
		"bkill -s 65 12":         "65: Illegal signal value",
		"bkill -r -s HUP 12":     "bkill: -s cannot be used with -r, -d or -b",
		"bstop -a 12":            "bstop: option -a is not supported by Basalt",
		"bkill -stat done":       "done: Bad argument for option -stat",
		"bswitch":                "bswitch: the destination queue must be specified",
		"bswitch long":           "bswitch: a job ID, or an option that selects jobs, must be specified",
		"btop 12 0":              "0: Illegal position",
		"bbot 0":                 "bbot: exactly one job ID must be specified",
		"brun 12":                "brun: the hosts must be specified with -m",
		"bpost 12":               "bpost: a message must be specified with -d, or a file with -a",
		"bpost -a /dev/zero 12":  "/dev/zero: Attached data size is too large",
		"bread -i x 12":          "x: Illegal message index",
		"bjdepinfo -r 0 12":      "0: Illegal level",
		"bgadd -L -1 /a":         "-1: Illegal job limit",
		"bgmod /a":               "bgmod: either -L or -Ln must be specified",
		"bgdel -u ann /a":        "bgdel: -u needs 0 or -c",
		"bjobs -env 1 2":         "bjobs: exactly one job ID must be specified",
		"bjobs -env -l 1":        "bjobs: -l cannot be used with -env",
		"bjobs twelve":           "twelve: Illegal job ID",
		"bjobs -plan":            "bjobs: option -plan is not supported by Basalt",
		"bwait":                  "bwait: a wait condition must be specified with -w",
		"bwait -w x -t NaN":      "NaN: Bad argument for option -t",
		"bwait -w x 12":          `bwait: unexpected argument "12"`,
		"badmin":                 "badmin: a subcommand must be specified",
		"badmin perfmon view":    "badmin: subcommand perfmon is not supported by Basalt",
		"lsadmin mbdrestart":     `lsadmin: invalid command "mbdrestart"`,
		"lsadmin reconfig -v -f": "Unable to open file lsf.conf",
		"lsid ''":                "Unable to open file lsf.conf",
	} {
		var out, errs strings.Builder
		args := words(line)
		status := newConsole(&out, &errs).execute(create(args[0]), args[1:])
		if got, _, _ := strings.Cut(errs.String(), "\n"); got != want || status != 255 || out.Len() > 0 {
			t.Errorf("%s: status %d, stdout %q, stderr %q", line, status, &out, &errs)
		}
	}
}

func TestJobQueries(t *testing.T) {
	t.Setenv("LSB_BJOBS_FORMAT", "")
	for line, want := range map[string]string{
		"":                     "[RUN USUSP SSUSP PEND PSUSP] false false",
		"-a":                   "[] false false",
		"12":                   "[] false false",
		"-p 12":                "[PEND PSUSP] true false",
		"-s":                   "[PSUSP USUSP SSUSP] true false",
		"-rd":                  "[RUN DONE EXIT] false false",
		"-l 12":                "[] true true",
		"-p -o stat":           "[PEND PSUSP] false false",
		"-o pend_reason 12":    "[] true false",
		"-json -o cresreq 12":  "[] false true",
		"-w -o pend_reason 12": "[] false false",
	} {
		b, operands := parsed(t, new(bjobs), line)
		jobs, _, _ := parseJobs(operands)
		query, _, err := b.plan(newConsole(nil, nil), settings{}, jobs, noon)
		if got := fmt.Sprint(query.GetFilter().GetStates(), query.GetReasons(), query.GetDetails()); got != want || err != nil {
			t.Errorf("bjobs %s: states, reasons and details are %s (%v), want %s", line, got, err, want)
		}
	}
}

func TestOnlySomeFormsLookInHistory(t *testing.T) {
	t.Setenv("LSB_BJOBS_FORMAT", "id stat")
	for line, want := range map[string]bool{
		"12": false, "-w 12": false, "-a": false,
		"-a 12": true, "-l 12": true, "-UF 12": true, "-W 12": true, "-o id 12": true, "-json 12": true,
	} {
		b, operands := parsed(t, new(bjobs), line)
		jobs, _, _ := parseJobs(operands)
		if query, _, err := b.plan(newConsole(nil, nil), settings{}, jobs, noon); err != nil || query.History != want {
			t.Errorf("bjobs %s: history is %v (%v)", line, query.GetHistory(), err)
		}
	}
}

func TestKillRequests(t *testing.T) {
	twelve, none := []*api.JobRef{{Id: 12}}, &api.JobFilter{}
	for line, want := range map[string]*api.Control{
		"-d -q short 12":             {Action: api.Control_KILL, Jobs: twelve, Filter: none, MarkDone: true},
		"-m lab -stat run -C why 12": {Action: api.Control_KILL, Jobs: twelve, Filter: none, Comment: "why"},
		"-stat run":                  {Action: api.Control_KILL, Filter: &api.JobFilter{States: []api.JobState{api.JobState_RUN}}, AllMatching: true},
		"-J sweep":                   {Action: api.Control_KILL, Filter: &api.JobFilter{Name: "sweep"}},
		"-b -u all 0":                {Action: api.Control_KILL, Filter: &api.JobFilter{User: "all"}, AllMatching: true, Bulk: true},
		"-s SIGTERM 12":              {Action: api.Control_SIGNAL, Jobs: twelve, Filter: none, Signal: 15},
		"-s usr2 12":                 {Action: api.Control_SIGNAL, Jobs: twelve, Filter: none, Signal: 12},
		"-s2 12":                     {Action: api.Control_SIGNAL, Jobs: twelve, Filter: none, Signal: 2},
		"-s STOP 12":                 {Action: api.Control_STOP, Jobs: twelve, Filter: none},
		"-s CONT 12":                 {Action: api.Control_RESUME, Jobs: twelve, Filter: none},
		"-r '12[1-6:2]' ": {Action: api.Control_KILL, Filter: none, Force: true, Jobs: []*api.JobRef{
			{Id: 12, Indices: []*api.IndexRange{{Start: 1, End: 5, Step: 2}}},
		}},
	} {
		b, operands := parsed(t, new(bkill), line)
		got, err := b.control()
		if err == nil {
			err = errors.Join(b.complete(got), selectJobs(b.syntax(), got, operands))
		}
		if err != nil || !got.EqualVT(want) {
			t.Errorf("bkill %s: got %+v, %v", line, got, err)
		}
	}
}

func TestRequeueKeepsItsStatesWithAnID(t *testing.T) {
	b, operands := parsed(t, new(brequeue), "-e -d -H -J other 12")
	got := b.control()
	want := &api.Control{
		Action: api.Control_REQUEUE, Jobs: []*api.JobRef{{Id: 12}}, Hold: true,
		Filter: &api.JobFilter{States: []api.JobState{api.JobState_DONE, api.JobState_EXIT}},
	}
	if err := selectJobs(b.syntax(), got, operands); err != nil || !got.EqualVT(want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestOneFailedControlFailsTheCommand(t *testing.T) {
	stdout, stderr, status := capture(func(c *console) error {
		return c.reportControl(&api.Control{Action: api.Control_KILL}, []*api.ControlResult{
			{Job: &api.JobRef{Id: 11}, Failure: "Job has already finished"},
			{Job: &api.JobRef{Id: 12, Indices: []*api.IndexRange{{Start: 1, End: 3, Step: 1}}}},
		})
	})
	if stdout != "Job <12[1-3]> is being terminated\n" || stderr != "Job <11>: Job has already finished\n" || status != 255 {
		t.Errorf("status %d, stdout %q, stderr %q", status, stdout, stderr)
	}
}

func TestOnlyErrorsFailAReconfiguration(t *testing.T) {
	const finding = "lsb.queues:7: something"
	for want, result := range map[int]*api.Reconfigured{0: {Warnings: []string{finding}}, 255: {Errors: []string{finding}}} {
		_, stderr, status := capture(func(c *console) error { return c.reportConfiguration(result) })
		if status != want || !strings.Contains(stderr, finding) {
			t.Errorf("%+v: status %d, stderr %q", result, status, stderr)
		}
	}
}

func TestIdentityIsWhatClientsLookFor(t *testing.T) {
	stdout, _, _ := capture(func(c *console) error {
		new(lsid).print(c, &api.ClusterRecord{Name: "lab", Master: "node1"})
		return nil
	})
	want := regexp.MustCompile(`^Basalt [^,\n]*LSF \d+(\.\d+){3},.*\n.*\n\nMy cluster name is lab\nMy master name is node1\n$`)
	if !want.MatchString(stdout) {
		t.Errorf("got %q", stdout)
	}
}

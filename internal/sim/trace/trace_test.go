package trace

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"basalt/internal/lsf/acct"
	"basalt/internal/lsf/lsftest"
)

const standard = `; MaxNodes: 2
; MaxProcs: 5
; UnixStartTime: 1000
; Queue: 1 night
2 30 -1 60 -1 -1   -1 4 -1  -1   1 8 -1 -1 2 -1 -1 -1
1 10 5  40 2  20.0 -1 2 100 2048 1 7 3  -1 1 -1 -1 -1
3 35 -1 -1 1  -1   -1 1 -1  -1   5 7 3  -1 1 -1 -1 -1
`

func mustRead(t *testing.T, text []byte) *Trace {
	t.Helper()
	trace, err := Read("t", bytes.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return trace
}

func wantJobs(t *testing.T, trace *Trace, want ...string) {
	t.Helper()
	var got []string
	for _, j := range trace.Jobs {
		words := fmt.Sprint(j.Arrival.Unix(), j.Waited, j.Ran, j.Limit, j.Tasks, j.CPUs, []string{j.User, j.UnixGroup, j.Queue, j.Requirement})
		got = append(got, words)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestStandardWorkloadFormat(t *testing.T) {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	fmt.Fprint(packer, standard)
	packer.Close()
	for _, text := range [][]byte{[]byte(standard), packed.Bytes(), []byte(strings.ReplaceAll(standard, "\n", "\r\n"))} {
		trace := mustRead(t, text)
		wantJobs(t, trace, "1010 5s 40s 1m40s 2 1 [user7 group3 night rusage[mem=2048KB/task]]", "1030 -1ns 1m0s 0s 4 4 [user8  queue2 ]")
		if got := fmt.Sprint(trace.Hosts, trace.Skipped); got != "[{node1 3} {node2 2}] [{never ran 1 job 3}]" {
			t.Error(got)
		}
	}
}

func TestAccountingSizesHostsByTheirPeak(t *testing.T) {
	var text []byte
	for _, r := range []acct.Record{
		{Job: 2, User: "bob", SubmitTime: 110, StartTime: 120, FinishTime: 130, TaskHosts: []string{"a", "a", "B@far"}, UserSeconds: 20},
		{Job: 1, User: "ann", Queue: "q", SubmitTime: 100, StartTime: 100, FinishTime: 200, RunSeconds: 90, TaskHosts: []string{"4*a"}, RunLimitSeconds: 600},
		{Job: 3, User: "ann", SubmitTime: 100, StartTime: 200, FinishTime: 210, TaskHosts: []string{"3*a"}, Dependency: "done(1)"},
		{Job: 4, User: "ann", SubmitTime: 100, FinishTime: 300},
	} {
		text = r.Append(text)
	}
	trace := mustRead(t, text)
	wantJobs(t, trace, "100 0s 1m30s 10m0s 4 0 [ann  q ]", "110 10s 10s 0s 3 2 [bob   ]", "200 0s 10s 0s 3 0 [ann   ]")
	if got := fmt.Sprint(trace.Hosts, trace.Skipped.Jobs(), trace.Notes.Jobs()); got != "[{a 6} {b_far 1}] 1 1" {
		t.Error(got)
	}
}

func TestErrorsNameTheLine(t *testing.T) {
	for text, want := range map[string]string{
		"":                        "t has no job that ran",
		standard + "4 5 6\n":      "t(8): a job has 18 fields",
		"; MaxProcs: many\n":      `t(1): MaxProcs is "many"`,
		"\n\"JOB_FINISH\" \"1\"":  "t(2): field 3 is missing",
		"\x1f\x8bnot gzip at all": "t: gzip: invalid header",
		strings.Replace(standard, "20.0", "NaN", 1): `t(6): field 6 is "NaN"`,
	} {
		if _, err := Read("t", strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestWhatIsReadCanBeReplayed(t *testing.T) {
	number := rapid.SampledFrom([]string{"-1", "0", "1", "7", "0.5", "3600", "-5", "1e7", "7999999999"})
	line := rapid.OneOf(
		rapid.Map(rapid.SliceOfN(number, standardFields, standardFields), func(f []string) string { return strings.Join(f, " ") }),
		lsftest.Soup("; ", "MaxNodes:", "MaxProcs:", "Queue:", "UnixStartTime:", " 3", " -1", " 70000"),
	)
	lsftest.Check(t, func(t *rapid.T) {
		trace, err := Read("t", strings.NewReader(strings.Join(rapid.SliceOfN(line, 1, 3).Draw(t, "lines"), "\n")))
		if err != nil {
			return
		}
		last := time.Unix(1, 0)
		for _, job := range trace.Jobs {
			if job.Arrival.Before(last) || job.Ran < 0 || job.Tasks < 1 || job.CPUs < 0 {
				t.Fatalf("%+v", job)
			}
			last = job.Arrival
		}
		if len(trace.Hosts) == 0 || slices.ContainsFunc(trace.Hosts, func(h Host) bool { return h.CPUs < 1 || h.CPUs > maxCPUs }) {
			t.Fatalf("%v", trace.Hosts)
		}
	})
}

package sched

import (
	"strings"
	"testing"

	"basalt/api"
	"basalt/internal/lsf/lsftest"
)

func TestPlacementAndReasons(t *testing.T) {
	exclusive := tasks(1, "", "b4")
	exclusive.Exclusive = true
	ranged := tasks(2, "ib")
	ranged.MaxTasks = 20
	for _, test := range []struct {
		name    string
		running []*api.JobSpec
		job     *api.JobSpec
		want    string
	}{
		{"tasks fill hosts in order", nil, tasks(7, ""), "2*a2 4*b4 c4"},
		{"a range takes what there is", nil, ranged, "4*b4 4*c4"},
		{"one host", nil, tasks(5, "span[hosts=1]"), "5*d8"},
		{"at most two hosts", nil, tasks(12, "span[hosts=2]"), "8*d8 4*b4"},
		{"tiles leave the remainder to the last", nil, tasks(8, "span[ptile=3]"), "3*b4 3*c4 2*a2"},
		{"whole hosts", nil, tasks(12, "!old && hname!=c4 span[ptile='!']"), "4*b4 8*d8"},
		{"blocks", nil, tasks(12, "span[block=3]"), "3*b4 3*c4 6*d8"},
		{"a last block may be short", nil, tasks(7, "span[block=3]", "d8"), "7*d8"},
		{"licences for each host go to the largest", nil, tasks(16, "rusage[lic=1/host]"), "8*d8 4*b4 4*c4"},
		{"whole hosts by number", []*api.JobSpec{tasks(1, "", "b4")}, &api.JobSpec{Nodes: 2}, "2*a2 4*c4"},
		{"tasks over whole hosts", nil, &api.JobSpec{Nodes: 2, MinTasks: 3}, "2*a2 b4"},
		{"a host file", nil, &api.JobSpec{HostTasks: []*api.HostTasks{{Host: "d8", Tasks: 3}, {Host: "a2", Tasks: 1}}}, "3*d8 a2"},
		{"stripes", nil, tasks(10, "span[stripe]"), "2*a2 3*b4 3*c4 2*d8"},
		{"same", nil, tasks(7, "same[model]"), "4*c4 3*d8"},
		{"order", nil, tasks(1, "order[mem]"), "d8"},
		{"reversed order packs", []*api.JobSpec{tasks(3, "", "c4")}, tasks(1, "order[-slots]"), "c4"},
		{"a host that has just been given work is passed over", []*api.JobSpec{tasks(1, "")}, tasks(1, ""), "b4"},
		{"preference outranks order", nil, tasks(1, "order[mem]", "b4+2", "others"), "b4"},
		{"first host", nil, tasks(6, "", "c4!", "d8!", "b4"), "4*c4 2*b4"},
		{"memory for each task", nil, tasks(3, "rusage[mem=3000/task] order[-mem]"), "b4 c4 d8"},
		{"memory for the job", nil, tasks(2, "ib rusage[mem=6000/job]"), "b4 c4"},
		{"a licence for the job", nil, tasks(6, "rusage[lic=3]"), "2*a2 4*b4"},

		{"full", []*api.JobSpec{tasks(8, "ib")}, tasks(1, "ib"),
			"PEND; Job's resource requirements not satisfied a2,d8; Job slot limit reached b4,c4"},
		{"reserved memory", []*api.JobSpec{tasks(1, "rusage[mem=5000]")}, tasks(1, "rusage[mem=4000]", "d8"),
			"PEND; Not specified in job submission a2,b4,c4; Job requirements for reserving resource (mem) not satisfied d8"},
		{"licences all taken", []*api.JobSpec{tasks(1, "rusage[lic=3]")}, tasks(1, "rusage[lic=1]"),
			"PEND; Job's requirements for reserving resource (lic) not satisfied"},
		{"too few licences for all tasks", []*api.JobSpec{tasks(1, "rusage[lic=1]")}, tasks(3, "rusage[lic=1/task]"),
			"PEND; Job's requirements for reserving resource (lic) not satisfied"},
		{"too few slots", []*api.JobSpec{tasks(1, "")}, tasks(18, ""), "PEND; Not enough job slot(s) a2,b4,c4,d8"},
		{"no host has a tile free", []*api.JobSpec{tasks(1, "", "d8")}, tasks(8, "span[ptile=8]"),
			"PEND; Not enough processors to meet the job's spanning requirement a2,b4,c4,d8"},
		{"wants the host alone", []*api.JobSpec{tasks(1, "", "b4")}, exclusive,
			"PEND; Not specified in job submission a2,c4,d8; Job's requirement for exclusive execution not satisfied b4"},
		{"another has the host alone", []*api.JobSpec{exclusive}, tasks(1, "", "b4"),
			"PEND; Not specified in job submission a2,c4,d8; Running an exclusive job b4"},
	} {
		t.Run(test.name, func(t *testing.T) {
			w := newWorld(t)
			for _, spec := range test.running {
				w.submit(spec)
			}
			if got := w.describe(w.submit(test.job)); got != test.want {
				t.Errorf("got  %s\nwant %s", got, test.want)
			}
		})
	}
}

func TestJobsThatCanNeverRunAreRefused(t *testing.T) {
	for _, test := range []struct {
		job  *api.JobSpec
		want string
	}{
		{tasks(1, "old model==fast"), "  old: 1 host\n  model==fast: 2 hosts"},
		{tasks(1, "select[mem>9000]"), "mem>9000: 0 hosts (the most that any has is 7.81 GB)"},
		{tasks(1, "rusage[mem=9GB]"), "rusage[mem=9 GB]: 0 hosts"},
		{tasks(1, "rusage[lic=4]"), "rusage[lic=4]: 0 hosts (the most that any has is 3)"},
		{tasks(4, "rusage[lic=1/task]"), "which fit 3 tasks that way"},
		{tasks(9, "span[hosts=1]"), "which fit 8 tasks that way, and 8 at most on one"},
		{tasks(13, "same[model]"), "13 tasks with same[model]"},
		{tasks(19, ""), "It needs 19 tasks."},
	} {
		_, err := newWorld(t).trySubmit(test.job)
		lsftest.WantRefusal(t, strings.Join(test.job.Requirements, " "), err, test.want)
	}
}

func TestOnlyStaticFactsMakeAJobUnrunnable(t *testing.T) {
	w := newWorld(t)
	w.submit(tasks(10, "rusage[mem=2000,lic=3]"))
	w.state.ReportLoad("d8", nil)
	id := w.submit(tasks(8, "select[mem>7000 && ut<0.5 && slots>=8] rusage[lic=3]", "d8"))
	if got, want := w.describe(id), "Load information unavailable d8"; !strings.HasSuffix(got, want) {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestASmallJobJoiningABlockedClassIsTried(t *testing.T) {
	w := newWorld(t)
	w.submit(tasks(1, "rusage[mem=1500]", "a2"))
	short := w.submit(tasks(1, "", "a2"))
	w.submit(tasks(1, "rusage[mem=1000]", "a2"))
	w.end(short, 0, api.JobState_DONE, 0)
	w.schedule()
	if got := w.describe(w.submit(tasks(1, "rusage[mem=100]", "a2"))); got != "a2" {
		t.Errorf("got %s", got)
	}
}

func TestMemoryInUseIsNotCountedTwice(t *testing.T) {
	w := newWorld(t)
	w.submit(tasks(1, "rusage[mem=5000]", "d8"))
	w.state.ReportProgress("d8", &api.RunProgress{Run: 1, Usage: &api.Usage{MemoryBytes: 4000 << 20}})
	w.state.ReportLoad("d8", &api.Load{Mem: 4000})
	tooBig, fits := w.submit(tasks(1, "rusage[mem=3001]", "d8")), w.submit(tasks(1, "rusage[mem=3000]", "d8"))
	if got := w.describe(tooBig) + " / " + w.describe(fits); !strings.HasSuffix(got, "(mem) not satisfied d8 / d8") {
		t.Errorf("got %s", got)
	}
}

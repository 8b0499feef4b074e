package controller

import (
	"errors"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"basalt/api"
	"basalt/internal/lsf"
)

// fieldsOf yields the number and the encoding of each field that a spec has. Working on the encoding spares bmod a
// second list of every option.
func fieldsOf(spec *api.JobSpec) func(yield func(protowire.Number, []byte) bool) {
	return func(yield func(protowire.Number, []byte) bool) {
		for encoded, _ := spec.MarshalVT(); len(encoded) > 0; {
			number, _, length := protowire.ConsumeField(encoded)
			if length < 0 || !yield(number, encoded[:length]) {
				return
			}
			encoded = encoded[length:]
		}
	}
}

func numbersOf(specs ...*api.JobSpec) (numbers []protowire.Number) {
	for _, spec := range specs {
		for number := range fieldsOf(spec) {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}

// patched is a spec without the fields that the request sets or unsets, and then with those that it sets.
func patched(old *api.JobSpec, request *api.Control) (*api.JobSpec, error) {
	replaced := numbersOf(request.Set, request.Unset)
	encoded, err := request.Set.MarshalVT()
	for number, field := range fieldsOf(old) {
		if !slices.Contains(replaced, number) {
			encoded = append(encoded, field...)
		}
	}
	spec := new(api.JobSpec)
	if err := errors.Join(err, spec.UnmarshalVT(encoded)); err != nil {
		return nil, err
	}
	spec.QueuesAreDefaults = spec.QueuesAreDefaults && len(request.Set.GetQueues()) == 0
	return spec, nil
}

// mayChangeWhileRunning allows what labels a job at any time, and its limits only with LSB_MOD_ALL_JOBS.
func mayChangeWhileRunning(request *api.Control, limitsToo bool) bool {
	allowed := []*api.JobSpec{labels(), {PostExec: "x"}}
	if limitsToo {
		allowed = append(allowed, limits())
	}
	return touchesOnly(request, allowed...)
}

func touchesOnly(request *api.Control, allowed ...*api.JobSpec) bool {
	return len(numbersOf(append(allowed, request.Set, request.Unset)...)) == len(numbersOf(allowed...))
}

// scheduling has the fields that say nothing of what is run, or of which files it touches. An administrator who
// could change the others could do anything as the job's owner.
func scheduling() []*api.JobSpec {
	return []*api.JobSpec{labels(), limits(), {
		Queues: []string{""}, MinTasks: 1, MaxTasks: 1, Requirements: []string{""}, Hosts: []string{""}, Exclusive: true,
		Dependency: "x", KillIfOrphaned: true, BeginTime: 1, Application: "x", PendingLimitSeconds: 1, EligiblePendingLimitSeconds: 1,
		CoreLimit: new(api.Size), StackLimit: new(api.Size), DataLimit: new(api.Size), FileLimit: new(api.Size),
		Reservation: "x", ServiceClass: "x", Nodes: 1, HostFile: "x", HostTasks: []*api.HostTasks{{}},
	}}
}

func labels() *api.JobSpec {
	return &api.JobSpec{
		Name: "x", ArrayLimit: 1, Description: "x", Project: "x", JobGroup: "x", UserGroup: "x", LicenseProject: "x", Priority: 1,
		Estimate: new(api.RunTime), TermTime: 1, RequeueCodes: "x",
	}
}

func limits() *api.JobSpec {
	return &api.JobSpec{
		RunLimit: new(api.RunTime), CpuLimit: new(api.RunTime), MemoryLimit: new(api.Size), MemoryLimitAtOnce: true,
		SwapLimit: new(api.Size), ProcessLimit: 1, ThreadLimit: 1, Rerunnable: new(bool), WarningSignal: 1, WarningSeconds: 1,
		MemoryCeiling: new(api.Size),
	}
}

func changeableWhileRunning(limitsToo bool) error {
	const sentence, limits = "Only the following parameters can be used to modify a running job: -J -Jd -P -g -G -Lp -sp -We -t -Q -Ep", "-W -c -M -Mmax -v -p -T -r -wa -wt"
	if limitsToo {
		return lsf.Refuse(sentence + " " + limits)
	}
	return lsf.Refuse(sentence, "With LSB_MOD_ALL_JOBS=Y in lsf.conf, also "+limits+".")
}

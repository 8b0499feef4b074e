package bsub

import (
	"fmt"
	"os"
	"strings"
	"time"

	"basalt/api"
	"basalt/internal/lsf"
	"basalt/internal/lsf/depend"
	"basalt/internal/lsf/resreq"
)

// Check runs "basalt check" and returns its exit status.
func Check(args []string) int { return newInvocation(os.Stdin, os.Stdout, os.Stderr).check(args) }

func (in *invocation) check(args []string) int {
	asJSON := false
	for ; len(args) > 0 && (args[0] == "--offline" || args[0] == "--json"); args = args[1:] {
		in.offline = in.offline || args[0] == "--offline"
		asJSON = asJSON || args[0] == "--json"
	}
	if len(args) > 0 && args[0] == "--help" {
		in.printErrors("Usage: basalt check [--offline] [--json] BSUB-ARGUMENTS", `"bsub -h" lists the arguments.`)
		return 0
	}
	job, err := in.read(args)
	if err == nil && in.describeSelf(job.Request, submitHelp) {
		return 0
	}
	var found *findings
	if err == nil {
		found, err = in.judge(job)
	}
	switch {
	case err != nil && asJSON:
		fmt.Fprintln(in.stdout, refusalJSON(asRefusal(err), in.warnings))
		fallthrough
	case err != nil:
		return in.refuse(err)
	case asJSON:
		fmt.Fprintln(in.stdout, found.json(in.warnings))
	default:
		fmt.Fprint(in.stdout, found.words())
	}
	in.printErrors(in.warnings...)
	return 0
}

// findings is a job with what the cluster made of it or, offline, with what was typed.
type findings struct {
	*job
	queue, project, requirement string
	minTasks, maxTasks          uint32
	runLimit                    time.Duration
	memoryLimit                 lsf.Bytes // zero also if only the cluster knows the unit
	rerunnable                  bool

	online                bool
	ableHosts, totalHosts uint32
	unsupported           []string
}

func (in *invocation) judge(j *job) (*findings, error) {
	if j.Pack != "" {
		return nil, lsf.Refuse("-pack: basalt check takes one job", `"BSUB_CHK_RESREQ=1 bsub -pack FILE" judges every line and submits nothing.`)
	}
	if in.offline {
		return judgeSyntax(j)
	}
	_, accepted, err := in.send(j, true)
	if err != nil {
		return nil, err
	}
	return clusterFindings(j, accepted), nil
}

func clusterFindings(j *job, accepted *api.Accepted) *findings {
	settled := accepted.Job
	return &findings{
		job:         j,
		queue:       accepted.Queue,
		project:     settled.GetProject(),
		requirement: accepted.CombinedRequirement,
		minTasks:    settled.GetMinTasks(),
		maxTasks:    settled.GetMaxTasks(),
		runLimit:    time.Duration(settled.GetRunLimitSeconds()) * time.Second,
		memoryLimit: lsf.Bytes(settled.GetMemoryLimitBytes()),
		rerunnable:  settled.GetRerunnable(),
		online:      true,
		ableHosts:   accepted.AbleHosts,
		totalHosts:  accepted.TotalHosts,
	}
}

// judgeSyntax parses the languages that are otherwise left to the controller.
func judgeSyntax(j *job) (*findings, error) {
	found := &findings{
		job:         j,
		queue:       strings.Join(j.Queues, " "),
		project:     j.Project,
		requirement: strings.Join(j.Requirements, " "),
		minTasks:    max(j.MinTasks, 1),
		maxTasks:    max(j.MaxTasks, 1),
		runLimit:    j.RunLimit.Duration,
		memoryLimit: j.MemoryLimit.In(0),
		rerunnable:  j.Rerunnable != nil && *j.Rerunnable,
		unsupported: j.Unsupported.Names(),
	}
	if j.Requirements != nil {
		requirement, err := resreq.Parse(j.Requirements...)
		if err != nil {
			return nil, j.locate(err)
		}
		found.noteUnsupported(requirement.Unsupported())
	}
	if j.Dependency != "" {
		if _, err := depend.Parse(j.Dependency); err != nil {
			return nil, j.locate(err)
		}
	}
	return found, nil
}

func (f *findings) noteUnsupported(err error) {
	if err != nil {
		f.unsupported = append(f.unsupported, err.Error())
	}
}

package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"basalt/api"
	"basalt/internal/cli/jobview"
	"basalt/internal/cli/layout"
	"basalt/internal/cli/option"
	"basalt/internal/lsf/depend"
)

type bjdepinfo struct {
	children, unmet, long bool
	depth                 string

	seen map[uint64]bool
	rows int
}

func (b *bjdepinfo) syntax() *option.Syntax {
	return &option.Syntax{
		Command:  "bjdepinfo",
		Operands: oneJobOperand,
		About:    "Lists the jobs that a job depends on, which are its parents.",
		Options: []option.Option{
			option.Switch("c", &b.children, "List the jobs that depend on it instead"),
			option.Switch("p", &b.unmet, "Only those whose condition does not hold"),
			option.Switch("l", &b.long, "Show the conditions, and cut no name short"),
			option.Text("r", "levels", &b.depth, "Follow the dependencies this far. The default is 1"),
		},
		Examples: []string{"bjdepinfo -lp 12    # what it still waits for", "bjdepinfo -c -r 3 12"},
	}
}

func (b *bjdepinfo) run(c *console, operands []string) error {
	jobs, err := parseOneJob(b.syntax(), operands)
	if err != nil {
		return err
	}
	depth, err := parseBounded(cmp.Or(b.depth, "1"), "level", 1)
	if err != nil {
		return err
	}
	b.seen = map[uint64]bool{jobs[0].Id: true}
	for level := uint32(1); level <= depth && len(jobs) > 0; level++ {
		var next []*api.JobRef
		for _, job := range jobs {
			relatives, err := b.show(c, job, level)
			if err != nil {
				return err
			}
			next = append(next, relatives...)
		}
		jobs = next
	}
	if b.rows == 0 {
		c.complain("Job <" + operands[0] + "> has no matching " + strings.ToLower(b.relation()) + " job")
	}
	return nil
}

func (b *bjdepinfo) relation() string {
	if b.children {
		return "CHILD"
	}
	return "PARENT"
}

// show lists one job's parents or children, and returns those that are new.
func (b *bjdepinfo) show(c *console, job *api.JobRef, level uint32) (relatives []*api.JobRef, err error) {
	var first *api.JobRecord
	verdict, waits := b.long && level == 1 && !b.children, false
	query := &api.JobQuery{Jobs: []*api.JobRef{job}, Parents: !b.children, Children: b.children, Reasons: verdict}
	err = streamJobs(query, func() { first, waits = nil, false }, func(record *api.JobRecord) {
		first = cmp.Or(first, record)
		waits = waits || verdict && awaitsParents(record, first.Links)
	})
	if err == nil && level == 1 && first.GetJob() == nil {
		err = unknownJob(job)
	}
	if err != nil {
		return nil, err
	}
	if condition := first.GetJob().GetSpec().GetDependency(); verdict && condition != "" {
		outcome := "satisfied"
		if waits {
			outcome = "not satisfied"
		}
		c.Line("The dependency condition of job <", jobview.RefText(job), "> is ", outcome, ": ", condition)
	}
	for _, link := range first.GetLinks() {
		if b.unmet && link.Holds {
			continue
		}
		if other := b.writeLink(c, link, level); !b.seen[other] {
			b.seen[other] = true
			relatives = append(relatives, &api.JobRef{Id: other})
		}
	}
	return relatives, nil
}

// awaitsParents reports whether the dependency as a whole keeps any element from starting. Only one that is PEND gives
// that as a reason; the others are judged by the links.
func awaitsParents(record *api.JobRecord, links []*api.Link) bool {
	return slices.ContainsFunc(record.Elements, func(element *api.ElementRecord) bool {
		if element.State == api.JobState_PEND {
			return element.AwaitsDependency()
		}
		return element.Run == nil && !linksSatisfy(record.Job.Spec.GetDependency(), links)
	})
}

func linksSatisfy(dependency string, links []*api.Link) bool {
	expression, err := depend.Parse(dependency)
	if err != nil {
		return false
	}
	verdicts := make([]depend.Verdict, len(expression.Conditions))
	for i, condition := range expression.Conditions {
		verdicts[i].Holds = !slices.ContainsFunc(links, func(l *api.Link) bool { return l.Condition == condition.Text && !l.Holds })
	}
	return expression.Evaluate(verdicts).Holds
}

// writeLink returns the job at the link's far end.
func (b *bjdepinfo) writeLink(c *console, link *api.Link, level uint32) (other uint64) {
	write := func(job, other, state, name, level, condition string) {
		line := fmt.Sprintf("%-14s %-14s %-14s %-12s ", job, other, state, name)
		if b.long {
			c.Line(line, fmt.Sprintf("%-6s ", level), condition)
		} else {
			c.Line(line, level)
		}
	}
	if b.rows++; b.rows == 1 {
		write("JOBID", b.relation(), b.relation()+"_STATUS", b.relation()+"_NAME", "LEVEL", "CONDITION")
	}
	job, other, name := link.Child, link.Parent, cmp.Or(link.Name, layout.Missing)
	if b.children {
		job, other = other, job
	}
	if !b.long {
		name = string(layout.Column{Width: 10, Overflow: layout.CutStart}.Append(nil, name))
	}
	state := layout.Missing // a job that has been forgotten
	if link.State != api.JobState_NO_STATE {
		state = link.State.String()
	}
	write(fmt.Sprint(job), fmt.Sprint(other), state, name, fmt.Sprint(level), link.Condition)
	return other
}

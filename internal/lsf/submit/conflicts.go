package submit

import (
	"cmp"
	"fmt"
	"slices"

	"basalt/internal/lsf"
)

// exclusions pairs the families that cannot meet in one job.
var exclusions = [...][2]string{
	{"I", "K"}, {"XF", "K"},
	{"hostfile", "n"}, {"hostfile", "nnodes"}, {"hostfile", "m"}, {"hostfile", "R"}, {"hostfile", "ext"},
}

func (r *Request) conflict(uses Uses) error {
	for _, pair := range exclusions {
		if first, second := uses.find(pair[0]), uses.find(pair[1]); first != nil && second != nil {
			return exclude(first, second)
		}
	}
	if r.MailAtEnd && r.MailOnExit {
		return exclude(uses.named("N"), uses.named("Ne"))
	}
	if r.Nodes > 0 && r.MaxTasks > 0 && r.MaxTasks < r.Nodes {
		return lsf.Refuse("Too few tasks requested", uses.find("nnodes").Place.explain(
			fmt.Sprintf("-nnodes %d needs a task for each host, and -n allows %d", r.Nodes, r.MaxTasks)))
	}
	return r.interactiveConflict(cmp.Or(uses.find("I"), uses.find("XF")))
}

func exclude(first, second *Use) error {
	return lsf.Refuse(fmt.Sprintf("Options -%s and -%s cannot be used together", first.Name, second.Name),
		first.Place.explain("-"+first.Name), second.Place.explain("-"+second.Name))
}

func (r *Request) interactiveConflict(interactive *Use) error {
	switch {
	case interactive == nil:
	case r.Rerunnable != nil && *r.Rerunnable:
		return lsf.Refuse("Interactive job cannot be rerunnable",
			interactive.Place.explain("-"+interactive.Name+" cannot be used with -r"))
	case r.Array != nil:
		return lsf.Refuse("Job array cannot be interactive",
			interactive.Place.explain("-"+interactive.Name+" cannot be used with an index list in -J"))
	}
	return nil
}

func (uses Uses) named(name string) *Use {
	return &uses[slices.IndexFunc(uses, func(use Use) bool { return use.Name == name })]
}

package cli

import (
	"basalt/api"
	"basalt/internal/cli/option"
	"basalt/internal/client"
)

// streamGroups makes a request, and hands over each group of the answer once, even if the answer starts over.
func streamGroups(request *api.GroupRequest, receive func(*api.GroupRecord)) (count int, err error) {
	cluster, err := client.FromEnvironment()
	if err != nil {
		return 0, err
	}
	seen := map[string]bool{}
	err = cluster.Stream(&api.Request{Verb: &api.Request_Group{Group: request}}, func() {}, func(part *api.Response) error {
		for _, record := range part.Groups {
			if path := record.Group.GetPath(); !seen[path] {
				seen[path] = true
				receive(record)
			}
		}
		return nil
	})
	return len(seen), err
}

func groupLimitOption(limit *string) option.Option {
	return option.Text("L", "limit", limit, "How many jobs of the group and those below it may have started at once")
}

// setGroup creates or changes the one group that the operands name.
func (c *console) setGroup(syntax *option.Syntax, action api.GroupRequest_Action, limit string, operands []string) error {
	if len(operands) != 1 {
		return syntax.Misuse("exactly one job group must be specified")
	}
	request := &api.GroupRequest{Action: action, Path: operands[0]}
	if limit != "" {
		n, err := parseBounded(limit, "job limit", 0)
		if err != nil {
			return err
		}
		request.Limit = &n
	}
	if _, err := streamGroups(request, func(*api.GroupRecord) {}); err != nil {
		return err
	}
	participle := "modified"
	if action == api.GroupRequest_ADD {
		participle = "added"
	}
	c.Line("Job group <", request.Path, "> is ", participle, ".")
	return nil
}

type bgadd struct{ limit string }

func (b *bgadd) syntax() *option.Syntax {
	return &option.Syntax{
		Command:  "bgadd",
		Operands: "/job_group",
		About:    "Creates a job group, and any that are missing above it. bsub -g puts a job in one.",
		Options:  []option.Option{groupLimitOption(&b.limit)},
		Refused:  "sla",
		Examples: []string{"bgadd -L 20 /genomes/align"},
	}
}

func (b *bgadd) run(c *console, operands []string) error {
	return c.setGroup(b.syntax(), api.GroupRequest_ADD, b.limit, operands)
}

type bgmod struct {
	limit     string
	unlimited bool
}

func (b *bgmod) syntax() *option.Syntax {
	return &option.Syntax{
		Command:  "bgmod",
		Operands: "/job_group",
		About:    "Changes a job group's limit. Jobs that have started go on running.",
		Options:  []option.Option{groupLimitOption(&b.limit), option.Switch("Ln", &b.unlimited, "Remove the limit")},
		Refused:  "sla slan u",
		Examples: []string{"bgmod -L 0 /genomes    # start no more of its jobs", "bgmod -Ln /genomes"},
	}
}

func (b *bgmod) run(c *console, operands []string) error {
	if b.unlimited == (b.limit != "") {
		return b.syntax().Misuse("either -L or -Ln must be specified")
	}
	return c.setGroup(b.syntax(), api.GroupRequest_MODIFY, b.limit, operands)
}

type bgdel struct {
	user      string
	onlyEmpty bool
}

func (b *bgdel) syntax() *option.Syntax {
	return &option.Syntax{
		Command:  "bgdel",
		Operands: "0 | /job_group...",
		About: "Deletes job groups and those below them, none of which may have an unfinished job.\n" +
			"0 stands for every group of yours that has none.",
		Options: []option.Option{
			option.Switch("c", &b.onlyEmpty, "Delete the empty groups at or below these, and leave the others"),
			option.Text("u", "user", &b.user, `With 0 or -c, the groups of this user, or of "all", instead of your own`),
		},
		Refused:  "sla d",
		Examples: []string{"bgdel /genomes/align", "bgdel 0"},
	}
}

func (b *bgdel) run(c *console, operands []string) error {
	if len(operands) == 0 {
		return b.syntax().Misuse("a job group, or 0, must be specified")
	}
	for _, path := range operands {
		request := &api.GroupRequest{Action: api.GroupRequest_DELETE_EMPTY, Path: path, User: b.user}
		switch {
		case path == "0":
			request.Path = ""
		case !b.onlyEmpty && b.user != "":
			return b.syntax().Misuse("-u needs 0 or -c")
		case !b.onlyEmpty:
			request.Action = api.GroupRequest_DELETE
		}
		count, err := streamGroups(request, func(record *api.GroupRecord) {
			c.Line("Job group ", record.Group.GetPath(), " is deleted.")
		})
		if err != nil {
			return err
		} else if count == 0 {
			c.complain("No empty job group found")
		}
	}
	return nil
}

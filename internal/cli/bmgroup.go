package cli

import (
	"cmp"
	"fmt"
	"strings"

	"basalt/api"
	"basalt/internal/cli/layout"
	"basalt/internal/cli/option"
	"basalt/internal/lsf"
)

// memberListing is bmgroup or bugroup.
type memberListing struct {
	command, member string
	topic           api.SiteRequest_Topic
	wide, expand    bool
}

func newBmgroup() command {
	return &memberListing{command: "bmgroup", member: "host", topic: api.SiteRequest_HOST_GROUPS}
}

func newBugroup() command {
	return &memberListing{command: "bugroup", member: "user", topic: api.SiteRequest_USER_GROUPS}
}

func (m *memberListing) syntax() *option.Syntax {
	return &option.Syntax{
		Command:  m.command,
		Operands: "[" + m.member + "_group]...",
		About:    "Lists " + m.member + ` groups and their members. A member that ends in "/" is a group.`,
		Options: []option.Option{
			option.Switch("w", &m.wide, "Cut nothing short"),
			option.Switch("r", &m.expand, "Replace each group among the members by its own members"),
		},
		Refused:  "l cu cname",
		Examples: []string{m.command + " -w -r"},
	}
}

func (m *memberListing) run(c *console, names []string) error {
	answer, err := askAbout(m.topic, names...)
	if err != nil {
		return err
	}
	if len(answer.Groups) == 0 {
		return lsf.Refuse("No " + m.member + " group defined in the system")
	}
	row := "%-12.12s %s"
	if m.wide {
		row = "%-12s %s"
	}
	c.Line("GROUP_NAME    ", strings.ToUpper(m.member), "S")
	for _, group := range answer.Groups {
		members := group.Words
		if m.expand {
			members = group.Members
		}
		c.Line(fmt.Sprintf(row, group.Name, cmp.Or(strings.Join(members, " "), layout.Missing)))
	}
	return nil
}

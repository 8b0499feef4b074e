package cli

import (
	"fmt"
	"strings"

	"basalt/api"
	"basalt/internal/cli/option"
	"basalt/internal/lsf"
)

// memberListing is bmgroup or bugroup.
type memberListing struct {
	command, member           string
	topic                     api.SiteRequest_Topic
	wide, expand, units, long bool
}

func newBmgroup() command {
	return &memberListing{command: "bmgroup", member: "host", topic: api.SiteRequest_HOST_GROUPS}
}

func newBugroup() command {
	return &memberListing{command: "bugroup", member: "user", topic: api.SiteRequest_USER_GROUPS}
}

func (m *memberListing) syntax() *option.Syntax {
	syntax := &option.Syntax{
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
	if m.topic == api.SiteRequest_HOST_GROUPS {
		syntax.Options, syntax.Refused = append(syntax.Options, option.Switch("cu", &m.units, "List compute units instead")), "l cname"
	} else {
		syntax.Options, syntax.Refused = append(syntax.Options, option.Switch("l", &m.long, "A report on each group, with its shares. Implies -r")), ""
	}
	return syntax
}

func (m *memberListing) run(c *console, names []string) error {
	if m.units {
		return m.listUnits(c, names)
	}
	answer, err := askAbout(m.topic, names...)
	if err != nil {
		return err
	}
	if len(answer.Groups) == 0 {
		return lsf.Refuse("No " + m.member + " group defined in the system")
	}
	if m.long {
		printUserGroups(c, answer.Groups)
		return nil
	}
	row := "%-12.12s %s"
	if m.wide {
		row = "%-12s %s"
	}
	c.Line("GROUP_NAME    ", strings.ToUpper(m.member), "S")
	for _, group := range answer.Groups {
		c.Line(fmt.Sprintf(row, group.Name, m.members(group)))
	}
	return nil
}

func (m *memberListing) members(group *api.MembersRecord) string {
	members := group.Words
	if m.expand {
		members = group.Members
	}
	return orMissing(strings.Join(members, " "))
}

func (m *memberListing) listUnits(c *console, names []string) error {
	answer, err := askAbout(api.SiteRequest_COMPUTE_UNITS, names...)
	if err != nil {
		return err
	}
	if len(answer.Groups) == 0 {
		return lsf.Refuse("No compute unit defined in the system")
	}
	const row = "%-13s %-13s %s"
	c.Line(fmt.Sprintf(row, "NAME", "TYPE", "HOSTS"))
	for _, unit := range answer.Groups {
		c.Line(fmt.Sprintf(row, unit.Name, unit.UnitType, m.members(unit)))
	}
	return nil
}

func printUserGroups(c *console, groups []*api.MembersRecord) {
	for i, group := range groups {
		if i > 0 {
			c.Line()
		}
		c.Line("GROUP_NAME:   ", group.Name)
		c.Line("USERS:        ", orMissing(strings.Join(group.Members, " ")))
		if group.UserShares != "" {
			c.Line("SHARES:       ", group.UserShares)
		}
	}
}

package cli

import (
	"cmp"
	"strings"

	"basalt/api"
	"basalt/internal/cli/layout"
	"basalt/internal/cli/option"
	"basalt/internal/client"
)

type blimits struct {
	names, users, queues, hosts, projects, applications, licenseProjects string
	wide, all, configuration                                             bool
}

func (b *blimits) syntax() *option.Syntax {
	return &option.Syntax{
		Command: "blimits",
		About: "Shows what jobs hold under the Limit sections of lsb.resources, as USED/LIMIT. Sizes are in megabytes.\n" +
			"Each option that takes names takes a list in quotes.",
		Options: []option.Option{
			option.Switch("w", &b.wide, "Cut nothing short"),
			option.Switch("a", &b.all, "Also limits under which nothing is held"),
			option.Switch("c", &b.configuration, "The limits as they are configured, instead of their use"),
			option.Text("n", "limits", &b.names, "These limits"),
			option.Text("u", "users", &b.users, "Limits on these users or user groups"),
			option.Text("q", "queues", &b.queues, "Limits on these queues"),
			option.Text("m", "hosts", &b.hosts, "Limits on these hosts or host groups"),
			option.Text("P", "projects", &b.projects, "Limits on these projects"),
			option.Text("app", "profiles", &b.applications, "Limits on these application profiles"),
			option.Text("A", "profiles", &b.applications, "The same as -app"),
			option.Text("Lp", "projects", &b.licenseProjects, "Limits on these license projects"),
		},
		Refused:  "o json fwd gl C",
		Examples: []string{"blimits -w -u $USER", "blimits -c -n per_user"},
	}
}

func (b *blimits) run(c *console, _ []string) error {
	request := &api.SiteRequest{Topic: api.SiteRequest_LIMITS, Names: strings.Fields(b.names), Limits: &api.LimitQuery{
		Users: strings.Fields(b.users), Queues: strings.Fields(b.queues), Hosts: strings.Fields(b.hosts), Projects: strings.Fields(b.projects),
		Applications: strings.Fields(b.applications), LicenseProjects: strings.Fields(b.licenseProjects), Idle: b.all,
	}}
	if b.configuration {
		request.Topic = api.SiteRequest_LIMIT_SECTIONS
		return c.listSections(request, "No resource limit found.")
	}
	cluster, err := client.FromEnvironment()
	if err != nil {
		return err
	}
	var place bookmark
	var last *api.LimitRecord
	err = cluster.Stream(&api.Request{Verb: &api.Request_Site{Site: request}}, place.restart, func(part *api.Response) error {
		for _, limit := range part.Site.GetLimits() {
			if place.advance(0) {
				b.print(c, limit, last == nil || last.External != limit.External)
				last = limit
			}
		}
		return c.Out.Flush() // so that a notice of an outage never lands inside a row
	})
	if err == nil && last == nil {
		c.Line("No resource usage found.")
	}
	return err
}

func (b *blimits) print(c *console, limit *api.LimitRecord, startsTable bool) {
	headings := []string{"NAME", "USERS", "QUEUES", "HOSTS", "PROJECTS", "APPS"}
	cells := []string{limit.Name, limit.Users, limit.Queues, limit.Hosts, limit.Projects, limit.Applications}
	consumers := len(cells)
	for _, use := range limit.Uses {
		heading, cell := use.Name, ""
		if !limit.External {
			heading = strings.ToUpper(heading)
		}
		if use.Limit != nil {
			cell = amount(use.Used) + "/" + amount(*use.Limit) + use.Per
		}
		headings, cells = append(headings, heading), append(cells, cell)
	}
	line := func(texts []string) {
		var row []byte
		for i, text := range texts {
			column := layout.Column{Width: max(len(headings[i]), 11), Right: true}
			if i < consumers {
				column = layout.Column{Width: 12}
			}
			if i < consumers && !b.wide {
				column.Overflow = layout.CutEnd
			}
			row = append(column.Append(row, cmp.Or(text, layout.Missing)), ' ')
		}
		c.Line(string(row[:len(row)-1]))
	}
	if startsTable {
		c.Section(map[bool]string{false: "INTERNAL", true: "EXTERNAL"}[limit.External] + " RESOURCE LIMITS:")
		c.Line()
		line(headings)
	}
	line(cells)
}

// listSections writes sections in the form that their file has.
func (c *console) listSections(request *api.SiteRequest, none string) error {
	answer, err := askSite(request)
	if err == nil && len(answer.Sections) == 0 {
		c.Line(none)
	}
	for i, section := range answer.GetSections() {
		if i > 0 {
			c.Line()
		}
		c.Line("Begin ", section.Kind)
		for _, setting := range section.Settings {
			c.Line("  ", setting.Name, " = ", strings.ReplaceAll(setting.Value, "\n", " "))
		}
		c.Line("End ", section.Kind)
	}
	return err
}

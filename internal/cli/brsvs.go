package cli

import (
	"cmp"
	"strings"

	"basalt/api"
	"basalt/internal/cli/bookingview"
	"basalt/internal/cli/option"
	"basalt/internal/client"
)

type brsvs struct {
	long, wide                      bool
	planner, shortPlanner, policies string
}

func (b *brsvs) syntax() *option.Syntax {
	return &option.Syntax{
		Command:  "brsvs",
		Operands: "[reservation]...",
		About:    "Lists advance reservations. Times are by the controller's clock, and * marks one that recurs.",
		Options: []option.Option{
			option.Switch("l", &b.long, "Add each one's state, next period, options and jobs"),
			option.Switch("w", &b.wide, "Cut nothing short"),
			option.Text("p", `"host ..."`, &b.planner, `Add a weekly planner for each of these hosts, or of "all", that is reserved`),
			option.Text("z", `"host ..."`, &b.shortPlanner, "-p, without the empty rows"),
			option.Text("c", `"policy ..."`, &b.policies, `Show these policies of lsb.resources, or "all", instead`),
		},
		Examples: []string{"brsvs -l 'ann#0'", "brsvs -z all", "brsvs -c all"},
	}
}

func (b *brsvs) run(c *console, ids []string) error {
	switch syntax := b.syntax(); {
	case b.planner != "" && b.shortPlanner != "":
		return syntax.Misuse("options -p and -z exclude each other")
	case b.policies != "" && len(syntax.Given())+len(ids) > 1:
		return syntax.Misuse("option -c goes with nothing else")
	}
	cluster, err := client.FromEnvironment()
	if err != nil {
		return err
	}
	if b.policies != "" {
		return b.showPolicies(c, cluster)
	}
	request := &api.BookingRequest{Names: ids, Jobs: b.long, Hosts: strings.Fields(b.planner + b.shortPlanner)}
	table := bookingview.Table{Report: c.Report, Long: b.long, Wide: b.wide || b.long}
	planner := bookingview.Planner{Report: c.Report, SkipEmpty: b.shortPlanner != ""}
	seen := make(map[string]bool) // in case the answer starts over
	var hosts []*api.HostUse
	err = cluster.Stream(&api.Request{Verb: &api.Request_Booking{Booking: request}}, func() {}, func(part *api.Response) error {
		for _, record := range part.Booking.GetBookings() {
			if id := record.Booking.GetId(); !seen[id] {
				seen[id] = true
				table.Add(record)
				if len(request.Hosts) > 0 {
					planner.Add(record)
				}
			}
		}
		hosts = part.Booking.GetHosts()
		return nil
	})
	for _, host := range hosts {
		planner.Show(host)
	}
	if err == nil && len(seen) == 0 {
		c.complain("No reservation found")
	}
	return err
}

func (b *brsvs) showPolicies(c *console, cluster *client.Client) error {
	request := &api.BookingRequest{Action: api.BookingRequest_LIST_POLICIES, Names: strings.Fields(b.policies)}
	response, err := cluster.Call(&api.Request{Verb: &api.Request_Booking{Booking: request}})
	policies := response.GetBooking().GetPolicies()
	for i, policy := range policies {
		if i > 0 {
			c.Line()
		}
		c.Line("Policy Name: ", policy.Name)
		c.Line("Users: ", cmp.Or(strings.Join(policy.Users, " "), "all"))
		c.Line("Hosts: ", cmp.Or(strings.Join(policy.Hosts, " "), "all"))
		c.Line("Time Window: ", cmp.Or(policy.Window, "any time"))
	}
	if err == nil && len(policies) == 0 {
		c.complain("No reservation policy found")
	}
	return err
}

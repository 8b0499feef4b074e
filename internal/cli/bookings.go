package cli

import (
	"strings"

	"basalt/api"
	"basalt/internal/cli/option"
)

// bookingCommands make and show advance reservations.
var bookingCommands = [...]entry{
	{"brsvadd", "Reserve slots or hosts for a time", func() command { return new(brsvadd) }},
	{"brsvmod", "Change an advance reservation", func() command { return new(brsvmod) }},
	{"brsvdel", "Delete advance reservations", func() command { return new(brsvdel) }},
	{"brsvs", "List advance reservations", func() command { return new(brsvs) }},
}

// bookingFlags is the options that brsvadd and brsvmod share.
type bookingFlags struct {
	request                         api.BookingRequest
	users, queues, hosts, count     string
	open, neverSuspends, onlyByName bool
}

func (f *bookingFlags) options() []option.Option {
	r := &f.request
	return []option.Option{
		option.Text("u", `"user ..."`, &f.users, "The users and groups whom it is for"),
		option.Text("g", `"group ..."`, &f.users, "The same as -u"),
		option.Text("n", "count", &f.count, "How many slots, or whole hosts"),
		option.Text("m", `"host ..."`, &f.hosts, "Hosts or host groups, which are used in this order"),
		option.Text("R", "requirement", &r.Requirement, "Hosts that this selects"),
		option.Text("b", "time", &r.Begin, "When it begins"),
		option.Text("e", "time", &r.End, "When it ends"),
		option.Text("t", "window", &r.Window, "When it recurs: 8:00-17:00 each day, or 5:18:00-1:6:00 each week from Sunday as 0"),
		option.Switch("o", &f.open, "Open: jobs with -U outlive the window, where they would be killed"),
		option.Switch("nosusp", &f.neverSuspends, "A job with -U waits for other jobs to end, where it would suspend them"),
		option.Switch("noauto", &f.onlyByName, "Only jobs with -U use it, where any job of its users would"),
		option.Text("q", `"queue ..."`, &f.queues, `Jobs of these queues, or of "all", may start although they would run into it`),
		option.Text("d", "text", &r.Description, "A description"),
		option.Switch("f", &r.Force, "Take hosts that are down or closed, and let a system reservation kill running jobs"),
	}
}

// complete puts into the request what the options hold in another form.
func (f *bookingFlags) complete(action api.BookingRequest_Action) (_ *api.BookingRequest, err error) {
	r := &f.request
	r.Action, r.Queues, r.Hosts = action, strings.Fields(f.queues), strings.Fields(f.hosts)
	for name := range strings.FieldsSeq(f.users) {
		r.Users = append(r.Users, strings.TrimSuffix(name, "/")) // as listings mark a group
	}
	r.Open, r.NeverSuspends, r.OnlyByName = setIf(f.open, true), setIf(f.neverSuspends, true), setIf(f.onlyByName, true)
	if f.count != "" {
		r.Count, err = parseBounded(f.count, "number of slots or hosts", 1)
	}
	return r, err
}

func setIf(given, value bool) *bool {
	if given {
		return &value
	}
	return nil
}

// book makes a change, and reports it with the reservation's ID between two texts.
func (c *console) book(request *api.BookingRequest, before, after string) error {
	response, err := call(&api.Request{Verb: &api.Request_Booking{Booking: request}})
	if err != nil {
		return err
	}
	c.Line(before, response.Booking.GetId(), after)
	c.complain(response.Booking.GetWarnings()...)
	return nil
}

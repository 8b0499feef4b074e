package cli

import (
	"cmp"
	"slices"
	"strings"

	"basalt/api"
	"basalt/internal/cli/option"
)

type brsvmod struct {
	bookingFlags
	closed, suspends, automatic, next bool
}

// bookingEdit is a subcommand of brsvmod, and the options that it takes.
type bookingEdit struct {
	name, options string
	action        api.BookingRequest_Action
}

var bookingEdits = [...]bookingEdit{
	{"", "u g b e t o on nosusp nosuspn nonsuspn noauto noauton q qn d", api.BookingRequest_MODIFY},
	{"addhost", "n m R", api.BookingRequest_ADD_HOSTS},
	{"rmhost", "n m", api.BookingRequest_REMOVE_HOSTS},
	{"adduser", "u g", api.BookingRequest_ADD_USERS},
	{"rmuser", "u g", api.BookingRequest_REMOVE_USERS},
	{"disable", "td tn", api.BookingRequest_DISABLE},
}

func (b *brsvmod) syntax() *option.Syntax {
	return &option.Syntax{
		Command:  "brsvmod",
		Operands: "subcommand reservation | reservation",
		About: "Changes an advance reservation. Times are as for brsvadd, but an offset such as +30 or -1h moves\n" +
			"the time that the reservation has. The subcommands are:\n" +
			"  addhost           Add -n slots or hosts of -m or -R, or without -n all that they have free\n" +
			"  rmhost            Give up -n slots or hosts, or all that it has of -m\n" +
			"  adduser, rmuser   Add or remove those of -u\n" +
			"  disable           Leave out occurrences of one that recurs, by -td or -tn",
		Options: append(b.options(),
			option.Switch("on", &b.closed, "Undo -o"),
			option.Switch("nosuspn", &b.suspends, "Undo -nosusp"),
			option.Switch("nonsuspn", &b.suspends, "The same as -nosuspn"),
			option.Switch("noauton", &b.automatic, "Undo -noauto"),
			option.Switch("qn", &b.request.NoQueues, "Undo -q"),
			option.Text("td", "date-date", &b.request.Dates, "Those that begin on these days, each [[year:]month:]day"),
			option.Switch("tn", &b.next, "The next one"),
		),
		Refused:  "E En Et Etn Ep Epn Ept Eptn",
		Examples: []string{"brsvmod -e +60 'ann#0'", "brsvmod addhost -n 8 -m node2 'ann#0'", "brsvmod disable -td 12:24-12:31 class"},
	}
}

func (b *brsvmod) run(c *console, operands []string) error {
	syntax, subcommand := b.syntax(), ""
	switch len(operands) {
	case 1:
	case 2:
		subcommand = operands[0]
	default:
		return syntax.Misuse("exactly one reservation ID must be specified")
	}
	i := slices.IndexFunc(bookingEdits[:], func(edit bookingEdit) bool { return edit.name == subcommand })
	if i < 0 {
		return badSubcommand(syntax, operands[:1])
	}
	if problem := bookingEdits[i].problem(syntax.Given()); problem != "" {
		return syntax.Misuse(problem)
	}
	request, err := b.complete(bookingEdits[i].action)
	if err != nil {
		return err
	}
	request.Id, request.Open = operands[len(operands)-1], cmp.Or(request.Open, setIf(b.closed, false))
	request.NeverSuspends = cmp.Or(request.NeverSuspends, setIf(b.suspends, false))
	request.OnlyByName = cmp.Or(request.OnlyByName, setIf(b.automatic, false))
	return c.book(request, `Reservation "`, `" is modified`)
}

// problem says what is wrong with a set of options, if anything is.
func (e bookingEdit) problem(given []string) string {
	given, allowed := slices.DeleteFunc(given, func(name string) bool { return name == "f" }), strings.Fields(e.options)
	if len(given) == 0 {
		return "one of these options must be specified: -" + strings.Join(allowed, " -")
	}
	for _, name := range given {
		switch {
		case !slices.Contains(allowed, name) && e.name == "":
			return "option -" + name + " needs a subcommand"
		case !slices.Contains(allowed, name):
			return "option -" + name + " does not go with " + e.name
		case slices.Contains(given, name+"n"):
			return "options -" + name + " and -" + name + "n exclude each other"
		case name == "td" && slices.Contains(given, "tn"):
			return "options -td and -tn exclude each other"
		}
	}
	return ""
}

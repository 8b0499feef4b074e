package cli

import (
	"basalt/api"
	"basalt/internal/cli/option"
	"basalt/internal/lsf"
)

type brsvadd struct {
	bookingFlags
	unit string
}

func (b *brsvadd) syntax() *option.Syntax {
	return &option.Syntax{
		Command: "brsvadd",
		About: "Reserves slots for users (-u and -n), or hosts for maintenance (-s). Choose hosts with -m or -R, and\n" +
			"times with -b and -e, or -t. A time is [[[year:]month:]day:]hour:minute by the controller's clock,\n" +
			"or now, or an offset such as +30 (minutes), +45s, +2h or +1d: from now for -b, and from -b for -e.",
		Options: append(b.options(),
			option.Switch("s", &b.request.System, "A system reservation: no job runs on its hosts while it is active"),
			option.Text("unit", "slot|host", &b.unit, "What -n counts; slots by default"),
			option.Text("N", "name", &b.request.Id, "Its ID, instead of one such as ann#0"),
		),
		Refused: "p E Et Ep Ept",
		Examples: []string{
			"brsvadd -u ann -n 64 -m node1 -b 13:00 -e 18:00",
			"brsvadd -o -u students -unit host -n 4 -R 'select[ib]' -t 3:9:00-3:12:00",
			"brsvadd -s -m rack1 -b now -e +2h -f",
		},
	}
}

func (b *brsvadd) run(c *console, _ []string) error {
	if b.unit != "" && b.unit != "slot" && b.unit != "host" {
		return lsf.Refuse("Improper unit specified for advance reservation.", "-unit takes slot or host.")
	}
	request, err := b.complete(api.BookingRequest_ADD)
	if err != nil {
		return err
	}
	request.WholeHosts = b.unit == "host"
	return c.book(request, "Reservation ", " is created")
}

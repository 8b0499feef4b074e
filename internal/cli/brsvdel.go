package cli

import (
	"basalt/api"
	"basalt/internal/cli/option"
)

type brsvdel struct{}

func (b *brsvdel) syntax() *option.Syntax {
	return &option.Syntax{
		Command:  "brsvdel",
		Operands: "reservation...",
		About:    "Deletes advance reservations. Their jobs, running or waiting, go on as ordinary jobs.",
		Options:  []option.Option{option.Switch("f", new(bool), "Delete it although jobs use it, which is always done")},
		Examples: []string{"brsvdel 'ann#0'"},
	}
}

func (b *brsvdel) run(c *console, ids []string) (failure error) {
	if len(ids) == 0 {
		return b.syntax().Misuse("a reservation ID must be specified")
	}
	for _, id := range ids {
		err := c.book(&api.BookingRequest{Action: api.BookingRequest_DELETE, Id: id}, "Reservation ", " is being deleted")
		if c.finish(err) != 0 {
			failure = failed
		}
	}
	return failure
}

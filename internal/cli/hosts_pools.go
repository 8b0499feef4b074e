package cli

import (
	"cmp"
	"fmt"
	"strings"

	"basalt/api"
	"basalt/internal/cli/layout"
	"basalt/internal/lsf"
)

// listPools is -s. With reservations it is the form of bhosts, and without them that of lshosts and lsload.
func (h *hostChoice) listPools(c *console, names []string, reservations bool) error {
	if h.requirement != "" {
		return lsf.Refuse("-s cannot be used with -R")
	}
	answer, err := askAbout(api.SiteRequest_POOLS, names...)
	if err != nil {
		return err
	}
	if len(answer.Pools) == 0 {
		return lsf.Refuse("No resource defined", "The ResourceMap section of lsf.cluster defines shared resources.")
	}
	line := func(name, value, reserved, location string) {
		if reservations {
			c.Line(fmt.Sprintf("%-24s %-11s %-14s %s", name, value, reserved, location))
		} else {
			c.Line(fmt.Sprintf("%-24s %20s       %s", name, value, location))
		}
	}
	if heading := "VALUE"; !h.noHeader {
		if reservations {
			heading = "TOTAL"
		}
		line("RESOURCE", heading, "RESERVED", "LOCATION")
	}
	for _, pool := range answer.Pools {
		number := pool.Total
		if reservations {
			number = pool.Available
		}
		value, reserved := cmp.Or(pool.Text, layout.Missing), layout.Missing
		if number != nil {
			value, reserved = tenths(*number), tenths(pool.Reserved)
		}
		line(pool.Name, value, reserved, strings.Join(pool.Hosts, " "))
	}
	return nil
}

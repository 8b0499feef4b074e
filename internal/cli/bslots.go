package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"basalt/api"
	"basalt/internal/cli/option"
	"basalt/internal/lsf"
)

type bslots struct {
	long                        bool
	slots, requirement, runTime string
}

func (b *bslots) syntax() *option.Syntax {
	return &option.Syntax{
		Command: "bslots",
		About:   "Shows how many slots are idle, and for how long a job could have them before they are promised to another.",
		Options: []option.Option{
			option.Switch("l", &b.long, "Name the hosts"),
			option.Text("n", "slots", &b.slots, "Only windows of at least so many slots"),
			option.Text("R", "res_req", &b.requirement, "Only hosts that its select[] matches"),
			option.Text("W", "[hour:]minute", &b.runTime, "Only windows that are at least so long"),
		},
		Examples: []string{"bslots -n 16 -W 30", `bslots -l -R "select[mem>64G]"`},
	}
}

func (b *bslots) wanted() (slots uint32, seconds int64, err error) {
	if b.slots != "" {
		if slots, err = parseBounded(b.slots, "number of slots", 1); err != nil {
			return 0, 0, err
		}
	}
	if b.runTime == "" {
		return slots, 0, nil
	}
	length, err := lsf.ParseRunTime(b.runTime)
	if err != nil || length.HostSpec != "" {
		return 0, 0, lsf.Refuse(b.runTime+": Bad argument for option -W", "It is minutes, or hours:minutes.")
	}
	return slots, int64(length.Duration.Seconds()), nil
}

func (b *bslots) run(c *console, _ []string) error {
	leastSlots, leastSeconds, err := b.wanted()
	if err != nil {
		return err
	}
	answer, err := askSite(&api.SiteRequest{Topic: api.SiteRequest_BACKFILL, Requirement: b.requirement})
	if err != nil {
		return err
	}
	var slots uint32
	byHost, printed := make(map[string]uint32), false
	for _, window := range answer.Windows {
		for _, host := range window.Hosts {
			slots, byHost[host.Host] = slots+host.Tasks, byHost[host.Host]+host.Tasks
		}
		if slots >= leastSlots && (window.Seconds == 0 || window.Seconds >= leastSeconds) {
			b.print(c, slots, windowLength(window.Seconds), byHost, !printed)
			printed = true
		}
	}
	switch {
	case printed:
	case b.slots+b.requirement+b.runTime == "":
		c.Line("No backfill window exists at this time.")
	default:
		c.Line("No backfill window meets these run time and resource requirements.")
	}
	return nil
}

func (b *bslots) print(c *console, slots uint32, length string, byHost map[string]uint32, first bool) {
	if !b.long {
		if first {
			c.Line("SLOTS          RUNTIME")
		}
		c.Line(fmt.Sprintf("%-14d %s", slots, length))
		return
	}
	if !first {
		c.Line()
	}
	var hosts []string
	for _, host := range slices.Sorted(maps.Keys(byHost)) {
		hosts = append(hosts, fmt.Sprintf("%d*%s", byHost[host], host))
	}
	c.Line("SLOTS:   ", tally(uint64(slots)))
	c.Line("RUNTIME: ", length)
	c.Line("HOSTS:   ", strings.Join(hosts, " "))
}

func windowLength(seconds int64) string {
	switch hours, minutes := seconds/3600, seconds/60%60; {
	case seconds == 0:
		return "UNLIMITED"
	case hours == 0:
		return fmt.Sprintf("%d minutes", minutes)
	case hours == 1:
		return fmt.Sprintf("1 hour %d minutes", minutes)
	default:
		return fmt.Sprintf("%d hours %d minutes", hours, minutes)
	}
}

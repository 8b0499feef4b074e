package cli

import (
	"cmp"
	"math"
	"strconv"

	"basalt/api"
	"basalt/internal/cli/fields"
	"basalt/internal/cli/layout"
	"basalt/internal/cli/option"
	"basalt/internal/client"
)

// columnChoice is -o, -json and -noheader, for the listings of queues and hosts.
type columnChoice struct {
	text           string
	json, noHeader bool
	format         fields.Format // without items for the command's standard form
}

func (o *columnChoice) columnOptions() []option.Option {
	return []option.Option{
		option.Text("o", "format", &o.text, `Columns: "field[:[-][width]][:unit] ... [delimiter='c']"`),
		option.Switch("json", &o.json, "The fields of -o as JSON"),
		noHeaderOption(&o.noHeader),
	}
}

func noHeaderOption(on *bool) option.Option {
	return option.Switch("noheader", on, "Leave out the headings")
}

func allocOption(on *bool) option.Option {
	return option.Switch("alloc", on, "Count the slots that started jobs hold, instead of their tasks")
}

func fieldsAppendix[R any](set func() fields.Set[R]) func() (string, []string) {
	return func() (string, []string) { return "Fields of -o", set().Names() }
}

// chooseColumns reads -o, or else the setting. As in LSF, an option that chooses another form sets both aside.
func (o *columnChoice) chooseColumns(cmd command, setting string, otherForm bool, parse func(string) (fields.Format, error)) (err error) {
	if otherForm {
		o.text = ""
	} else if o.text == "" {
		cluster, err := client.FromEnvironment()
		if err != nil {
			return err
		}
		o.text = settings{conf: cluster.Conf}.get(setting)
	}
	switch {
	case o.json && o.text == "":
		return cmd.syntax().Misuse("-json needs -o, and cannot be used with -w, -l or -s")
	case o.json && o.noHeader:
		return cmd.syntax().Misuse("-json cannot be used with -noheader")
	case o.text != "":
		o.format, err = parse(o.text)
	}
	return err
}

// printColumns reports whether the command's standard form was replaced.
func printColumns[R any](c *console, o *columnChoice, set fields.Set[R], records []R) bool {
	switch {
	case len(o.format.Items) == 0:
		return false
	case o.json:
		set.WriteJSON(c.Out, o.format, records)
		return true
	case !o.noHeader:
		o.format.WriteHeadings(c.Out)
	}
	set.WriteRows(c.Out, o.format, records)
	return true
}

func tally(n uint64) string { return strconv.FormatUint(n, 10) }

// tallyOrNone is for a limit, where zero is none.
func tallyOrNone(n uint32) string {
	if n == 0 {
		return ""
	}
	return tally(uint64(n))
}

// tallyIfSet is for a limit that may be zero.
func tallyIfSet[N uint32 | uint64](n *N) string {
	if n == nil {
		return ""
	}
	return tally(uint64(*n))
}

func orMissing(text string) string { return cmp.Or(text, layout.Missing) }

// amount has no more digits than it needs, and at most two decimals.
func amount(value float64) string { return strconv.FormatFloat(math.Round(value*100)/100, 'f', -1, 64) }

// slotLimits is the columns MAX, JL/U, JL/P and JL/H. One that is not set is empty.
type slotLimits struct{ total, perUser, perProcessor, perHost string }

func slotLimitsOf(record *api.SlotLimits) (limits slotLimits) {
	if record == nil {
		return limits
	}
	limits.total, limits.perUser, limits.perHost = tallyIfSet(record.Total), tallyIfSet(record.PerUser), tallyIfSet(record.PerHost)
	if record.PerProcessor != nil {
		limits.perProcessor = amount(*record.PerProcessor)
	}
	return limits
}

func waitingTasks(tasks *api.Counts) uint64 { return tasks.GetPend() + tasks.GetPsusp() }

func suspendedTasks(tasks *api.Counts) uint64 { return tasks.GetSsusp() + tasks.GetUsusp() }

func startedTasks(tasks *api.Counts) uint64 { return tasks.GetRun() + suspendedTasks(tasks) }

func unfinishedTasks(tasks *api.Counts) uint64 { return waitingTasks(tasks) + startedTasks(tasks) }

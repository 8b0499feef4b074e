package layout

import (
	"fmt"
	"slices"
	"strconv"

	"basalt/api"
	"basalt/internal/lsf"
)

// Thresholds writes the table of load thresholds, and below it one for the site's own indices that have any.
func (r Report) Thresholds(heading string, thresholds []*api.ThresholdRecord) {
	// The width of a column, and the blanks after its dash, are LSF's.
	builtIn := [...]struct {
		name         string
		width, after int
	}{
		{"r15s", 5, 1}, {"r1m", 6, 1}, {"r15m", 6, 1}, {"ut", 6, 1}, {"pg", 8, 1}, {"io", 6, 1},
		{"ls", 5, 1}, {"it", 6, 1}, {"tmp", 7, 2}, {"swp", 7, 2}, {"mem", 7, 2},
	}
	rest, rows := slices.Clone(thresholds), newThresholdRows()
	for _, index := range builtIn {
		threshold := new(api.ThresholdRecord)
		if i := slices.IndexFunc(rest, func(t *api.ThresholdRecord) bool { return t.Name == index.name }); i >= 0 {
			threshold = rest[i]
			rest = slices.Delete(rest, i, i+1)
		}
		rows.add(threshold, index.width, index.after)
	}
	r.Section(heading)
	r.Line("           r15s   r1m  r15m   ut      pg    io   ls    it    tmp    swp    mem")
	r.Line(rows.sched)
	r.Line(rows.stop)
	if len(rest) == 0 {
		return
	}
	rows = newThresholdRows()
	for _, threshold := range rest {
		rows.add(threshold, max(len(threshold.Name), 7)+1, 1)
	}
	r.Section(rows.names)
	r.Line(rows.sched)
	r.Line(rows.stop)
}

type thresholdRows struct{ names, sched, stop string }

func newThresholdRows() thresholdRows { return thresholdRows{"          ", " loadSched", " loadStop "} }

func (t *thresholdRows) add(threshold *api.ThresholdRecord, width, afterDash int) {
	cell := func(level *float64) string {
		text := fmt.Sprintf("%-*s", 1+afterDash, Missing)
		if level != nil {
			text = levelText(threshold.Name, *level)
		}
		return fmt.Sprintf(" %*s", width-1, text)
	}
	t.names += fmt.Sprintf("%*s", width, threshold.Name)
	t.sched += cell(threshold.Sched)
	t.stop += cell(threshold.Stop)
}

func levelText(index string, level float64) string {
	text := strconv.FormatFloat(level, 'f', -1, 64)
	switch index {
	case "tmp", "swp", "mem":
		return TightSize(lsf.Bytes(level * float64(lsf.MB)))
	case "io", "ls", "it":
		return text
	}
	if level == float64(int64(level)) {
		text += ".0"
	}
	return text
}

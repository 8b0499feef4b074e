package jobview

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"basalt/api"
	"basalt/internal/cli/layout"
)

// ReasonLevel is how much is said of why a job waits: the number of -p0 to -p3.
type ReasonLevel uint8

// The levels. A candidate is a host that the job could use at another time.
const (
	EveryReason ReasonLevel = iota
	KeyReason
	CandidateHosts
	EveryHost
)

// reasons are those of an element that a level shows. Above level 0, the job's own come first, then the candidates',
// and within each kind the commonest.
func (level ReasonLevel) reasons(element *api.ElementRecord) []*api.Reason {
	if level == EveryReason || !element.State.Waiting() {
		return element.Reasons
	}
	reasons := slices.SortedStableFunc(slices.Values(element.Reasons), func(a, b *api.Reason) int {
		return cmp.Or(cmp.Compare(kindOf(a), kindOf(b)), cmp.Compare(b.HostCount, a.HostCount))
	})
	if level == KeyReason {
		return reasons[:min(len(reasons), 1)]
	}
	return slices.DeleteFunc(reasons, func(r *api.Reason) bool { return level == CandidateHosts && kindOf(r) == ofOtherHosts })
}

type reasonKind uint8

const (
	ofJob reasonKind = iota
	ofCandidates
	ofOtherHosts
	reasonKinds
)

func kindOf(reason *api.Reason) reasonKind {
	switch {
	case reason.HostCount == 0:
		return ofJob
	case reason.Candidates:
		return ofCandidates
	}
	return ofOtherHosts
}

// writeReasonLines says why a job waits or is suspended, with the hosts by name or as counts.
func (r *row) writeReasonLines(report layout.Report, named bool) {
	level := r.style.Level
	var hosts [reasonKinds]uint32
	for _, reason := range r.element.Reasons {
		hosts[kindOf(reason)] += reason.HostCount
	}
	total, reasons := hosts[ofCandidates]+hosts[ofOtherHosts], level.reasons(r.element)
	write := func(indent string, wanted func(*api.Reason) bool) {
		for _, reason := range reasons {
			if wanted(reason) {
				report.Line(indent, reasonText(reason, named))
			}
		}
	}
	write(" ", func(reason *api.Reason) bool { return level < CandidateHosts || kindOf(reason) == ofJob })
	group := func(from ReasonLevel, kind reasonKind, title string) {
		if level >= from && total > 0 {
			report.Line(fmt.Sprintf(" %s host pending reasons (%d of %d hosts):", title, hosts[kind], total))
			write("   ", func(reason *api.Reason) bool { return kindOf(reason) == kind })
		}
	}
	group(CandidateHosts, ofCandidates, "Candidate")
	group(EveryHost, ofOtherHosts, "Non-candidate")
}

// reasonText is a reason with its hosts, by name or as a count.
func reasonText(reason *api.Reason, named bool) string {
	switch {
	case named && len(reason.Hosts) > 0:
		return reason.Text + ": " + strings.Join(reason.Hosts, ", ") + ";"
	case reason.HostCount == 0:
		return reason.Text + ";"
	case reason.HostCount == 1:
		return reason.Text + ": 1 host;"
	}
	return reason.Text + ": " + count(reason.HostCount) + " hosts;"
}

func (r *row) pendingReasons() string {
	if !r.element.State.Waiting() {
		return ""
	}
	var texts []string
	for _, reason := range r.style.Level.reasons(r.element) {
		texts = append(texts, reasonText(reason, false))
	}
	return strings.Join(texts, " ")
}

func (r *row) pendingState() string {
	switch {
	case !r.element.State.Waiting():
		return "NOTPEND"
	case r.element.Eligible:
		return "EPEND"
	}
	return "IPEND"
}

package resreq

import (
	"time"

	"basalt/internal/lsf"
)

// Plan is a job's requirement merged with its queue's and the defaults, with every name and unit resolved.
type Plan struct {
	Terms []Term // a host must meet them all
	Order []OrderKey
	Usage []Usage
	Span  Span
	Same  []*Resource
	Units *Units // cu[]; nil without it
	// Tasks is how many a compound string counts. If Open, it has a last term that takes whatever -n adds to them.
	Tasks int
	Open  bool
	// Parts are the terms of a compound string that has several. The whole has only Same, which holds across
	// them, and the first one's Order.
	Parts []*Plan
	// Text is the whole chain, as "bjobs -l" shows it after "Combined:", and Effective is this alternative alone.
	Text, Effective string
	// Next is the alternative to try if this one does not fit, once Next.Delay has passed since submission.
	Next  *Plan
	Delay time.Duration
}

// Origin says who asked for a term.
type Origin uint8

// The origins of terms.
const (
	FromJob Origin = iota
	FromQueue
	FromDefault // type == local
)

// Term is one operand of the selection's outermost "and".
type Term struct {
	Text      string // as typed
	Origin    Origin
	Resources []*Resource // those that it mentions
	// MemoryFloor is the least free memory, in megabytes, that meets a term of the form mem>N or mem>=N, and
	// otherwise zero. It lets jobs that differ only in memory be treated alike.
	MemoryFloor float64

	condition node
}

// Truth is a term's verdict on a host whose values may be uncertain.
type Truth uint8

// The verdicts, from worst to best.
const (
	No Truth = iota
	Maybe
	Yes
)

// OrderKey is one criterion for ranking hosts. The first decides.
type OrderKey struct {
	Resource     *Resource
	LargestFirst bool
}

// Per says how often an amount is reserved.
type Per uint8

// The reservation methods.
const (
	PerHost Per = iota
	PerTask
	PerJob
)

// Usage is one reservation. Sizes are in megabytes.
type Usage struct {
	Resource *Resource
	Amount   float64 // at the start, when it is largest
	Per      Per
	Taper    *Taper // nil if the amount is held until the job ends
}

// Taper is how a reservation falls as its job runs.
type Taper struct {
	Phases []Phase
}

// Phase is a stretch of a reservation's life. Nothing is reserved after the last.
type Phase struct {
	Fraction float64       // of the first amount
	Duration time.Duration // zero, in the last phase only, is until the job ends
	Decays   bool          // it falls evenly to the next phase's amount
}

// Units says how a job lies on compute units.
type Units struct {
	Level       int // of their type, from zero for the finest
	Preference  UnitPreference
	Most        int // maxcus; zero is any number
	UsableSlots int // the least that the job takes of each
	Balance     bool
	Exclusive   bool
}

// UnitPreference is the order in which compute units are tried.
type UnitPreference uint8

// The values of pref.
const (
	AsConfigured UnitPreference = iota
	MostAvailable
	LeastAvailable
	BestFit
)

// Span says how tasks may be spread. The zero value allows any spread.
type Span struct {
	MaxHosts  int            // hosts=N
	Tile      int            // ptile=N
	TileWhole bool           // ptile='!': each host's slot limit
	TileBy    map[string]int // ptile='!',HP:8 or ptile=HP:8: by host type or model, whichever same[] names
	Block     int            // block=N
	Stripe    bool
	StripeMax int // stripe=N
}

// Setting is what the cluster contributes to a Plan.
type Setting struct {
	Catalog               *Catalog
	MemoryUnit, TmpUnit   lsf.Bytes // of bare numbers
	LocalType, LocalModel string    // of the submission host; empty makes the default "type == any"
	AnyType               bool      // and so does this
	MemoryGrowth          float64   // multiplies the job's own rusage[mem], if above 1
	ReservePerTask        bool      // RESOURCE_RESERVE_PER_TASK
	// Pooled reports whether several hosts share one amount of a resource, which is then reserved once for a job.
	Pooled  func(*Resource) bool
	Methods map[ID]Per // ReservationUsage
	// UnitTypes is COMPUTE_UNIT_TYPES, from the finest, and DefaultUnitLevel the place of the default among them.
	UnitTypes        []string
	DefaultUnitLevel int
}

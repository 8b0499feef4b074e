package why

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/confdir"
	"basalt/internal/lsf"
	"basalt/internal/lsf/config"
	"basalt/internal/sched"
	"basalt/internal/sim"
)

var update = flag.Bool("update", false, "rewrite the transcripts' answers")

// TestTranscripts plays testdata/*.txtar on hosts a and b, of 4 slots and 4 GB each, from a Monday at 8:00. The files
// of a transcript replace generated ones. Its indented lines are answers, and its commands are:
//
//	new                                      begins again
//	USER bsub [-n -q -m -R -W -We -w -U -sla -x -array]   submits a job, which runs for its -W or for ever
//	book ID USER|system SLOTS FROM TO        reserves slots of both hosts
//	wait DURATION, load HOST R1M|down, why JOB
//	honest                                   lets all jobs run, and checks that each starts when it was told
func TestTranscripts(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			p := &player{T: t}
			for _, file := range archive.Files {
				p.files = append(p.files, config.File{Name: file.Name, Text: string(file.Data)})
			}
			got := p.playAll(string(archive.Comment))
			if *update {
				archive.Comment = []byte(got)
				p.check(os.WriteFile(path, txtar.Format(archive), 0o644))
			} else if got != string(archive.Comment) {
				t.Errorf("the transcript is now (-update saves it):\n%s", got)
			}
		})
	}
}

type player struct {
	*testing.T
	*sim.Cluster
	files []config.File
	out   strings.Builder
	told  map[lsf.JobID]*api.StartEstimate
}

func (p *player) check(err error) {
	p.Helper()
	if err != nil {
		p.Fatalf("%v, after:\n%s", err, &p.out)
	}
}

func (p *player) playAll(script string) string {
	p.begin()
	for line := range strings.Lines(script) {
		if line[0] == ' ' {
			continue
		}
		if p.out.WriteString(line); line[0] != '#' && line[0] != '\n' {
			p.play(strings.Fields(line))
			for p.Turn(); p.Step(p.Now + 1); {
			}
			p.check(p.Err())
		}
	}
	return p.out.String()
}

func (p *player) begin() {
	hardware := func(*config.Config, *config.Host) *api.HostFacts {
		return &api.HostFacts{Arch: "amd64", Cpus: 4, MemoryBytes: int64(4 * lsf.GB)}
	}
	files := confdir.Complete(p.files, confdir.Site{Admin: "root", Hosts: []string{"a", "b"}})
	var err error
	p.Cluster, err = sim.New(files, hardware, time.Date(2027, 1, 4, 8, 0, 0, 0, time.UTC), func(element cluster.Element) sim.Effort {
		return sim.Effort{Wall: sim.Forever, CPUs: float64(element.Run.Tasks())}
	})
	p.check(err)
	p.told = make(map[lsf.JobID]*api.StartEstimate)
}

func (p *player) after(text string) cluster.Time {
	d, err := time.ParseDuration(text)
	p.check(err)
	return p.Now.Add(d)
}

func scan[N int | uint32 | int64 | float64](p *player, text string) (n N) {
	_, err := fmt.Sscan(text, &n)
	p.check(err)
	return n
}

func (p *player) play(words []string) {
	switch words[0] {
	case "new":
		p.begin()
	case "wait":
		p.AdvanceTo(p.after(words[1]))
	case "load":
		if p.State.ReportLoad(words[1], nil); words[2] != "down" {
			p.State.ReportLoad(words[1], &api.Load{R1M: scan[float64](p, words[2]), Mem: 4096, It: 1})
		}
	case "book":
		slots := scan[uint32](p, words[3])
		p.Record(&api.Event{Kind: &api.Event_Booked{Booked: &api.Booked{Booking: &api.Booking{
			Id: words[1], Serial: p.State.NextBookingSerial(), Creator: "root", System: words[2] == "system", Users: words[2:3],
			Hosts: []*api.BookedHost{{Host: "a", Slots: slots}, {Host: "b", Slots: slots}},
			Once:  &api.Period{BeginTime: int64(p.after(words[4])), EndTime: int64(p.after(words[5]))},
		}}}})
	case "why":
		p.why(lsf.JobID(scan[int](p, words[1])))
	case "honest":
		p.checkEstimates()
	default:
		_, err := p.Submit(sched.Application{Spec: p.spec(words[2:]), User: config.Person{Name: words[0]}})
		p.check(err)
	}
}

func (p *player) spec(words []string) *api.JobSpec {
	spec := &api.JobSpec{Exclusive: slices.Contains(words, "-x")}
	for i := 1; i < len(words); i++ {
		switch value := words[i]; words[i-1] {
		case "-n":
			spec.MinTasks, spec.MaxTasks = scan[uint32](p, value), scan[uint32](p, value)
		case "-q":
			spec.Queues = []string{value}
		case "-m":
			spec.Hosts = []string{value}
		case "-R":
			spec.Requirements = append(spec.Requirements, value)
		case "-W":
			spec.RunLimit = &api.RunTime{Seconds: 60 * scan[int64](p, value)}
		case "-We":
			spec.Estimate = &api.RunTime{Seconds: 60 * scan[int64](p, value)}
		case "-w":
			spec.Dependency = value
		case "-U":
			spec.Reservation = value
		case "-sla":
			spec.ServiceClass = value
		case "-array":
			spec.Array = []*api.IndexRange{{Start: 1, End: scan[uint32](p, value), Step: 1}}
		}
	}
	return spec
}

func (p *player) why(id lsf.JobID) {
	inquiry := New(p.State, p.Now, func() *sim.Forecast { return sim.Foresee(p.State, p.Now) })
	job, _ := p.State.Job(id)
	inquiry.Add(job, []cluster.Span{job.Array.All()})
	for _, e := range inquiry.Answer().Explanations {
		fmt.Fprintf(&p.out, "  %d %s, %s", e.Count, e.State, e.Cause)
		if e.Place > 0 {
			fmt.Fprintf(&p.out, ", place %d of %d", e.Place, e.LineLength)
		}
		if f := e.Figure; f != nil {
			fmt.Fprintf(&p.out, ", %s: %.0f of %.0f %s", f.Name, f.Used, f.Limit, f.Unit)
		}
		fmt.Fprintln(&p.out, strings.Join(slices.Concat([]string{"", e.Summary}, e.Details, e.Remedies), "\n    "))
		if start := e.Start; start.GetExpectedTime() != 0 {
			p.told[id] = start
			fmt.Fprintf(&p.out, "    start %s, from %s to %s, planned: %t\n", clock(start.ExpectedTime), clock(start.EarliestTime), clock(start.LatestTime), start.Planned)
		} else if start != nil {
			fmt.Fprintf(&p.out, "    start unknown: %s\n", start.Unknown)
		}
	}
}

func clock(millis int64) string {
	if millis == 0 {
		return "any time"
	}
	return time.UnixMilli(millis).UTC().Format("Mon 15:04")
}

// checkEstimates goes by the end of each range, since jobs run to their limits.
func (p *player) checkEstimates() {
	p.AdvanceTo(p.after("720h"))
	for id, told := range p.told {
		if element, _ := p.State.ElementAt(id, 0); element.Run.GetStartTime() != told.LatestTime {
			p.Errorf("job %d started at %s, and was told %s", id, clock(element.Run.GetStartTime()), clock(told.LatestTime))
		}
	}
}

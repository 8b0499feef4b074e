package sched

import (
	"encoding/csv"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/rogpeppe/go-internal/txtar"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/lsf/config"
)

var update = flag.Bool("update", false, "rewrite the transcripts' output")

// TestTranscripts plays testdata/*.txtar in virtual time. Each is a story, followed by its configuration files. Lines
// that start with "$" are commands, and all others but comments and blank lines are what the scheduler did.
//
//	hosts a:4 b:8 [at DATE TIME [ZONE]]  begins a new cluster, with 1000 MB for each slot, on a Monday at 8:00
//	USER bsub OPTIONS [sleep 50m]        submits a job, which runs for that long or for ever
//	wait 30m, end JOB, why JOB
//	load HOST r1m=3, cpu JOB 2h, restart
//	elim HOST [NAME=NUMBER...], left HOST RESOURCE, holds JOB, bstop JOB, bresume JOB
//	book ID USER|system HOST:SLOTS... FROM-TO|every=WINDOW [open] [nosusp] [named] [q=QUEUE], unbook ID
func TestTranscripts(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			s := &story{t: t, files: archive.Files}
			for line := range strings.Lines(string(archive.Comment)) {
				if command, isCommand := strings.CutPrefix(line, "$ "); isCommand {
					s.out.WriteString(line)
					s.play(command)
				} else if line == "\n" || line[0] == '#' {
					s.out.WriteString(line)
				}
			}
			if got := s.out.String(); *update {
				archive.Comment = []byte(got)
				_ = os.WriteFile(path, txtar.Format(archive), 0o644)
			} else if got != string(archive.Comment) {
				t.Errorf("the transcript is now (-update saves it):\n%s", got)
			}
		})
	}
}

type story struct {
	*world
	t     *testing.T
	files []txtar.File
	out   strings.Builder
	told  int // of the log
	plans map[uint64]string
	// sleeps is how long each job runs.
	sleeps map[lsf.JobID]time.Duration
}

func (s *story) say(format string, values ...string) {
	for _, value := range values {
		format = strings.Replace(format, "_", value, 1)
	}
	s.out.WriteString(format + "\n")
}

func must[T comparable](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func number(text string) int { return must(strconv.Atoi(text)) }

func (s *story) play(command string) {
	splitter := csv.NewReader(strings.NewReader(command))
	splitter.Comma = ' '
	words, _ := splitter.Read()
	switch verb, rest := words[0], words[1:]; verb {
	case "hosts":
		s.begin(rest)
	case "wait":
		s.wait(s.now.Add(must(time.ParseDuration(rest[0]))))
	case "end":
		s.end(lsf.JobID(number(rest[0])), 0, api.JobState_DONE, 0)
	case "why":
		s.say("_", s.describe(lsf.JobID(number(rest[0]))))
	case "load":
		s.load(rest[0], rest[1:])
	case "cpu":
		element, _ := s.state.ElementAt(lsf.JobID(number(rest[0])), 0)
		usage := &api.Usage{CpuMillis: must(time.ParseDuration(rest[1])).Milliseconds()}
		s.state.ReportProgress(element.Run.Shares[0].Host, &api.RunProgress{Run: element.Run.Id, Usage: usage})
	case "elim", "left", "holds", "bstop", "bresume":
		s.playResources(verb, rest)
	case "restart":
		s.restart()
	case "book":
		s.Record(booked(s.booking(rest)))
	case "unbook":
		s.Record(&api.Event{Kind: &api.Event_Booked{Booked: &api.Booked{Booking: &api.Booking{Id: rest[0]}, Removed: true}}})
	default:
		s.bsub(verb, rest[1:])
	}
	s.settle("")
}

func (s *story) begin(words []string) {
	start := time.Date(2027, time.January, 4, 8, 0, 0, 0, time.UTC)
	if i := slices.Index(words, "at"); i >= 0 {
		zone := must(time.LoadLocation(append(words, "UTC")[i+3]))
		start, words = must(time.ParseInLocation("2006-01-02 15:04", words[i+1]+" "+words[i+2], zone)), words[:i]
	}
	var hosts []testHost
	names := ""
	for _, word := range words {
		name, slots, _ := strings.Cut(word, ":")
		hosts, names = append(hosts, testHost{name, number(slots)}), names+name+"\n"
	}
	files := []config.File{
		{Name: "lsf.conf", Text: "LSF_UNIT_FOR_LIMITS=MB\n"},
		{Name: "lsf.cluster.test", Text: "Begin Host\nHOSTNAME\n" + names + "End Host\n"},
		{Name: "lsb.hosts", Text: "Begin Host\nHOST_NAME MXJ\ndefault !\nEnd Host\n"},
		{Name: "lsb.params", Text: "Begin Parameters\nDEFAULT_QUEUE=normal\nABS_RUNLIMIT=Y\nEnd Parameters\n"},
		{Name: "lsb.queues", Text: "Begin Queue\nQUEUE_NAME=normal\nEnd Queue\n"},
	}
	for _, file := range s.files {
		files = append(slices.DeleteFunc(files, func(f config.File) bool { return f.Name == file.Name }), config.File{Name: file.Name, Text: string(file.Data)})
	}
	if _, report := config.Load(files, start); len(report.Errors)+len(report.Warnings) > 0 {
		s.t.Fatal(report.Errors, report.Warnings)
	}
	s.world = newWorldOf(s.t, files, hosts, start)
	s.told, s.plans, s.sleeps = len(s.log), make(map[uint64]string), make(map[lsf.JobID]time.Duration)
}

func (s *story) bsub(user string, arguments []string) {
	spec, options := new(api.JobSpec), flag.NewFlagSet("bsub", flag.PanicOnError)
	option := func(name string, set func(string)) {
		options.Func(name, "", func(value string) error { set(value); return nil })
	}
	runTime := func(text string) *api.RunTime { return &api.RunTime{Seconds: int64(60 * number(text))} }
	option("n", func(n string) {
		least, most, _ := strings.Cut(n+","+n, ",")
		spec.MinTasks, spec.MaxTasks = uint32(number(least)), uint32(number(strings.Split(most, ",")[0]))
	})
	option("q", func(queue string) { spec.Queues = []string{queue} })
	option("m", func(hosts string) { spec.Hosts = strings.Fields(hosts) })
	option("R", func(text string) { spec.Requirements = append(spec.Requirements, text) })
	option("W", func(minutes string) { spec.RunLimit = runTime(minutes) })
	option("We", func(minutes string) { spec.Estimate = runTime(minutes) })
	option("array", func(size string) { spec.Array = arrayOf(uint32(number(size)), "").Array })
	options.StringVar(&spec.Project, "P", "", "")
	options.StringVar(&spec.Application, "app", "", "")
	options.StringVar(&spec.UserGroup, "G", "", "")
	options.StringVar(&spec.Reservation, "U", "", "")
	options.StringVar(&spec.ServiceClass, "sla", "", "")
	options.StringVar(&spec.Dependency, "w", "", "")
	options.BoolVar(&spec.Exclusive, "x", false, "")
	spec.Rerunnable = options.Bool("r", false, "")
	_ = options.Parse(arguments)
	job, err := s.trySubmitAs(user, spec)
	if err != nil {
		s.say("_", strings.Join(append([]string{asRefusal(err).Message + "."}, asRefusal(err).Details...), " "))
		return
	}
	if options.NArg() > 0 {
		s.sleeps[job.ID()] = must(time.ParseDuration(options.Arg(1)))
	}
	if s.settle(""); s.job(job.ID()).Counts.Started() == 0 {
		s.say("job _ waits", fmt.Sprint(job.Id))
	}
}

func (s *story) load(name string, values []string) {
	load := &api.Load{Mem: lsf.Bytes(s.state.Facts(name).MemoryBytes).Megabytes()}
	for _, value := range values {
		index, amount, _ := strings.Cut(value, "=")
		*map[string]*float64{"r1m": &load.R1M, "ut": &load.Ut, "it": &load.It, "mem": &load.Mem}[index] = must(strconv.ParseFloat(amount, 64))
	}
	s.state.ReportLoad(name, load)
}

func (s *story) booking(words []string) *api.Booking {
	b := &api.Booking{Id: words[0], Creator: "admin", Serial: s.state.NextBookingSerial(), System: words[1] == "system"}
	if !b.System {
		b.Users = words[1:2]
	}
	b.Open, b.NeverSuspends, b.OnlyByName = slices.Contains(words, "open"), slices.Contains(words, "nosusp"), slices.Contains(words, "named")
	for _, word := range words[2:] {
		if window, recurs := strings.CutPrefix(word, "every="); recurs {
			b.Window = window
		} else if queue, admits := strings.CutPrefix(word, "q="); admits {
			b.Queues = append(b.Queues, queue)
		} else if host, slots, isHost := strings.Cut(word, ":"); isHost {
			b.Hosts = append(b.Hosts, &api.BookedHost{Host: host, Slots: uint32(number(slots))})
		} else if from, to, once := strings.Cut(word, "-"); once {
			b.Once = &api.Period{BeginTime: int64(s.now.Add(must(time.ParseDuration(from)))), EndTime: int64(s.now.Add(must(time.ParseDuration(to))))}
		}
	}
	return b
}

func (s *story) wait(until cluster.Time) {
	for s.now < until {
		next := until
		if alarm := s.scheduler.NextAlarm(); alarm != 0 {
			next = min(next, alarm)
		}
		for _, run := range s.runs() {
			next = min(next, s.finish(run, s.sleeps[run.Job]))
		}
		s.now = max(next, s.now+1)
		for _, run := range s.runs() {
			if s.finish(run, s.sleeps[run.Job]) <= s.now {
				s.end(run.Job, run.Position, api.JobState_DONE, 0)
			}
		}
		s.settle(s.clock(s.now) + " ")
	}
}

func (s *story) clock(t cluster.Time) string {
	return strings.TrimSuffix(t.In(s.state.Zone).Format("Mon 15:04:05"), ":00")
}

// settle schedules, and tells what has happened.
func (s *story) settle(prefix string) {
	s.schedule()
	for s.endDoomed() {
		s.schedule()
	}
	for _, entry := range s.log[s.told:] {
		if text := s.tell(entry.Events[0]); text != "" {
			s.say("__", prefix, text)
		}
	}
	s.told = len(s.log)
	plans := make(map[uint64]string)
	for _, plan := range s.state.Plans() {
		text := "holds " + strings.Join((&api.Run{Shares: plan.Shares}).TaskHosts(true), " ") + " until they are free"
		if plan.Start != cluster.Never {
			text = "is planned for " + s.clock(plan.Start) + " on " + strings.Join((&api.Run{Shares: plan.Shares}).TaskHosts(true), " ")
		}
		if plan.DelayedBy != 0 {
			text += fmt.Sprint(", delayed by job ", plan.DelayedBy)
		}
		if plans[plan.Terms.Id] = text; s.plans[plan.Terms.Id] != text {
			s.say("_job _ _", prefix, fmt.Sprint(plan.Terms.Id), text)
		}
	}
	s.plans = plans
}

func (w *world) name(job uint64, position uint32) string {
	if array := w.job(lsf.JobID(job)).Array; array != nil {
		return fmt.Sprintf("job %d[%d]", job, array.Index(cluster.Position(position)))
	}
	return fmt.Sprint("job ", job)
}

func (w *world) tell(event *api.Event) string {
	first := func(elements *api.Elements) string { return w.name(elements.Job, elements.Bounds[0]) }
	switch kind := event.Kind.(type) {
	case *api.Event_Started:
		run := kind.Started.Run
		text := w.name(kind.Started.Job, kind.Started.Position) + " starts on " + strings.Join(run.TaskHosts(true), " ")
		if run.ShareAccount != "" {
			text += " for " + run.ShareAccount
		}
		if run.Reservation != "" {
			text += " in " + run.Reservation
		}
		if run.Borrowed {
			text += " on loan"
		}
		return text
	case *api.Event_Ended:
		if kind.Ended.State.Waiting() {
			return w.name(kind.Ended.Job, kind.Ended.Position) + " is requeued"
		}
		return w.name(kind.Ended.Job, kind.Ended.Position) + " ends"
	case *api.Event_Moved:
		if why := kind.Moved.Suspension; why != nil {
			return first(kind.Moved.Elements) + " is suspended: " + why.Sentence()
		}
		return first(kind.Moved.Elements) + " goes to " + kind.Moved.To.String()
	case *api.Event_Doomed:
		return strings.TrimSpace(fmt.Sprint(first(kind.Doomed.Elements), " is killed: ", kind.Doomed.Doom.Reason, " ", kind.Doomed.Doom.Detail))
	case *api.Event_Attached:
		if kind.Attached.Reservation == "" {
			return first(kind.Attached.Elements) + " goes on as an ordinary job"
		}
		return first(kind.Attached.Elements) + " goes on in " + kind.Attached.Reservation
	case *api.Event_Booked:
		if kind.Booked.Removed {
			return "reservation " + kind.Booked.Booking.Id + " is removed"
		}
	}
	return ""
}

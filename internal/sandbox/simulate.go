package sandbox

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync"

	"basalt/internal/confdir"
	"basalt/internal/lsf/config"
	"basalt/internal/sim/replay"
	"basalt/internal/sim/report"
	"basalt/internal/sim/trace"
)

// generatedName stands, after --conf, for the generated configuration.
const generatedName = "generated"

// smallTrace is the number of jobs below which memory is so ample that it is worth collecting less often.
const smallTrace = 500_000

// simulation is the options of "basalt simulate".
type simulation struct {
	report.Extras
	confs        []string
	trace, chart string
	asJSON       bool
}

func simulateVerb(args []string) (int, error) {
	var s simulation
	if err := s.parse(args); err != nil {
		return statusUsage, err
	}
	past, err := readTrace(s.trace)
	if err != nil {
		return 0, err
	}
	if len(past.Jobs) < smallTrace {
		debug.SetGCPercent(400)
	}
	schedules, err := s.replay(past)
	if err != nil {
		return 0, err
	}
	return 0, s.write(report.New(filepath.Base(s.trace), past, schedules, s.Extras))
}

func (s *simulation) parse(args []string) error {
	flags := newFlags("simulate [--conf DIR [--conf DIR]] [--baselines] [--estimates] [--chart FILE] [--json] TRACE",
		"Replays TRACE through the scheduler in virtual time, and reports utilisation, waits and slowdown by queue and user.\n"+
			"TRACE is an lsb.acct or in the Standard Workload Format, and may be gzipped; - is standard input.\n"+
			"It needs no cluster, and runs none of the configuration's programs. To try a change before making it:\n\n"+
			"  basalt simulate --conf $LSF_ENVDIR --conf ./proposed lsb.acct")
	flags.Func("conf", "the configuration in `DIR` (default: \""+generatedName+"\", on the trace's hosts); with two, show who gains and who loses", s.addConf)
	flags.BoolVar(&s.Baselines, "baselines", false, "add first-come-first-served, EASY backfill, and the waits that TRACE records")
	flags.BoolVar(&s.Estimates, "estimates", false, "measure the start estimates that jobs would be given on arrival, which takes longer")
	flags.Func("chart", "also draw a chart in `FILE`, whose name ends in .svg", s.setChart)
	flags.BoolVar(&s.asJSON, "json", false, "print JSON")
	return s.parseAround(flags, args)
}

// parseAround takes options on both sides of the trace.
func (s *simulation) parseAround(flags *flag.FlagSet, args []string) error {
	if err := parse(flags, args, -1); err != nil {
		return err
	}
	if s.trace = flags.Arg(0); s.trace == "" {
		flags.Usage()
		return errShown
	}
	return parse(flags, flags.Args()[1:], 0)
}

func (s *simulation) addConf(dir string) error {
	if s.confs = append(s.confs, dir); dir == "" || len(s.confs) > 2 {
		return errors.New("give one directory, or two to compare")
	}
	return nil
}

func (s *simulation) setChart(path string) error {
	// The ending also keeps a slip from overwriting the trace.
	if s.chart = path; filepath.Ext(path) != ".svg" {
		return errors.New("the chart is SVG, so give a name that ends in .svg")
	}
	return nil
}

func readTrace(path string) (*trace.Trace, error) {
	if path == "-" {
		return trace.Read("standard input", os.Stdin)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return trace.Read(path, file)
}

func readConf(dir string) ([]config.File, error) {
	files, err := confdir.Read(dir)
	if err == nil && len(files) == 0 {
		return nil, fmt.Errorf("%s has no lsf.* or lsb.* file; --conf %s names the generated configuration", dir, generatedName)
	}
	return files, err
}

func (s *simulation) replay(past *trace.Trace) ([]*replay.Schedule, error) {
	if len(s.confs) == 0 {
		s.confs = []string{generatedName}
	}
	schedules, failures := make([]*replay.Schedule, len(s.confs)), make([]error, len(s.confs))
	var running sync.WaitGroup
	for i, dir := range s.confs {
		var files []config.File
		if dir != generatedName {
			files, failures[i] = readConf(dir)
		}
		if failures[i] == nil {
			running.Go(func() { schedules[i], failures[i] = replay.Run(dir, files, past, s.Estimates) })
		}
	}
	running.Wait()
	return schedules, errors.Join(failures...)
}

func (s *simulation) write(r *report.Report) error {
	write := r.WriteText
	if s.asJSON {
		write = r.WriteJSON
	}
	if err := write(os.Stdout); err != nil || s.chart == "" {
		return err
	}
	file, err := os.Create(s.chart)
	if err != nil {
		return err
	}
	return errors.Join(r.WriteSVG(file), file.Close())
}

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"
	"time"
)

const (
	pendingJobs  = 100_000
	finishedJobs = 1_000_000
)

// The jobs that the commands ask about: one that ran and has been forgotten, and one that waits. A third takes the
// changes, which would otherwise lengthen the second's history between the two measurements.
const (
	finishedJob = "1"
	liveJob     = "2"
	changedJob  = "3"
)

func timedCommands() [][]string {
	var commands [][]string
	jobs := strings.NewReplacer("LIVE", liveJob, "FINISHED", finishedJob, "CHANGED", changedJob)
	for line := range strings.Lines(`bjobs LIVE
bjobs -l LIVE
bjobs -o stat -json LIVE
bjobs -p LIVE
why LIVE
bjobs -o estimated_start_time LIVE
bhist -l LIVE
bjdepinfo LIVE
bread LIVE
bjobs -l FINISHED
bhist -l FINISHED
bacct -l FINISHED
why FINISHED
bwait -w done(FINISHED)
bsub -H -w done(FINISHED) true
bsub -H true
bmod -W 10 CHANGED
bswitch normal CHANGED
bstop CHANGED
bresume CHANGED
bpost -d text CHANGED
btop CHANGED
bqueues
bqueues -l
bhosts
blimits
bslots
brsvs
bresources -g
busers
bjgroup
bugroup
bmgroup
bapp
bparams -a
lsid
lsclusters
lshosts
lsload
lsinfo
badmin showstatus
lsadmin showconf lim
bjobs -r
bjobs -sum
bjobs
bjobs -p
bjobs -o stat -json
bhist
bacct
badmin reconfig`) {
		commands = append(commands, strings.Fields(jobs.Replace(line)))
	}
	return commands
}

// timeCommands compares each command on a nearly empty cluster and on a full one.
func timeCommands(binary string) (err error) {
	s, err := newSite()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	if _, err := startBasalt(s, binary); err != nil {
		return err
	}
	b := basalt{s, binary}
	if err := b.prepare(); err != nil {
		return err
	}
	empty, err := b.timeEach()
	if err := errors.Join(err, b.fill()); err != nil {
		return err
	}
	full, err := b.timeEach()
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "Command\tEmpty, ms\tFull, ms\tRatio")
	for i, command := range timedCommands() {
		fmt.Fprintf(table, "%s\t%.1f\t%.1f\t%.1f\n", strings.Join(command, " "), empty[i], full[i], full[i]/empty[i])
	}
	return table.Flush()
}

func (b basalt) each(commands ...[]string) error {
	for _, command := range commands {
		if _, err := b.run(b.binary, command...); err != nil {
			return err
		}
	}
	return nil
}

// prepare has finished jobs leave for history at once, and keeps the rest pending.
func (b basalt) prepare() error {
	path := filepath.Join(b.dir, "cluster", "conf", "lsbatch", "basalt", "configdir", "lsb.params")
	params, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	params = []byte(strings.Replace(string(params), "End Parameters", "CLEAN_PERIOD = 1\nEnd Parameters", 1))
	return errors.Join(os.WriteFile(path, params, 0o644), b.each(
		[]string{"badmin", "reconfig"}, []string{"bsub", "-K", "-o", "/dev/null", "true"},
		[]string{"badmin", "hclose", "all"}, []string{"bsub", "true"}, []string{"bsub", "true"},
		[]string{"bpost", "-d", "text", liveJob},
	), b.awaitForgetting())
}

func (b basalt) awaitForgetting() error {
	return until(200*time.Millisecond, func() bool {
		listed, _ := b.run(b.binary, "bjobs", "-d", "-o", "id", "-noheader")
		return strings.HasPrefix(listed, "No ")
	})
}

func (b basalt) fill() error {
	var pack strings.Builder
	for i := range pendingJobs {
		fmt.Fprintf(&pack, "-P filler -J job%d -W %d -R rusage[mem=%d] true\n", i, 1+i%600, 1+i%4000)
	}
	if err := os.WriteFile(filepath.Join(b.dir, "pack"), []byte(pack.String()), 0o644); err != nil {
		return err
	}
	submit := []string{"bsub", "-pack", "pack"}
	for range finishedJobs / pendingJobs {
		if err := errors.Join(b.each(submit, []string{"bkill", "-J", "job*", "0"}), b.awaitForgetting()); err != nil {
			return err
		}
	}
	return b.each(submit)
}

// timeEach repeats a quick command more often than a slow one.
func (b basalt) timeEach() (milliseconds []float64, _ error) {
	for _, args := range timedCommands() {
		once := func() (float64, error) {
			command, start := b.command(b.binary, args...), time.Now()
			// With nothing to list, some commands fail as LSF's do.
			if err := command.Run(); command.ProcessState == nil {
				return 0, err
			}
			return time.Since(start).Seconds() * 1000, nil
		}
		first, err := once()
		if err != nil {
			return nil, err
		}
		figure, err := median(min(41, 1+2*int(500/first)), once)
		if err != nil {
			return nil, err
		}
		milliseconds = append(milliseconds, figure)
	}
	return milliseconds, nil
}

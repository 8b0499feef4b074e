// Command bench measures Basalt beside Slurm on one host, through the commands that users type.
// It needs root, and Debian's slurmctld, slurmd, slurm-client, munge and iproute2.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"text/tabwriter"
)

func main() {
	basalt := flag.String("basalt", "bin/basalt", "the binary to measure")
	runs := flag.Int("runs", 3, "how many fresh clusters each median is over")
	inside := flag.Bool("isolated", false, "this process has its own network already")
	commands := flag.Bool("commands", false, "time each command on an empty and a full cluster instead; needs no root and no Slurm")
	scheduler := flag.Bool("scheduler", false, "time the scheduler alone on a large site in virtual time instead; needs no root and no Slurm")
	flag.Parse()
	binary, err := filepath.Abs(*basalt)
	switch {
	case err != nil:
	case *scheduler:
		err = timeScheduler(100_000, 1_000_000)
	case *commands:
		err = timeCommands(binary)
	case *inside:
		err = compare(binary, *runs)
	default:
		err = isolate()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// isolate runs the program again where there is no network but loopback.
func isolate() error {
	again := exec.Command("/proc/self/exe", append(os.Args[1:], "-isolated")...)
	again.Stdout, again.Stderr = os.Stdout, os.Stderr
	again.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET | syscall.CLONE_NEWUTS}
	if err := again.Run(); err != nil {
		return fmt.Errorf("%w (it needs root, and Slurm's packages)", err)
	}
	return nil
}

func compare(basaltPath string, runs int) error {
	if err := errors.Join(syscall.Sethostname([]byte("localhost")),
		exec.Command("ip", "link", "set", "lo", "up").Run(),
		// Slurm's resolver finds nothing if 127.0.0.1 is the only address.
		exec.Command("ip", "address", "add", "127.0.0.2/8", "dev", "lo").Run(),
	); err != nil {
		return err
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	defer table.Flush()
	fmt.Fprintln(table, "Figure\tSlurm\tBasalt\tTimes better")
	for _, w := range workloads() {
		ours, err := w.median(runs, func(s *site) (manager, error) { return startBasalt(s, basaltPath) })
		if err != nil {
			return fmt.Errorf("%s, Basalt: %w", w.figure, err)
		}
		if w.basaltOnly {
			fmt.Fprintf(table, "%s\t-\t%.2f\t-\n", w.figure, ours)
			continue
		}
		theirs, err := w.median(runs, startSlurm)
		if err != nil {
			return fmt.Errorf("%s, Slurm: %w", w.figure, err)
		}
		ratio := theirs / ours
		if w.moreIsBetter {
			ratio = ours / theirs
		}
		fmt.Fprintf(table, "%s\t%.2f\t%.2f\t%.1f\n", w.figure, theirs, ours, ratio)
	}
	return nil
}

func (w workload) median(runs int, start func(*site) (manager, error)) (float64, error) {
	return median(runs, func() (figure float64, err error) {
		s, err := newSite()
		if err != nil {
			return 0, err
		}
		defer func() { err = errors.Join(err, s.close()) }()
		m, err := start(s)
		if err != nil {
			return 0, err
		}
		return w.measure(m)
	})
}

func median(n int, measure func() (float64, error)) (float64, error) {
	figures := make([]float64, n)
	for i := range figures {
		var err error
		if figures[i], err = measure(); err != nil {
			return 0, err
		}
	}
	slices.Sort(figures)
	return figures[n/2], nil
}

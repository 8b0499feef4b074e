package sandbox

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"

	"basalt/internal/confdir"
	"basalt/internal/lsf/submit"
)

const (
	statusUsage = 2
	// statusStopped is what init scripts return for a service that is not running.
	statusStopped = 3
	maxSlots      = 1 << 20
)

// Main runs one of the verbs that "basalt" hands over, and returns its exit status.
func Main(verb string, args []string) int {
	status, err := run(verb, args)
	if errors.Is(err, flag.ErrHelp) {
		return 0
	}
	if err != nil && !errors.Is(err, errShown) {
		fmt.Fprintf(os.Stderr, "basalt %s: %v\n", verb, err)
	}
	if err != nil && status == 0 {
		return 1
	}
	return status
}

var errShown = errors.New("the usage has been shown")

func run(verb string, args []string) (int, error) {
	switch verb {
	case "sandbox":
		return sandboxVerb(args)
	case "up":
		return upVerb(args)
	case "env":
		return withCluster(newFlags("env [--dir DIR]", `Prints what a shell needs to use the cluster: eval "$(basalt env)".`), args, envVerb)
	case "down":
		return withCluster(newFlags("down [--dir DIR]", "Stops the daemons and keeps the state. Jobs that are running go on."), args, downVerb)
	case "status":
		return statusVerb(args)
	case "check-config":
		return checkConfigVerb(args)
	case "simulate":
		return simulateVerb(args)
	case "daemon":
		return 0, daemon(args)
	}
	return statusUsage, errors.New(`no such command: "basalt help" lists them`)
}

func newFlags(synopsis, purpose string) *flag.FlagSet {
	flags := flag.NewFlagSet("basalt", flag.ContinueOnError)
	flags.Usage = func() {
		fmt.Fprintf(os.Stderr, "Usage: basalt %s\n\n%s\n\n", synopsis, purpose)
		flags.VisitAll(func(f *flag.Flag) {
			value, usage := flag.UnquoteUsage(f)
			fmt.Fprintf(os.Stderr, "  %-17s %s\n", "--"+f.Name+" "+value, usage)
		})
	}
	return flags
}

// parse allows any number of operands if the count is negative.
func parse(flags *flag.FlagSet, args []string, operands int) error {
	if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
		return err
	} else if err != nil {
		return errShown
	}
	if operands >= 0 && flags.NArg() != operands {
		flags.Usage()
		return errShown
	}
	return nil
}

func dirFlag(flags *flag.FlagSet) *string {
	dir := new(string)
	flags.Func("dir", "the cluster's `DIR` (default: that of $LSF_ENVDIR, else ~/.local/state/basalt, or /var/lib/basalt for root)",
		func(value string) error {
			// An unset variable in a script must not select the default cluster.
			if *dir = value; value == "" {
				return errors.New("give a directory")
			}
			return nil
		})
	return dir
}

func (w *wishes) parse(flags *flag.FlagSet, args []string, operands int) error {
	flags.StringVar(&w.conf, "conf", "", "use a copy of the LSF configuration in `DIR`, with an agent for each of its hosts")
	flags.IntVar(&w.slots, "slots", 0, "give `N` job slots to each host that would have one for each CPU")
	flags.IntVar(&w.controllers, "controllers", 0, "run `N` controllers: 1, 3 or 5")
	flags.BoolVar(&w.hooks, "hooks", false, "run the programs that --conf's files name: pre- and post-exec, starters, job controls, mail, elims")
	cloud := flags.Bool("cloud", false, "not supported yet: call the clouds that the configuration names")
	var refused error
	if err := parse(flags, args, operands); err != nil {
		return err
	}
	flags.Visit(func(f *flag.Flag) {
		switch {
		case *cloud:
			refused = errors.New("--cloud is not supported yet: there is no resource connector")
		case f.Name == "conf" && w.conf == "":
			refused = errors.New("--conf is empty: give a directory")
		case f.Name == "slots" && (w.slots < 1 || w.slots > maxSlots):
			refused = fmt.Errorf("--slots %d: give a number from 1 to %d", w.slots, maxSlots)
		case f.Name == "controllers" && !slices.Contains([]int{1, 3, 5}, w.controllers):
			refused = fmt.Errorf("--controllers %d: give 1, 3 or 5, so that a majority can outlive the rest", w.controllers)
		}
	})
	return refused
}

func sandboxVerb(args []string) (int, error) {
	var w wishes
	flags := newFlags("sandbox [--conf DIR] [--slots N] [--controllers N] [-- COMMAND...]",
		"Starts a throwaway cluster and runs COMMAND, or a shell, with bsub and the rest on its PATH.\n"+
			"Then it ends every job and daemon, and exits with COMMAND's status.")
	if err := w.parse(flags, args, -1); err != nil {
		return statusUsage, err
	}
	return throwaway(w, flags.Args())
}

func upVerb(args []string) (int, error) {
	var w wishes
	flags := newFlags("up [--dir DIR] [--conf DIR] [--slots N] [--controllers N]",
		"Makes a cluster in DIR if there is none, starts whichever daemons are not running, and returns when jobs are accepted.")
	given := dirFlag(flags)
	if err := w.parse(flags, args, 0); err != nil {
		return statusUsage, err
	}
	dir, err := locate(*given)
	if err != nil {
		return 0, err
	}
	if err := (&cluster{dir: dir}).up(w); err != nil {
		return 0, err
	}
	fmt.Printf("The cluster accepts jobs. To use it: eval \"$(basalt env --dir %s)\"\n", submit.Quote(dir))
	return 0, nil
}

func withCluster(flags *flag.FlagSet, args []string, verb func(*cluster) (int, error)) (int, error) {
	given := dirFlag(flags)
	if err := parse(flags, args, 0); err != nil {
		return statusUsage, err
	}
	dir, err := locate(*given)
	if err != nil {
		return 0, err
	}
	c, err := open(dir)
	if err != nil {
		return 0, err
	}
	return verb(c)
}

func envVerb(c *cluster) (int, error) {
	for _, variable := range c.variables() {
		name, value, _ := strings.Cut(variable, "=")
		fmt.Printf("export %s=%s\n", name, submit.Quote(value))
	}
	fmt.Printf("export PATH=%s:\"$PATH\"\n", submit.Quote(c.binDir()))
	return 0, nil
}

func downVerb(c *cluster) (int, error) {
	if err := c.checkOwner(); err != nil {
		return 0, err
	}
	return 0, c.down()
}

func statusVerb(args []string) (int, error) {
	flags := newFlags("status [--dir DIR] [--json]", "Shows the daemons and their health. The exit status is 3 if none is running.")
	asJSON := flags.Bool("json", false, "print JSON")
	return withCluster(flags, args, func(c *cluster) (status int, err error) {
		if err := c.checkOwner(); err != nil {
			return 0, err
		}
		s := c.status()
		if len(s.Daemons) == 0 {
			status = statusStopped
		}
		if *asJSON {
			return status, s.writeJSON(os.Stdout)
		}
		return status, s.writeTable(os.Stdout)
	})
}

func checkConfigVerb(args []string) (int, error) {
	flags := newFlags("check-config DIR", "Loads the LSF configuration in DIR, and lists each setting as honoured, not needed or unsupported.\n"+
		"It fails only if a cluster could not start.")
	if err := parse(flags, args, 1); err != nil {
		return statusUsage, err
	}
	if !confdir.CheckConfig(os.Stdout, flags.Arg(0)) {
		return 1, nil
	}
	return 0, nil
}

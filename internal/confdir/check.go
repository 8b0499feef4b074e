package confdir

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"basalt/internal/lsf"
	"basalt/internal/lsf/config"
)

// CheckConfig lists what becomes of each setting in a directory, and reports whether a cluster could start from it.
func CheckConfig(w io.Writer, dir string) (ok bool) {
	given, err := Read(dir)
	if err != nil {
		fmt.Fprintf(w, "error: %v\n", err)
		return false
	}
	files := Complete(given, Site{Hosts: []string{"localhost"}, Admin: "root"})
	egroups := config.Egroups(files)
	cfg, report := config.Check(slices.Concat(files, emptyAnswers(egroups)), time.Now())
	settings := slices.DeleteFunc(report.Settings, func(use config.SettingUse) bool {
		i := indexOf(given, use.File)
		return i < 0 || (given[i] != files[i] && use.Line > strings.Count(given[i].Text, "\n")+1)
	})
	listSettings(w, settings)
	noteOtherFiles(w, dir, files[len(given):])
	for _, group := range egroups {
		fmt.Fprintf(w, "note: the members of group %s come from %q, which was not run\n", group.Name, group.FileName())
	}
	for _, warning := range report.Warnings {
		fmt.Fprintf(w, "warning: %s\n", warning)
	}
	for _, fault := range report.Errors {
		fmt.Fprintf(w, "error: %s\n", fault)
	}
	var counts [config.Unsupported + 1]int
	for _, use := range settings {
		counts[use.Status]++
	}
	fmt.Fprintf(w, "%s: %d honoured, %d not needed, %d unsupported; %s, %s.\n", verdict(cfg),
		counts[config.Honoured], counts[config.NotNeeded], counts[config.Unsupported],
		lsf.Counted(len(report.Warnings), "warning"), lsf.Counted(len(report.Errors), "error"))
	return cfg != nil
}

// emptyAnswers stands in for egroup, since a check runs none of a site's programs.
func emptyAnswers(groups []config.Egroup) []config.File {
	answers := make([]config.File, len(groups))
	for i, group := range groups {
		answers[i].Name = group.FileName()
	}
	return answers
}

func listSettings(w io.Writer, settings []config.SettingUse) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for i, use := range settings {
		if i == 0 || settings[i-1].File != use.File {
			fmt.Fprintln(table, use.File)
		}
		fmt.Fprintf(table, "%6d\t%s\t%s\t%s\n", use.Line, use.Name, use.Status, use.Note)
		if i == len(settings)-1 || settings[i+1].File != use.File {
			fmt.Fprintln(table)
		}
	}
	table.Flush()
}

func noteOtherFiles(w io.Writer, dir string, generated []config.File) {
	var names []string
	for _, file := range generated {
		names = append(names, file.Name)
	}
	if len(names) > 0 {
		fmt.Fprintf(w, "note: generated files stand in for %s\n", strings.Join(names, ", "))
	}
	for _, path := range slices.Concat(glob(dir, "resource_connector"), glob(dir, "conf/resource_connector")) {
		fmt.Fprintf(w, "note: %s is unsupported, and was not read\n", path)
	}
}

func verdict(cfg *config.Config) string {
	if cfg == nil {
		return "The cluster cannot start"
	}
	closed := 0
	for _, queue := range cfg.Queues {
		if queue.ClosedBecause != "" {
			closed++
		}
	}
	text := fmt.Sprintf("Cluster %s can start with %s and %s", cfg.Cluster, lsf.Counted(len(cfg.Hosts), "host"), lsf.Counted(len(cfg.Queues), "queue"))
	if closed > 0 {
		text += fmt.Sprintf(" (%d closed)", closed)
	}
	return text
}

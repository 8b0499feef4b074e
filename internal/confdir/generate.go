package confdir

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"basalt/internal/lsf/config"
	"basalt/internal/lsf/resreq"
)

// Site is where and for whom a configuration is installed.
type Site struct {
	Dir                                 string // of the configuration
	Socket                              string
	ShareDir, BinDir, ServerDir, LogDir string
	Admin                               string
	Hosts                               []string
}

const standardQueue = "normal"

// Complete adds a generated file for each one that is missing, and the site's hosts if no host is listed.
// The lines of the given files keep their numbers.
func Complete(files []config.File, site Site) []config.File {
	return complete(files, site, config.Survey(files))
}

func complete(files []config.File, site Site, outline config.Outline) []config.File {
	files = slices.Clone(files)
	clusterFile := config.ClusterFilePrefix + outline.Cluster
	for _, generated := range []config.File{
		{Name: "lsf.conf", Text: confText},
		{Name: "lsf.shared", Text: sharedText(outline)},
		{Name: clusterFile, Text: fmt.Sprintf(clusterText, site.Admin)},
		{Name: "lsb.params", Text: fmt.Sprintf(paramsText, defaultQueue(outline))},
		{Name: "lsb.queues", Text: queuesText(outline)},
		{Name: "lsb.hosts", Text: hostsText},
		{Name: "lsb.users", Text: usersText},
		{Name: "lsb.resources", Text: resourcesText},
		{Name: "lsb.serviceclasses", Text: classesText},
	} {
		if indexOf(files, generated.Name) < 0 {
			files = append(files, generated)
		}
	}
	if !outline.ListsHosts {
		files[indexOf(files, clusterFile)].Text += fmt.Sprintf(hostText, rows("%-9s !      !     1       ()\n", site.Hosts))
		if !outline.CoversEveryHost {
			files[indexOf(files, "lsb.hosts")].Text += fmt.Sprintf(slotsText, rows("%-10s !\n", site.Hosts))
		}
	}
	return files
}

func rows(layout string, names []string) string {
	var text strings.Builder
	for _, name := range names {
		fmt.Fprintf(&text, layout, name)
	}
	return text.String()
}

func defaultQueue(outline config.Outline) string {
	if len(outline.Queues) == 0 || slices.Contains(outline.Queues, standardQueue) {
		return standardQueue
	}
	return outline.Queues[0]
}

func queuesText(outline config.Outline) string {
	names := slices.Compact(slices.Sorted(slices.Values(outline.DefaultQueues)))
	if len(names) == 0 {
		names = []string{standardQueue}
	}
	var text strings.Builder
	text.WriteString("# The queues. Those of higher PRIORITY are served first.\n")
	shares := sharesText
	if outline.HasPartitions {
		shares = "" // they would override those of the partitions
	}
	for _, name := range names {
		fmt.Fprintf(&text, queueText, name, shares, max(1, time.Hour/outline.ReserveUnit))
	}
	return text.String()
}

func sharedText(outline config.Outline) string {
	var types, models, resources strings.Builder
	for _, name := range withNames(outline.Types, "X86_64", "LINUX_ARM64", "LINUXPPC64LE") {
		fmt.Fprintln(&types, name)
	}
	for _, name := range withNames(outline.Models, "DEFAULT") {
		fmt.Fprintf(&models, "%-12s 1.0        ()\n", name)
	}
	for _, resource := range outline.Resources {
		kind := [...]string{resreq.Boolean: "Boolean", resreq.Numeric: "Numeric", resreq.String: "String"}[resource.Kind]
		fmt.Fprintf(&resources, "%-13s %-8s ()        ()          (Used in lsf.cluster)\n", resource.Name, kind)
	}
	return fmt.Sprintf(sharedLayout, outline.Cluster, &types, &models, &resources)
}

// withNames adds those of the standard names that are not there in any case.
func withNames(names []string, standard ...string) []string {
	return slices.Concat(names, slices.DeleteFunc(standard, func(candidate string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, candidate) })
	}))
}

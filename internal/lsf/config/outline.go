package config

import (
	"slices"
	"strings"
	"time"

	"basalt/internal/lsf/resreq"
)

// Outline is the names that some files define and use: enough to write the missing ones so that they fit.
// A name that could not be declared is left out.
type Outline struct {
	Cluster         string
	Clusters        []string // those of lsf.shared
	ListsHosts      bool     // lsf.cluster has a host
	CoversEveryHost bool     // lsb.hosts gives slots to a host that it does not name
	Types, Models   []string // those that lsf.cluster uses
	Resources       []resreq.Resource
	Queues          []string
	DefaultQueues   []string
	HasPartitions   bool
	ReserveUnit     time.Duration // of MAX_RESERVE_TIME
}

// Survey outlines the files, whatever their faults.
func Survey(files []File) Outline {
	l := newSurveyor(files)
	l.loadShared()
	clusterFile := l.clusterFile(files)
	o := Outline{Cluster: l.Cluster}
	for _, cluster := range l.clusters {
		o.Clusters = append(o.Clusters, cluster.value)
	}
	for _, r := range l.surveyRows(clusterFile, "Host") {
		o.ListsHosts = true
		o.Types, o.Models = addName(o.Types, r.get("TYPE").value), addName(o.Models, r.get("MODEL").value)
		for _, word := range words(r.get("RESOURCES").value) {
			name, value, _ := strings.Cut(strings.TrimPrefix(word, "!"), "=")
			o.addResource(name, value)
		}
	}
	for _, r := range l.surveyRows(clusterFile, "ResourceMap") {
		instances, _ := brackets(r.get("LOCATION").value)
		for _, instance := range instances {
			o.addResource(r.get("RESOURCENAME").value, strings.TrimSuffix(instance.before, "@"))
		}
	}
	batchHosts := l.surveyRows("lsb.hosts", "Host")
	o.CoversEveryHost = len(batchHosts) == 0 ||
		slices.ContainsFunc(batchHosts, func(r row) bool { return strings.EqualFold(r.get("HOST_NAME").value, "default") })
	o.Queues = l.surveyNames("lsb.queues", "QUEUE_NAME")
	o.DefaultQueues = l.surveyNames("lsb.params", "DEFAULT_QUEUE")
	o.HasPartitions = len(l.surveyNames("lsb.hosts", "HPART_NAME")) > 0
	l.loadParams()
	o.ReserveUnit = l.reserveUnit
	return o
}

// newSurveyor returns a loader that sees the lines of all times at once.
func newSurveyor(files []File) *loader {
	l := newLoader(files)
	l.everyBranch = true
	return l
}

func (l *loader) surveyRows(file, name string) []row {
	var all []row
	for _, s := range l.sections(file) {
		if strings.EqualFold(s.name, name) {
			_, rows := l.table(s)
			all = append(all, rows...)
		}
	}
	return all
}

func (l *loader) surveyNames(file, key string) []string {
	var names []string
	for _, line := range l.scan(file) {
		if e, _ := assignment(line); e.name == key {
			names = append(names, words(e.value)...)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return !isName(name) })
}

func addName(names []string, name string) []string {
	if _, listed := findName(names, name); listed || !isName(name) {
		return names
	}
	return append(names, name)
}

// addResource infers a resource's kind from the values that it is given.
func (o *Outline) addResource(name, value string) {
	kind := resreq.String
	if _, numeric := parseNumber(value); numeric {
		kind = resreq.Numeric
	} else if value == "" {
		kind = resreq.Boolean
	}
	if i := slices.IndexFunc(o.Resources, func(r resreq.Resource) bool { return r.Name == name }); i >= 0 {
		o.Resources[i].Kind = max(o.Resources[i].Kind, kind)
	} else if isName(name) {
		o.Resources = append(o.Resources, resreq.Resource{Name: name, Kind: kind})
	}
}

package config

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"basalt/internal/lsf/resreq"
)

var (
	clusterColumns = scope{title: "lsf.shared: Cluster", settings: []setting{
		{names: "CLUSTERNAME", note: "the cluster's name"},
		{names: "SERVERS", status: Unsupported, note: "there is no MultiCluster"},
	}}
	typeColumns = scope{title: "lsf.shared: HostType", settings: []setting{
		{names: "TYPENAME", note: "the host types"},
	}}
	modelColumns = scope{title: "lsf.shared: HostModel", settings: []setting{
		{names: "MODELNAME CPUFACTOR", note: "the host models and their speeds"},
		{names: "ARCHITECTURE", note: "the processors that are detected as the model"},
	}}
	resourceColumns = scope{title: "lsf.shared: Resource", settings: []setting{
		{names: "RESOURCENAME TYPE INCREASING CONSUMABLE DESCRIPTION", note: "the site's resources"},
		{names: "INTERVAL", note: "a value says that an elim reports the resource, as often as it likes"},
		{names: "RELEASE", note: "N keeps a shared resource reserved while its job is suspended"},
	}}
)

func (l *loader) loadShared() {
	l.readFile("lsf.shared",
		l.eachRow("Cluster", &clusterColumns, l.addCluster),
		l.eachRow("HostType", &typeColumns, l.addType),
		l.eachRow("HostModel", &modelColumns, l.addModel),
		l.eachRow("Resource", &resourceColumns, l.addResource))
}

// eachRow is the reader of a table whose rows stand alone.
func (l *loader) eachRow(name string, columns *scope, read func(row)) sectionReader {
	return sectionReader{name, func(s section) {
		for _, r := range l.rows(columns, s) {
			read(r)
		}
	}}
}

func (l *loader) addCluster(r row) {
	if name := r.get("CLUSTERNAME"); l.checkName(name, "cluster") {
		l.clusters = append(l.clusters, name)
	}
}

func (l *loader) addType(r row) {
	name := r.get("TYPENAME")
	if _, defined := findName(l.Types, name.value); !defined && l.checkName(name, "type") {
		l.Types = append(l.Types, name.value)
	}
}

func (l *loader) addModel(r row) {
	name, factor := r.get("MODELNAME"), r.get("CPUFACTOR")
	model := Model{Name: name.value, CPUFactor: 1, Architectures: words(r.get("ARCHITECTURE").value)}
	if factor.value != "" {
		var valid bool
		if model.CPUFactor, valid = parseNumber(factor.value); !valid || model.CPUFactor <= 0 {
			l.unreadable(factor, "a number above 0")
		}
	}
	if _, defined := l.model(name.value); defined {
		l.warn(name.place, fmt.Sprintf("model %s is already defined, and this row is ignored", name.value))
	} else {
		l.Models = append(l.Models, model)
	}
}

func (c *Config) model(name string) (Model, bool) {
	if i := slices.IndexFunc(c.Models, func(m Model) bool { return strings.EqualFold(m.Name, name) }); i >= 0 {
		return c.Models[i], true
	}
	return Model{Name: name, CPUFactor: 1}, false
}

// CPUFactor returns the speed of a model. DEFAULT is a model whether or not lsf.shared has it.
func (c *Config) CPUFactor(model string) (float64, bool) {
	found, declared := c.model(model)
	return found.CPUFactor, declared || model == defaultModel
}

func (l *loader) addResource(r row) {
	name, interval, consumable := r.get("RESOURCENAME"), r.get("INTERVAL"), r.get("CONSUMABLE")
	resource := resreq.Resource{
		Name:        name.value,
		Kind:        l.resourceKind(r.get("TYPE")),
		Increasing:  l.flag(r.get("INCREASING")),
		Description: r.get("DESCRIPTION").value,
	}
	resource.Consumable = (l.flag(consumable) || consumable.value == "") && resource.Kind == resreq.Numeric
	if interval.value != "" {
		resource.Interval = time.Duration(l.integer(interval, 0, math.MaxInt32)) * time.Second
	}
	resource.Dynamic = resource.Interval > 0 || resource.Consumable
	resource.Releases = l.flag(r.get("RELEASE")) || r.get("RELEASE").value == ""
	if _, err := l.Catalog.Declare(resource); err != nil {
		l.warn(name.place, fmt.Sprintf("resource %s is ignored: %s", name.value, explain(err)))
	}
}

func (l *loader) resourceKind(e entry) resreq.Kind {
	switch strings.ToLower(e.value) {
	case "numeric":
		return resreq.Numeric
	case "string":
		return resreq.String
	case "boolean", "":
	default:
		l.unreadable(e, "Boolean, Numeric or String")
	}
	return resreq.Boolean
}

package config

import (
	"cmp"
	"fmt"
	"strings"
)

var (
	adminSettings = scope{title: "lsf.cluster: ClusterAdmins", settings: []setting{
		{names: "ADMINISTRATORS", note: "users and groups; the first is the primary administrator", read: readAdministrators},
	}}
	clusterSettings = scope{title: "lsf.cluster: Parameters", settings: append([]setting{
		{names: "LSF_HOST_ADDR_RANGE", note: "hosts may yet join, so a job that none can run is only warned about",
			read: func(r reading) { r.Params.DynamicHosts = true }},
		{status: NotNeeded, note: "tunes LSF's daemons", names: `PRODUCTS EXINTERVAL ELIM_POLL_INTERVAL HOST_INACTIVITY_LIMIT
			MASTER_INACTIVITY_LIMIT PROBE_TIMEOUT RETRY_LIMIT ADJUST_DURATION`},
		{status: Unsupported, note: "every submission host needs an agent", names: "FLOAT_CLIENTS FLOAT_CLIENTS_ADDR_RANGE"},
	}, elimSettings...)}
	hostColumns = scope{title: "lsf.cluster: Host", thresholds: &setting{status: NotNeeded, note: "marks a host busy for lsrun; lsb.hosts has those that bind batch jobs"}, settings: []setting{
		{names: "HOSTNAME", note: "a name, or a range such as node[01-16]"},
		{names: "MODEL TYPE", note: "from lsf.shared, or ! to detect it"},
		{names: "SERVER", note: "0 for a host that only submits"},
		{names: "RESOURCES", note: "name, !name or name=value"},
		{names: "ND REXPRI RUNWINDOW", status: NotNeeded, note: "serves lsrun, and does not bind batch jobs"},
	}}
)

func (l *loader) loadCluster(file string) {
	l.readFile(file,
		sectionReader{"ClusterAdmins", func(s section) { l.apply(&adminSettings, l.entries(s), target{}) }},
		sectionReader{"Parameters", func(s section) { l.apply(&clusterSettings, l.entries(s), target{}) }},
		l.eachRow("Host", &hostColumns, l.addHosts),
		l.eachRow("ResourceMap", &resourceMapColumns, l.mapResource),
		l.skipped("RemoteClusters", "there is no MultiCluster"))
	l.everyHost = HostChoice{Level: make([]int, len(l.Hosts))}
}

func readAdministrators(r reading) {
	r.Administrators = r.users(r.entry)
	if names := words(r.value); len(names) > 0 {
		r.PrimaryAdmin = names[0]
	}
}

// Host returns the host of that name, in any case. Either the name or the configured one may lack its domain.
func (c *Config) Host(name string) (*Host, bool) {
	if host := c.hostsByName[name]; host != nil {
		return host, true
	}
	name = strings.ToLower(name)
	short, _, qualified := strings.Cut(name, ".")
	host := cmp.Or(c.hostsByName[name], c.hostsByName[short])
	if host == nil && !qualified {
		host = c.hostsByShort[short]
	}
	return host, host != nil
}

func (l *loader) addHosts(r row) {
	name, server := r.get("HOSTNAME"), r.get("SERVER")
	names, err := expandRanges(name.value)
	if err != nil {
		l.fail(name.place, err.Error())
		return
	}
	if len(l.Hosts)+len(names) > maxHosts {
		l.fail(name.place, fmt.Sprintf("a cluster has at most %d hosts", maxHosts))
		return
	}
	spec, isServer := l.readHostSpec(r), server.value == "" || l.flag(server)
	for _, name.value = range names {
		if _, listed := l.hostsByName[strings.ToLower(name.value)]; listed {
			l.warn(name.place, fmt.Sprintf("host %s is already listed, and is ignored here", name.value))
		} else if !l.checkName(name, "host") {
			return
		} else {
			l.addHost(&Host{Index: HostIndex(len(l.Hosts)), Name: name.value, Server: isServer}, spec.clone())
		}
	}
}

func (l *loader) addHost(host *Host, spec hostSpec) {
	spec.key = strings.ToLower(host.Name)
	l.Hosts, l.hostSpecs = append(l.Hosts, host), append(l.hostSpecs, spec)
	l.hostsByName[spec.key] = host
	short, _, _ := strings.Cut(spec.key, ".")
	if _, shared := l.hostsByShort[short]; shared {
		host = nil
	}
	l.hostsByShort[short] = host
}

func (l *loader) readHostSpec(r row) hostSpec {
	spec := newHostSpec()
	// A type or model that lsf.shared lacks is still taken at its word, so that jobs can select it.
	if e := r.get("TYPE"); e.value != "" && e.value != "!" {
		var declared bool
		if spec.hostType, declared = findName(l.Types, e.value); !declared {
			l.warn(e.place, fmt.Sprintf("type %s is not in lsf.shared%s", e.value, hint(e.value, l.Types)))
			l.Types = append(l.Types, e.value)
		}
	}
	if e := r.get("MODEL"); e.value != "" && e.value != "!" {
		model, declared := l.model(e.value)
		if spec.model = model.Name; !declared {
			l.warn(e.place, fmt.Sprintf("model %s is not in lsf.shared, so its CPU factor is 1", e.value))
			l.Models = append(l.Models, model)
		}
	}
	resources := r.get("RESOURCES")
	for _, word := range words(resources.value) {
		l.reportResource(resources.place, l.attach(&spec, word))
	}
	return spec
}

package config

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"basalt/internal/lsf"
	"basalt/internal/lsf/resreq"
)

// File is the text of a configuration file. Name is its base name or, if it is included, its path as written.
type File struct {
	Name string
	Text string
}

// ClusterFilePrefix and a cluster's name together name the file that lists its hosts.
const ClusterFilePrefix = "lsf.cluster."

// DefaultCluster is the name of a cluster whose files give it none.
const DefaultCluster = "basalt"

// FileNames lists the files that Load reads, apart from lsf.cluster.NAME and included ones.
func FileNames() []string {
	return []string{
		"lsf.conf", "lsf.shared", "lsf.task", "lsb.params", "lsb.queues", "lsb.hosts", "lsb.users", "lsb.resources",
		"lsb.applications", "lsb.serviceclasses", "lsb.globalpolicies", "lsb.reasons", "lsb.modules", "basalt.facts",
	}
}

// loader is a Config in the making.
type loader struct {
	*Config
	*Report
	files       map[string]string
	includes    int
	clusters    []entry         // of lsf.shared
	userNames   map[string]bool // in any list, and not groups of lsb.users
	hostChoices map[string]listedHosts
	mapped      map[resreq.ID]bool // in ResourceMap

	defaultQueues, defaultApplication entry

	reserveUnit   time.Duration  // MBD_SLEEP_TIME
	kept          map[*Queue]row // the settings that are read once every queue is known
	classPlaces   map[*ServiceClass]place
	limitPlaces   map[string]place
	unnamedLimits int

	moment       time.Time // at which #if time() is evaluated
	everyBranch  bool      // instead, for a survey
	branchUses   []branchUse
	skippedWords map[string]bool
}

// Load reads a configuration as it is at a time, of whose location only the UTC offset counts. Any file may be absent.
// The Config is nil if the report has errors.
func Load(files []File, at time.Time) (*Config, *Report) { return load(files, at).result() }

func load(files []File, at time.Time) *loader {
	l := newLoader(files)
	l.moment = at
	// Each file refers only to names from those before it.
	l.loadShared()
	l.loadUsers()
	l.loadCluster(l.clusterFile(files))
	l.loadConf()
	l.settleReporters()
	l.loadParams()
	l.loadBatchHosts()
	l.loadQueues()
	l.loadApplications()
	l.loadPolicies()
	l.loadFacts()
	maps.Copy(l.userNames, l.skippedWords)
	l.unixGroups = slices.Sorted(maps.Keys(l.userNames))
	return l
}

func (l *loader) result() (*Config, *Report) {
	l.sort()
	if len(l.Errors) > 0 {
		return nil, l.Report
	}
	return l.Config, l.Report
}

func newLoader(files []File) *loader {
	l := &loader{
		Config: &Config{
			Catalog:      resreq.NewCatalog(),
			hostsByName:  map[string]*Host{},
			hostsByShort: map[string]*Host{},
			hostRules:    map[ruleKey]*hostRule{},
			userRules:    userRules{byName: map[string]*UserRule{}},
			partitions:   map[HostIndex]*ShareTree{},
			hostGroups:   map[string]hostGroup{},
			userGroups:   map[string]*Users{},
			queuesByName: map[string]*Queue{},
			pooled:       map[resreq.ID]bool{},
			methods:      map[resreq.ID]resreq.Per{},
			Elims:        defaultElimParams,
			facts:        map[HostIndex]Facts{},
		},
		Report:       &Report{},
		files:        map[string]string{},
		userNames:    map[string]bool{},
		hostChoices:  map[string]listedHosts{},
		skippedWords: map[string]bool{},
		limitPlaces:  map[string]place{},
		kept:         map[*Queue]row{},
		classPlaces:  map[*ServiceClass]place{},
		mapped:       map[resreq.ID]bool{},
	}
	for _, file := range files {
		l.files[file.Name] = file.Text
	}
	l.Params.LimitUnit = lsf.KB
	l.Pending = PendingLimit{Jobs: NoLimit, Slots: NoLimit}
	l.readDefaults(&confSettings)
	l.readDefaults(&paramSettings)
	l.hostEdits = parseHostEdits(l.files[hostEditsFile])
	return l
}

// text returns a file's text, or "" if it is absent or is not text.
func (l *loader) text(name string) string {
	if strings.Contains(l.files[name], "\x00") {
		l.fail(place{name, 1}, "this is not plain text: if it is UTF-16, save it as UTF-8")
		return ""
	}
	return l.files[name]
}

// clusterFile settles the cluster's name, and returns that of its lsf.cluster file.
func (l *loader) clusterFile(files []File) string {
	var names []string
	for _, file := range files {
		if name, found := strings.CutPrefix(file.Name, ClusterFilePrefix); found {
			names = append(names, name)
		}
	}
	declared := entry{}
	if i := slices.IndexFunc(l.clusters, func(e entry) bool { return slices.Contains(names, e.value) }); i >= 0 {
		declared, names = l.clusters[i], nil
	} else if len(l.clusters) > 0 {
		declared = l.clusters[0]
	}
	l.Cluster = cmp.Or(declared.value, DefaultCluster)
	if len(names) > 0 {
		l.Cluster = names[0]
		l.checkName(entry{place: place{ClusterFilePrefix + l.Cluster, 1}, value: l.Cluster}, "cluster")
	}
	for _, other := range l.clusters {
		if other.value != l.Cluster {
			l.warn(other.place, fmt.Sprintf("cluster %s is ignored: this cluster is %s, and MultiCluster is not supported", other.value, l.Cluster))
		}
	}
	return ClusterFilePrefix + l.Cluster
}

// checkName holds a name to what is safe in a path and in a list.
func (l *loader) checkName(e entry, kind string) bool {
	valid := isName(e.value)
	if !valid {
		l.fail(e.place, fmt.Sprintf("%q is not a %s name: use letters, digits, \"_\", \"-\" and \".\"", e.value, kind))
	}
	return valid
}

func isName(text string) bool {
	return text != "" && text[0] != '.' && !strings.ContainsFunc(text, func(r rune) bool {
		return !isAlphanumeric(r) && !strings.ContainsRune("_-.", r)
	})
}

func isAlphanumeric(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}

// sectionReader reads the sections of one name.
type sectionReader struct {
	name string
	read func(section)
}

// readFile hands a file's sections to their readers, in the order of the readers.
func (l *loader) readFile(file string, readers ...sectionReader) {
	sections := l.sections(file)
	var known []string
	for _, reader := range readers {
		known = append(known, reader.name)
		for _, s := range sections {
			if strings.EqualFold(s.name, reader.name) {
				reader.read(s)
			}
		}
	}
	for _, s := range sections {
		if _, found := findName(known, s.name); !found {
			l.list(s.place, "Begin "+s.name, Unsupported, "unknown section")
			l.warn(s.place, "unknown section "+s.name+hint(s.name, known))
		}
	}
}

// skipped is the reader of an unsupported section, which is only reported.
func (l *loader) skipped(name, note string) sectionReader {
	return sectionReader{name, func(s section) { l.list(s.place, "Begin "+name, Unsupported, note) }}
}

// findName returns a name as the list spells it.
func findName(names []string, name string) (string, bool) {
	if i := slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, name) }); i >= 0 {
		return names[i], true
	}
	return name, false
}

// Setting is what the cluster contributes to every job's plan. The caller adds the submission host's type and model.
func (c *Config) Setting() resreq.Setting {
	setting := resreq.Setting{
		Catalog:          c.Catalog,
		MemoryUnit:       lsf.MB,
		TmpUnit:          lsf.MB,
		ReservePerTask:   c.Params.ReservePerTask,
		Pooled:           func(r *resreq.Resource) bool { return c.pooled[r.ID] },
		Methods:          c.methods,
		UnitTypes:        c.UnitTypes,
		DefaultUnitLevel: c.DefaultUnitLevel,
	}
	if c.Params.UnitIsSet {
		setting.MemoryUnit = c.Params.LimitUnit
	}
	if c.Params.TmpFollowsUnit {
		setting.TmpUnit = setting.MemoryUnit
	}
	return setting
}

package controller

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"basalt/api"
	"basalt/internal/cluster"
	"basalt/internal/lsf"
	"basalt/internal/lsf/config"
	"basalt/internal/sched"
)

// filter is a JobFilter with its names looked up.
type filter struct {
	*api.JobFilter
	call    *call
	state   *cluster.State
	user    string // empty for all, or for a group
	group   *config.Users
	hosts   *config.HostChoice
	name    string
	indices lsf.IndexList
}

// newFilter looks up a filter's names. Its empty user is the given one, where empty again means all.
func (c *call) newFilter(state *cluster.State, given *api.JobFilter, defaultUser string) (*filter, error) {
	f := &filter{JobFilter: cmp.Or(given, new(api.JobFilter)), call: c, state: state}
	if group, found := state.Config.UserGroup(f.User); found && f.User != "all" {
		f.group = &group
	} else if f.User != "all" {
		f.user = cmp.Or(f.User, defaultUser)
	}
	if _, found := state.Config.Queue(f.Queue); f.Queue != "" && !found && state.Totals(cluster.Account{Kind: cluster.ByQueue, Name: f.Queue}) == (cluster.Totals{}) {
		return nil, sched.NoSuchQueue(f.Queue)
	}
	if _, found := state.Config.Application(f.Application); f.Application != "" && !found &&
		state.Totals(cluster.Account{Kind: cluster.ByApplication, Name: f.Application}) == (cluster.Totals{}) {
		return nil, sched.NoSuchProfile(f.Application)
	}
	if _, found := state.Config.ServiceClass(f.ServiceClass); f.ServiceClass != "" && !found &&
		state.Totals(cluster.Account{Kind: cluster.ByServiceClass, Name: f.ServiceClass}) == (cluster.Totals{}) {
		return nil, sched.NoSuchClass(state.Config, f.ServiceClass)
	}
	if f.Host != "" && f.Host != state.Config.Cluster {
		hosts, err := state.Config.ChooseHosts(strings.Fields(f.Host))
		if err != nil {
			return nil, err
		}
		f.hosts = &hosts
	}
	var err error
	if f.name, f.indices, err = lsf.CutIndexList(f.Name); err != nil {
		// The brackets belong to a command that serves as a name.
		f.name = f.Name
	}
	return f, nil
}

func (f *filter) takesJob(job *cluster.Job) bool {
	return (f.user == "" || f.user == job.User) &&
		(f.group == nil || f.group.Includes(config.Person{Name: job.User, Groups: job.UnixGroups})) &&
		(f.name == "" || f.takesName(job))
}

// jobs yields those that the filter takes and that have an element in any of the states.
func (f *filter) jobs(states []api.JobState) iter.Seq[*cluster.Job] {
	return func(yield func(*cluster.Job) bool) {
		for job := range f.state.Jobs() {
			if job.Counts.Any(states) && f.takesJob(job) && !yield(job) {
				return
			}
		}
	}
}

// ref names those of a job's elements that the filter's name does.
func (f *filter) ref(job *cluster.Job) *api.JobRef {
	return &api.JobRef{Id: job.Id, Indices: api.FromIndexList(f.indices)}
}

func (f *filter) takesName(job *cluster.Job) bool {
	if job.Spec.Name != "" {
		return matches(f.name, job.Spec.Name)
	}
	return matches(f.name, f.call.command(f.state, job))
}

// matches reports whether a name fits a pattern in which * stands for anything. Unlike path.Match, it takes the
// brackets, slashes and backslashes of job names literally.
func matches(pattern, name string) bool {
	literal, pattern, wild := strings.Cut(pattern, "*")
	name, found := strings.CutPrefix(name, literal)
	if !wild {
		return found && name == ""
	}
	for found {
		if literal, pattern, wild = strings.Cut(pattern, "*"); !wild {
			return strings.HasSuffix(name, literal)
		}
		_, name, found = strings.Cut(name, literal)
	}
	return false
}

func (f *filter) takesState(state api.JobState) bool {
	return len(f.States) == 0 || slices.Contains(f.States, state)
}

func (f *filter) takesElement(element cluster.Element) bool {
	return f.takesState(element.State) && f.takesTerms(element.Terms) &&
		api.InReservation(f.Reservation, element.Terms, element.Run) &&
		(f.hosts == nil || slices.ContainsFunc(element.Run.GetShares(), f.takesShare)) &&
		(!f.Overrun || element.Overruns(now()))
}

// takesTerms is apart from takesJob because elements of one array can differ in these.
func (f *filter) takesTerms(terms *api.Job) bool {
	is := func(wanted, value string) bool { return wanted == "" || wanted == value }
	group, exact := strings.CutSuffix(f.JobGroup, "/")
	return is(f.Queue, terms.Queue) && is(f.Project, terms.Project) && is(f.Application, terms.Application) &&
		is(f.UserGroup, terms.UserGroup) && is(f.LicenseProject, terms.Spec.LicenseProject) && is(f.ServiceClass, terms.ServiceClass) &&
		(f.Description == "" || matches(f.Description, terms.Spec.Description)) &&
		(terms.JobGroup == group || !exact && cluster.InGroup(terms.JobGroup, group))
}

func (f *filter) takesShare(share *api.Share) bool {
	host, found := f.state.Config.Host(share.Host)
	return found && f.hosts.Level[host.Index] != config.Excluded
}

// elements yields those in the spans that the filter takes.
func (f *filter) elements(job *cluster.Job, spans []cluster.Span) iter.Seq2[cluster.Span, cluster.Element] {
	return func(yield func(cluster.Span, cluster.Element) bool) {
		for _, span := range spans {
			for part, element := range f.state.Elements(job.ID(), span) {
				if f.takesElement(element) && !yield(part, element) {
					return
				}
			}
		}
	}
}

// find returns a job that a command named, and the positions named, unless there are none.
func find(state *cluster.State, ref *api.JobRef) (*cluster.Job, []cluster.Span, bool) {
	job, found := state.Job(lsf.JobID(ref.Id))
	indices, err := api.ToIndexList(ref.Indices)
	if !found || err != nil {
		return nil, nil, false
	}
	spans := job.Array.Select(indices)
	return job, spans, len(spans) > 0
}

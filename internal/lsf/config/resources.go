package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"basalt/internal/lsf/resreq"
)

// hostSpec is what lsf.cluster, or a host's LSF_LOCAL_RESOURCES, says of a host.
type hostSpec struct {
	key             string // its name in lower case
	hostType, model string // empty if left to detection
	values          map[resreq.ID]resreq.Value
	pools           map[resreq.ID]*Pool
	exclusive       []*resreq.Resource
}

func newHostSpec() hostSpec { return hostSpec{values: map[resreq.ID]resreq.Value{}} }

// clone gives a spec values of its own. It is for use before any pool is added.
func (s hostSpec) clone() hostSpec {
	s.values = maps.Clone(s.values)
	return s
}

// errUndeclared marks a dangling name, which warns, apart from an unreadable value, which is fatal.
var errUndeclared = errors.New("is not declared in lsf.shared")

func (l *loader) reportResource(at place, err error) {
	if errors.Is(err, errUndeclared) {
		l.warn(at, err.Error())
	} else if err != nil {
		l.fail(at, err.Error())
	}
}

func (c *Config) siteResource(name string) (*resreq.Resource, error) {
	if resource, found := c.Catalog.Lookup(name); found && resource.ID >= resreq.FirstSite {
		return resource, nil
	}
	return nil, fmt.Errorf("resource %s %w", name, errUndeclared)
}

// attach gives a host a resource, written as name, !name or name=value.
func (c *Config) attach(spec *hostSpec, word string) error {
	word, exclusive := strings.CutPrefix(word, "!")
	name, text, _ := strings.Cut(word, "=")
	resource, err := c.siteResource(name)
	if err != nil {
		return err
	}
	value, err := c.resourceValue(resource, text)
	if value.Defined || resource.Interval > 0 {
		spec.values[resource.ID] = value
	}
	if exclusive && !slices.Contains(spec.exclusive, resource) {
		spec.exclusive = append(spec.exclusive, resource)
	}
	return err
}

// resourceValue reads a configured value. It is undefined if none is written or an elim should supply it.
func (c *Config) resourceValue(resource *resreq.Resource, text string) (resreq.Value, error) {
	switch {
	case resource.Interval > 0:
		return resreq.Value{}, nil
	case text == "" && resource.Kind == resreq.Boolean:
		return resreq.Number(1), nil
	case text == "":
		return resreq.Value{}, nil
	case resource.Kind == resreq.String:
		return resreq.Text(unquote(text)), nil
	}
	number, valid := parseNumber(text)
	if !valid {
		return resreq.Value{}, fmt.Errorf("the value of resource %s is %q, but must be a number", resource.Name, text)
	}
	return resreq.Number(number), nil
}

// bracket is one "before[inside]" of a list of them.
type bracket struct{ before, inside string }

// brackets splits "2@[a b] 3@[node[1-4]]" or "[resource a] [type b]".
func brackets(text string) ([]bracket, error) {
	var list []bracket
	depth, start, opened := 0, 0, 0
	for i, r := range text {
		switch r {
		case '[':
			if depth++; depth == 1 {
				opened = i
			}
		case ']':
			if depth--; depth == 0 {
				list = append(list, bracket{strings.TrimSpace(text[start:opened]), strings.TrimSpace(text[opened+1 : i])})
				start = i + 1
			}
		}
	}
	if rest := strings.TrimSpace(text[start:]); rest != "" {
		return list, fmt.Errorf("%q needs a pair of brackets", rest)
	}
	return list, nil
}

var resourceMapColumns = scope{title: "lsf.cluster: ResourceMap", settings: []setting{
	{names: "RESOURCENAME LOCATION", note: "value@[hosts] is shared by those hosts; value@[default] is on each"},
}}

func (l *loader) mapResource(r row) {
	location := r.get("LOCATION")
	instances, err := brackets(location.value)
	if err != nil {
		l.fail(location.place, "LOCATION: "+err.Error())
		return
	}
	resource, err := l.siteResource(r.get("RESOURCENAME").value)
	if err != nil {
		l.reportResource(location.place, err)
		return
	}
	// "others" and "default" cover the hosts that no other instance names, wherever they are written.
	var named, remaining []bracket
	for _, instance := range instances {
		if slices.ContainsFunc(words(strings.ToLower(instance.inside)), func(w string) bool { return w == "others" || w == "default" }) {
			remaining = append(remaining, instance)
		} else {
			named = append(named, instance)
		}
	}
	taken := map[HostIndex]bool{}
	for i, instance := range slices.Concat(named, remaining) {
		hosts, perHost := l.instanceHosts(location, instance)
		free := slices.DeleteFunc(slices.Clone(hosts), func(host HostIndex) bool { return taken[host] })
		if i < len(named) && len(free) < len(hosts) {
			l.warn(location.place, fmt.Sprintf("a host is in two instances of %s, and stays in the first", resource.Name))
		}
		for _, host := range free {
			taken[host] = true
		}
		pool := Pool{Resource: resource, Value: l.instanceValue(location, resource, instance), Hosts: free}
		if resource.Interval > 0 {
			pool.Reporters = l.namedHosts(instance, free)
		}
		// A list of one host gives it an amount of its own, but [all] is shared however small the cluster is.
		l.addInstance(pool, perHost, len(free) > 1 || len(free) == len(l.Hosts))
	}
	l.mapped[resource.ID] = true
}

// instanceHosts returns an instance's hosts, and whether each has an amount of its own.
func (l *loader) instanceHosts(location entry, instance bracket) (hosts []HostIndex, perHost bool) {
	names := words(instance.inside)
	for i, name := range names {
		if isDefault := strings.EqualFold(name, "default"); isDefault || strings.EqualFold(name, "others") {
			names[i], perHost = "all", perHost || isDefault
		}
	}
	location.value = strings.Join(names, " ")
	return l.members(location).hosts, perHost
}

func (l *loader) instanceValue(location entry, resource *resreq.Resource, instance bracket) resreq.Value {
	text, marked := strings.CutSuffix(instance.before, "@")
	if !marked && text != "" {
		l.unreadable(location, "a list of value@[hosts]")
	}
	value, err := l.resourceValue(resource, strings.TrimSpace(text))
	l.reportResource(location.place, err)
	if text == "" && !value.Defined && resource.Interval == 0 && !strings.EqualFold(instance.inside, "default") {
		l.warn(location.place, fmt.Sprintf("resource %s has no value here: write value@[%s]", resource.Name, instance.inside))
	} else if text != "" && resource.Interval > 0 {
		l.warn(location.place, fmt.Sprintf("resource %s has an INTERVAL, so an elim gives its value, and %s is ignored", resource.Name, text))
	}
	return value
}

func (l *loader) addInstance(pool Pool, perHost, several bool) {
	if !pool.Value.Defined && pool.Resource.Interval == 0 {
		return
	}
	id := pool.Resource.ID
	shared := !perHost && several
	if shared {
		l.Pools, l.pooled[id] = append(l.Pools, &pool), true
	}
	for _, host := range pool.Hosts {
		spec := &l.hostSpecs[host]
		if _, own := spec.values[id]; shared {
			if spec.pools == nil {
				spec.pools = map[resreq.ID]*Pool{}
			}
			spec.pools[id] = &pool
			delete(spec.values, id)
		} else if (!own || !perHost) && spec.pools[id] == nil {
			spec.values[id] = pool.Value
		}
	}
}

// localSpec reads LSF_LOCAL_RESOURCES. What can be read counts, whatever the faults in the rest.
func (c *Config) localSpec(text string) (hostSpec, []error) {
	spec := newHostSpec()
	items, err := brackets(text)
	faults := []error{err}
	for _, item := range items {
		faults = append(faults, c.addLocal(&spec, item))
	}
	return spec, faults
}

func (c *Config) addLocal(spec *hostSpec, item bracket) error {
	fields := strings.Fields(item.inside)
	if item.before == "" && len(fields) > 1 {
		switch operand := strings.Join(fields[1:], " "); strings.ToLower(fields[0]) {
		case "resource":
			return c.attach(spec, operand)
		case "resourcemap":
			if star := strings.LastIndexByte(operand, '*'); star >= 0 {
				return c.attach(spec, strings.TrimSpace(operand[star+1:])+"="+strings.TrimSpace(operand[:star]))
			}
		case "type":
			spec.hostType, _ = findName(c.Types, operand)
			return nil
		case "model":
			model, _ := c.model(operand)
			spec.model = model.Name
			return nil
		}
	}
	return fmt.Errorf("%q must be [resource NAME], [resourcemap VALUE*NAME], [type NAME] or [model NAME]", item.before+"["+item.inside+"]")
}

// localResources checks a value of LSF_LOCAL_RESOURCES and returns it.
func (l *loader) localResources(e entry) string {
	_, faults := l.localSpec(e.value)
	for _, fault := range faults {
		l.reportResource(e.place, fault)
	}
	return e.value
}

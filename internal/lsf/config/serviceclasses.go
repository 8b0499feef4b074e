package config

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"basalt/internal/lsf"
)

// ServiceClass is a section of lsb.serviceclasses with a guarantee goal.
type ServiceClass struct {
	Name, Description string
	AutoAttach        bool
	AccessText        string // ACCESS_CONTROL as written

	access []accessRule
}

// accessRule is one clause of ACCESS_CONTROL.
type accessRule struct {
	clause
	noun   string // as in LSF's refusal
	admits func(Consumer) bool
}

// Refusal says, in LSF's words, why ACCESS_CONTROL keeps a consumer out, or is nil.
func (s *ServiceClass) Refusal(who Consumer) error {
	for _, rule := range s.access {
		if !rule.admits(who) {
			return lsf.Refuse("Guarantee SLA and "+rule.noun+" mismatch",
				fmt.Sprintf("Service class <%s> admits only %s[%s].", s.Name, rule.keyword, rule.operand))
		}
	}
	return nil
}

// ServiceClass finds a class.
func (c *Config) ServiceClass(name string) (*ServiceClass, bool) {
	i := slices.IndexFunc(c.ServiceClasses, func(s *ServiceClass) bool { return s.Name == name })
	if i < 0 {
		return nil, false
	}
	return c.ServiceClasses[i], true
}

var classSettings = scope{title: "lsb.serviceclasses", settings: []setting{
	{names: "NAME", note: "the name for bsub -sla"},
	{names: "GOALS", note: "[GUARANTEE]; a class with another goal is unsupported, and takes no jobs"},
	{names: "ACCESS_CONTROL", note: "QUEUES[] USERS[] FAIRSHARE_GROUPS[] APPS[] PROJECTS[] LIC_PROJECTS[]: a job must match each"},
	{names: "AUTO_ATTACH", note: "a job without -sla joins the first such class that admits it"},
	{names: "DESCRIPTION", note: "shown by bsla"},
	{status: Unsupported, note: "belongs to goals other than GUARANTEE",
		names: "PRIORITY CONTROL_ACTION USER_GROUP CONSUMER EGO_RES_REQ EGO_RESOURCE_GROUP MAX_HOST_IDLE_TIME"},
}}

func (l *loader) readServiceClass(s section) {
	keys := l.entries(s)
	if goals := keys.get("GOALS"); goals.value != "" && !l.isGuarantee(goals) {
		l.list(s.place, "Begin "+s.name, Unsupported, "the only goal is [GUARANTEE]")
		l.warn(goals.place, "this service class takes no jobs: the only goal that is supported is [GUARANTEE]")
		return
	}
	l.apply(&classSettings, keys, target{})
	name, access := keys.get("NAME"), keys.get("ACCESS_CONTROL")
	if _, taken := l.ServiceClass(name.value); !l.isNew(s, name, "service class", taken) || !l.requires(s, keys, "GOALS") {
		return
	}
	for _, key := range []string{"PRIORITY", "CONTROL_ACTION", "USER_GROUP"} {
		if e := keys.get(key); e.value != "" {
			l.warn(e.place, key+" is ignored: it cannot go with GOALS = [GUARANTEE]")
		}
	}
	class := &ServiceClass{
		Name: name.value, Description: keys.get("DESCRIPTION").value, AutoAttach: l.flag(keys.get("AUTO_ATTACH")),
		AccessText: access.value, access: l.accessRules(access),
	}
	l.ServiceClasses, l.classPlaces[class] = append(l.ServiceClasses, class), name.place
}

func (l *loader) isGuarantee(goals entry) bool {
	list, err := brackets(goals.value)
	guarantees := 0
	for _, goal := range list {
		switch kind, _, _ := strings.Cut(strings.ToUpper(goal.inside), " "); kind {
		case "GUARANTEE":
			guarantees++
		case "VELOCITY", "THROUGHPUT", "DEADLINE":
		default:
			list = nil
		}
	}
	if err != nil || list == nil {
		l.unreadable(goals, "[GUARANTEE]")
		return true
	}
	return guarantees == len(list)
}

func (l *loader) accessRules(e entry) []accessRule {
	list, ok := clauses(e.value)
	rules := make([]accessRule, len(list))
	for i, c := range list {
		rules[i].clause = c
		rules[i].noun, rules[i].admits = l.admission(entry{e.place, c.keyword, c.operand})
		ok = ok && rules[i].admits != nil && len(words(c.operand)) > 0
	}
	if !ok {
		l.unreadable(e, "any of QUEUES[...], USERS[...], FAIRSHARE_GROUPS[...], APPS[...], PROJECTS[...] and LIC_PROJECTS[...]")
	}
	return rules
}

func (l *loader) admission(e entry) (noun string, admits func(Consumer) bool) {
	switch e.name {
	case "USERS":
		users := l.certainUsers(e)
		return "user", func(who Consumer) bool { return users.Includes(who.Person) }
	case "QUEUES":
		queues := l.queueScope(e)
		return "queue", func(who Consumer) bool { return queues.Includes(who.Queue) }
	case "APPS":
		profiles := l.applicationScope(e)
		return "application profile", func(who Consumer) bool { return profiles.Includes(who.Application) }
	case "PROJECTS":
		projects := l.nameScope(e)
		return "project", func(who Consumer) bool { return projects.Includes(who.Project) }
	case "LIC_PROJECTS":
		projects := l.nameScope(e)
		return "license project", func(who Consumer) bool { return projects.Includes(who.LicenseProject) }
	case "FAIRSHARE_GROUPS":
		groups, c := l.definedScope(e, "group of lsb.users", func(name string) bool { return l.userGroups[name] != nil }), l.Config
		return "user fairshare group", func(who Consumer) bool { return c.chargesGroup(who, &groups) }
	}
	return "", nil
}

// certainUsers reads a list that grants something. One that may cover too many covers no one.
func (l *loader) certainUsers(e entry) Users {
	users := l.users(e)
	if users.doubt != "" {
		l.warn(e.place, fmt.Sprintf("%s covers no one: it depends on %s, whose members are not known", e.name, users.doubt))
		return Users{words: users.words}
	}
	return users
}

// chargesGroup reports whether a consumer's fair-share path goes through a group of the scope, and no excluded one.
func (c *Config) chargesGroup(who Consumer, groups *NameScope) bool {
	queue, found := c.Queue(who.Queue)
	charged := false
	for _, tree := range c.ShareTrees {
		if !found || (tree != queue.Shares && (queue.Shares != nil || !tree.Partition)) {
			continue
		}
		for _, account := range tree.AccountsOf(who) {
			if name := path.Base(account.Path); c.userGroups[name] != nil {
				if included, listed := groups.names[name]; listed && !included {
					return false
				}
				charged = charged || groups.Includes(name)
			}
		}
	}
	return charged
}

func (l *loader) checkClassesHavePools() {
	served := map[*ServiceClass]bool{}
	for _, pool := range l.GuaranteePools {
		for _, guarantee := range pool.Guarantees {
			served[guarantee.Class] = true
		}
	}
	for _, class := range l.ServiceClasses {
		if !served[class] {
			l.warn(l.classPlaces[class], fmt.Sprintf("service class %s is guaranteed nothing: no pool's DISTRIBUTION in lsb.resources names it", class.Name))
		}
	}
}

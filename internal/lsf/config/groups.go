package config

import (
	"cmp"
	"slices"
	"strings"
)

// Group is a host group or a user group, as the commands list it.
type Group struct {
	Name    string
	Words   []string // as configured, a subgroup ending in "/"
	Members []string // with subgroups expanded; for users, "all" is followed by its exceptions, as "~name"
	Shares  string   // a user group's USER_SHARES
}

// HostGroups lists the groups of lsb.hosts, as written.
func (c *Config) HostGroups() []Group {
	groups := make([]Group, len(c.hostGroupNames))
	for i, name := range c.hostGroupNames {
		groups[i] = Group{Name: name, Words: c.hostGroups[name].words}
		for _, host := range c.hostGroups[name].hosts {
			groups[i].Members = append(groups[i].Members, c.Hosts[host].Name)
		}
	}
	return groups
}

// UserGroups lists the groups of lsb.users, as written. A Unix group among the members is not expanded.
func (c *Config) UserGroups() []Group {
	groups := make([]Group, len(c.userGroupNames))
	for i, name := range c.userGroupNames {
		groups[i] = Group{Name: name, Words: c.userGroups[name].words, Members: c.userGroups[name].expand()}
		if shares := c.userGroups[name].shares; shares != nil {
			groups[i].Shares = shares.text
		}
	}
	return groups
}

func (u *Users) expand() []string {
	var members []string
	everyone := u.Includes(Person{}) // no list names a person without a name
	if everyone {
		members = []string{"all"}
	}
	seen := map[string]bool{}
	for _, name := range u.mentioned(map[*Users]bool{}) {
		person := Person{Name: name}
		if group, groupOnly := strings.CutSuffix(name, "/"); groupOnly {
			person = Person{Groups: []string{group}}
		}
		switch included := u.Includes(person); {
		case seen[name], included == everyone:
		case included:
			members = append(members, name)
		default:
			members = append(members, "~"+name)
		}
		seen[name] = true
	}
	return members
}

// mentioned returns every name that a list or its groups include or exclude.
func (u *Users) mentioned(visited map[*Users]bool) []string {
	if u == nil || visited[u] {
		return nil
	}
	visited[u] = true
	var names []string
	for _, group := range u.groups {
		names = append(names, group.mentioned(visited)...)
	}
	return slices.Concat(names, u.listed, u.except.mentioned(visited))
}

// certainty says how far a list's members are known. Each field describes the group at fault, or is empty.
type certainty struct {
	doubt   string // the list may cover too many, so it must not be used
	lacking string // the list may cover too few, which is safe until it is excluded
}

func (c *certainty) add(part certainty, excluded bool) {
	if excluded {
		part = certainty{doubt: cmp.Or(part.doubt, part.lacking)}
	}
	c.doubt, c.lacking = cmp.Or(c.doubt, part.doubt), cmp.Or(c.lacking, part.lacking)
}

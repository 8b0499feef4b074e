package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Users is a list of users and groups. The zero value includes no one.
type Users struct {
	everyone bool
	// names holds users and Unix groups, which the files do not tell apart. It is false for one written
	// "name/", which is only a group.
	names  map[string]bool
	groups []*Users // of lsb.users
	except *Users
	words  []string
	listed []string // the keys of names, as written and in order
	certainty

	name   string     // of a group of lsb.users
	shares *shareList // and its USER_SHARES, if any
}

// Includes reports whether the list covers a person.
func (u Users) Includes(p Person) bool {
	if u.except != nil && u.except.Includes(p) {
		return false
	}
	return u.everyone || u.names[p.Name] ||
		slices.ContainsFunc(p.Groups, func(group string) bool { _, listed := u.names[group]; return listed }) ||
		slices.ContainsFunc(u.groups, func(group *Users) bool { return group.Includes(p) })
}

// includesThrough is Includes for a job that counts as of one group alone, and so of those that contain it.
func (u *Users) includesThrough(p Person, group string) bool {
	if u.except != nil && u.except.Includes(p) {
		return false
	}
	_, isUnixGroup := u.names[group]
	return u.everyone || u.names[p.Name] || (isUnixGroup && slices.Contains(p.Groups, group)) ||
		slices.ContainsFunc(u.groups, func(g *Users) bool { return g.leadsTo(group) && g.Includes(p) })
}

// leadsTo reports whether the list is a group, or has it among its members at any depth.
func (u *Users) leadsTo(group string) bool {
	_, listed := u.names[group]
	return listed || u.name == group || slices.ContainsFunc(u.groups, func(g *Users) bool { return g.leadsTo(group) })
}

// Words gives the list as bqueues -l shows it, with "/" after a group. It is empty for all users.
func (u Users) Words() []string {
	if u.everyone && u.except == nil {
		return nil
	}
	return u.words
}

// UserGroup returns a group of lsb.users.
func (c *Config) UserGroup(name string) (Users, bool) {
	if group, found := c.userGroups[name]; found {
		return *group, true
	}
	return Users{}, false
}

// UnixGroups lists, in order, every name in a user list that could be a Unix group. Includes looks at no others.
func (c *Config) UnixGroups() []string { return c.unixGroups }

var userGroupColumns = scope{title: "lsb.users: UserGroup", settings: []setting{
	{names: "GROUP_NAME", note: "the group's name"},
	{names: "GROUP_MEMBER", note: "users, Unix groups, earlier groups, all and ~name; or ! to ask egroup"},
	{names: "USER_SHARES", note: "[name, shares] ...: how the group divides its fair share"},
	{names: "PRIORITY", status: Unsupported, note: "groups have no priority"},
	{names: "GROUP_ADMIN", status: Unsupported, note: "groups have no administrators"},
}}

func (l *loader) loadUsers() {
	l.readFile("lsb.users",
		l.eachRow("UserGroup", &userGroupColumns, l.addUserGroup),
		l.eachRow("User", &userColumns, l.addUserRule),
		l.skipped("UserMap", "there is no MultiCluster"))
}

func (l *loader) addUserGroup(r row) {
	name := r.get("GROUP_NAME")
	if !l.checkName(name, "group") {
		return
	}
	if _, defined := l.userGroups[name.value]; defined || strings.EqualFold(name.value, "all") {
		l.warn(name.place, fmt.Sprintf("the name %s is taken, and this group is ignored", name.value))
		return
	}
	if l.userNames[name.value] {
		l.warn(name.place, fmt.Sprintf("group %s is used before this line, where it means a user or a Unix group", name.value))
	}
	members, lacking := l.groupMembers(Egroup{"-u", name.value}, r.get("GROUP_MEMBER"))
	group := l.users(members)
	group.name, group.lacking = name.value, cmp.Or(lacking, group.lacking)
	if shares := r.get("USER_SHARES"); shares.value != "" {
		group.shares = l.shareList(shares, &group)
	}
	l.userGroupNames, l.userGroups[name.value] = append(l.userGroupNames, name.value), &group
}

func (l *loader) users(e entry) Users {
	var users Users
	for _, word := range l.listWords(e) {
		if name, excluded := strings.CutPrefix(word, "~"); excluded {
			users.except = cmp.Or(users.except, &Users{})
			users.words = append(users.words, "~"+l.addUser(users.except, name))
			users.add(users.except.certainty, true)
		} else {
			users.words = append(users.words, l.addUser(&users, name))
		}
	}
	return users
}

// addUser adds a name to a list, and returns it as it is shown.
func (l *loader) addUser(to *Users, word string) string {
	name, groupOnly := strings.CutSuffix(strings.TrimSuffix(word, "@"), "/")
	if strings.EqualFold(name, "all") {
		to.everyone = true
		return "all"
	}
	if group, found := l.userGroups[name]; found {
		to.groups = append(to.groups, group)
		to.add(group.certainty, false)
		return name + "/"
	}
	if to.names == nil {
		to.names = map[string]bool{}
	}
	to.names[name] = to.names[name] || !groupOnly
	to.listed = append(to.listed, strings.TrimSuffix(word, "@"))
	l.userNames[name] = true
	return word
}

// listWords splits a list of users or hosts, and checks its use of "~".
func (l *loader) listWords(e entry) []string {
	list := words(e.value)
	if slices.Contains(list, "~") {
		l.fail(e.place, e.name+`: "~" must be joined to the name that it excludes`)
	} else if onlyExcludes(list) {
		l.warn(e.place, e.name+` only excludes, and so covers nothing: start it with "all"`)
	}
	return list
}

func onlyExcludes(list []string) bool {
	return len(list) > 0 && !slices.ContainsFunc(list, func(word string) bool { return !strings.HasPrefix(word, "~") })
}

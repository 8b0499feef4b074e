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
	{names: "USER_SHARES PRIORITY", status: Unsupported, note: "there is no fairshare"},
	{names: "GROUP_ADMIN", status: Unsupported, note: "groups have no administrators"},
}}

var userColumns = scope{title: "lsb.users: User", settings: []setting{
	{names: "USER_NAME", note: "the user or group"},
	{names: "MAX_JOBS JL/P MAX_PEND_JOBS MAX_PEND_SLOTS", status: Unsupported, restricts: true, note: "a user's limit closes every queue"},
	{names: "PRIORITY", status: Unsupported, note: "users have no priority"},
}}

// loadUsers returns the limits that lsb.users sets, for the queues are not read yet.
func (l *loader) loadUsers() (limits []entry) {
	l.readFile("lsb.users",
		sectionReader{"UserGroup", l.readUserGroups},
		sectionReader{"User", func(s section) {
			for _, r := range l.rows(&userColumns, s) {
				limits = append(limits, userColumns.restrictions(r)...)
			}
		}},
		l.skipped("UserMap", "there is no MultiCluster"))
	return limits
}

func (l *loader) readUserGroups(s section) {
	for _, r := range l.rows(&userGroupColumns, s) {
		name, members := r.get("GROUP_NAME"), r.get("GROUP_MEMBER")
		earlier, defined := l.userGroups[name.value]
		doubt := groupDoubt(name, members)
		switch {
		case !l.checkName(name, "group"):
		case defined && earlier.doubt == "" && doubt == "", strings.EqualFold(name.value, "all"):
			l.warn(name.place, fmt.Sprintf("the name %s is taken, and this group is ignored", name.value))
		default:
			if l.userNames[name.value] && !defined {
				l.warn(name.place, fmt.Sprintf("group %s is used before this line, where it means a user or a Unix group", name.value))
			}
			group := Users{}
			if doubt == "" {
				members, lacking := l.groupMembers(Egroup{"-u", name.value}, members)
				group = l.users(members)
				group.lacking = cmp.Or(lacking, group.lacking)
			} else {
				l.warn(name.place, notSupported(name.place, doubt))
			}
			if defined {
				doubt = cmp.Or(doubt, earlier.doubt)
			} else {
				l.userGroupNames = append(l.userGroupNames, name.value)
			}
			group.doubt = cmp.Or(doubt, group.doubt)
			l.userGroups[name.value] = &group
		}
	}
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

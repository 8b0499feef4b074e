package config

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Egroup is a group whose members the site's egroup program gives. Load runs nothing: it finds the program's
// output among the files, under the group's FileName.
type Egroup struct {
	Option string // "-u" for users, "-m" for hosts
	Name   string
}

// FileName is that of the pseudo file which holds the group's members. It is also the command that prints them.
func (e Egroup) FileName() string { return "egroup " + e.Option + " " + e.Name }

// Egroups lists the groups whose GROUP_MEMBER is (!), whatever the faults of the files.
func Egroups(files []File) []Egroup {
	l := newSurveyor(files)
	var groups []Egroup
	for _, kind := range []struct{ file, section, option string }{{"lsb.users", "UserGroup", "-u"}, {"lsb.hosts", "HostGroup", "-m"}} {
		for _, r := range l.surveyRows(kind.file, kind.section) {
			group := Egroup{kind.option, r.get("GROUP_NAME").value}
			if r.get("GROUP_MEMBER").value == "!" && isName(group.Name) && !slices.Contains(groups, group) {
				groups = append(groups, group)
			}
		}
	}
	return groups
}

// AnsweredIn reports whether the files hold the group's members.
func (e Egroup) AnsweredIn(files []File) bool {
	return slices.ContainsFunc(files, func(f File) bool { return f.Name == e.FileName() })
}

// groupMembers puts egroup's output in the place of (!). If there is none, lacking describes the group.
func (l *loader) groupMembers(group Egroup, members entry) (_ entry, lacking string) {
	if members.value != "!" {
		return members, ""
	}
	output, answered := l.files[group.FileName()]
	if !answered {
		l.warn(members.place, fmt.Sprintf("group %s is empty until %q gives its members", group.Name, group.FileName()))
		lacking = fmt.Sprintf("group %s from egroup", group.Name)
	}
	names := slices.DeleteFunc(words(strings.TrimPrefix(strings.ToValidUTF8(output, "\ufffd"), "\ufeff")), func(word string) bool {
		unusable := word == "~" || strings.ContainsFunc(word, unicode.IsControl)
		if unusable {
			l.warn(members.place, fmt.Sprintf("%q printed %.40q, which is not a name", group.FileName(), word))
		}
		return unusable
	})
	members.name, members.value = group.FileName(), strings.Join(names, " ")
	return members, lacking
}

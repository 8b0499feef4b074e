package config

import (
	"fmt"
	"slices"
	"strings"

	"basalt/internal/lsf"
)

// hostEditsFile is the pseudo file of what badmin hghostadd and hghostdel changed: lines of "GROUP +HOST" and "GROUP -HOST".
const hostEditsFile = "badmin hghostadd"

type hostEdit struct {
	group, host string
	add         bool
}

func parseHostEdits(text string) []hostEdit {
	var edits []hostEdit
	for line := range strings.Lines(text) {
		if fields := strings.Fields(line); len(fields) == 2 {
			edits = append(edits, hostEdit{fields[0], fields[1][1:], fields[1][0] == '+'})
		}
	}
	return edits
}

// edited applies badmin's edits to a group. That of a host that has left the cluster waits for its return.
func (c *Config) edited(name string, group hostGroup) hostGroup {
	group.configured = group.hosts
	var added, removed []HostIndex
	for _, edit := range c.hostEdits {
		if edit.group != name {
			continue
		}
		switch host, found := c.Host(edit.host); {
		case !found || group.configures(host) == edit.add:
		case edit.add:
			added, group.words = append(added, host.Index), append(group.words, host.Name)
		default:
			removed, group.words = append(removed, host.Index), append(group.words, "~"+host.Name)
		}
	}
	if added != nil || removed != nil {
		group.hosts = subtract(slices.Concat(group.hosts, added), removed)
	}
	return group
}

func (g hostGroup) configures(host *Host) bool {
	_, found := slices.BinarySearch(g.configured, host.Index)
	return found
}

// EditHostGroup returns the files that c was loaded from, amended so that a group has or lacks the hosts.
// Only differences from lsb.hosts are kept, so the opposite edit leaves no trace.
func (c *Config) EditHostGroup(files []File, name string, hosts []string, add bool) ([]File, error) {
	group, found := c.hostGroups[name]
	if !found || !slices.Contains(c.hostGroupNames, name) {
		return nil, lsf.Refuse(name+": Bad host group name", `"bmgroup" lists the host groups.`)
	}
	var fresh []hostEdit
	named := map[*Host]bool{}
	for _, hostName := range hosts {
		host, found := c.Host(hostName)
		if !found {
			return nil, lsf.Refuse(hostName+": Bad host name", "It is not a host of lsf.cluster.")
		}
		if !named[host] && group.configures(host) != add {
			fresh = append(fresh, hostEdit{name, host.Name, add})
		}
		named[host] = true
	}
	kept := slices.DeleteFunc(slices.Clone(c.hostEdits), func(edit hostEdit) bool {
		host, _ := c.Host(edit.host)
		return edit.group == name && named[host]
	})
	return withHostEdits(files, append(kept, fresh...)), nil
}

// KeepHostEdits returns files that were read afresh, with the edits that badmin has made to c.
func (c *Config) KeepHostEdits(files []File) []File { return withHostEdits(files, c.hostEdits) }

func withHostEdits(files []File, edits []hostEdit) []File {
	files = slices.DeleteFunc(slices.Clone(files), func(f File) bool { return f.Name == hostEditsFile })
	if len(edits) == 0 {
		return files
	}
	var text strings.Builder
	for _, edit := range edits {
		sign := '-'
		if edit.add {
			sign = '+'
		}
		fmt.Fprintf(&text, "%s %c%s\n", edit.group, sign, edit.host)
	}
	return append(files, File{hostEditsFile, text.String()})
}

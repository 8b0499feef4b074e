package config

import (
	"fmt"
	"strconv"
	"strings"
)

// maxHosts bounds a cluster, and so what a range may expand to.
const maxHosts = 200_000

// expandRanges spells out a name such as rack[1-2]n[01-16,20]. A leading zero fixes the width.
func expandRanges(pattern string) ([]string, error) {
	names := []string{""}
	for rest := pattern; rest != ""; {
		literal, inside, ranged := strings.Cut(rest, "[")
		endings := []string{literal}
		rest = ""
		if ranged {
			var closed, valid bool
			inside, rest, closed = strings.Cut(inside, "]")
			if endings, valid = expandNumbers(literal, inside, maxHosts/len(names)); !closed || !valid {
				return nil, fmt.Errorf("%q is not a range of at most %d hosts, such as node[1-4,7]", pattern, maxHosts)
			}
		}
		longer := make([]string, 0, len(names)*len(endings))
		for _, name := range names {
			for _, ending := range endings {
				longer = append(longer, name+ending)
			}
		}
		names = longer
	}
	return names, nil
}

func expandNumbers(prefix, list string, limit int) ([]string, bool) {
	var names []string
	for item := range strings.SplitSeq(strings.ReplaceAll(list, ":", "-"), ",") {
		firstText, lastText, ranged := strings.Cut(strings.ReplaceAll(item, " ", ""), "-")
		if !ranged {
			lastText = firstText
		}
		first, firstErr := strconv.ParseUint(firstText, 10, 31)
		last, lastErr := strconv.ParseUint(lastText, 10, 31)
		if firstErr != nil || lastErr != nil || last < first || int(last-first) >= limit-len(names) {
			return nil, false
		}
		for n := first; n <= last; n++ {
			names = append(names, fmt.Sprintf("%s%0*d", prefix, len(firstText), n))
		}
	}
	return names, true
}

// matchesWildcard reports whether a name fits a pattern in which "*" stands for any text.
func matchesWildcard(pattern, name string) bool {
	prefix, pattern, wild := strings.Cut(pattern, "*")
	name, fits := strings.CutPrefix(name, prefix)
	if !wild || !fits {
		return fits && name == ""
	}
	for {
		part, rest, more := strings.Cut(pattern, "*")
		if !more {
			return strings.HasSuffix(name, part)
		}
		if _, name, fits = strings.Cut(name, part); !fits {
			return false
		}
		pattern = rest
	}
}

// matchHosts returns the hosts of a name, a range or a wildcard. Members of a range that do not exist are left out.
func (c *Config) matchHosts(pattern string) []HostIndex {
	var hosts []HostIndex
	names, _ := expandRanges(strings.ToLower(pattern))
	wild := strings.Contains(pattern, "*")
	if wild && len(names) > maxWildcards {
		return nil
	}
	for _, name := range names {
		if host, found := c.Host(name); found && !wild {
			hosts = append(hosts, host.Index)
		}
		for i := 0; wild && i < len(c.hostSpecs); i++ {
			if matchesWildcard(name, c.hostSpecs[i].key) {
				hosts = append(hosts, HostIndex(i))
			}
		}
	}
	return hosts
}

// maxWildcards bounds a range with a wildcard in it, each member of which is tried against every host.
const maxWildcards = 256

package submit

import (
	"fmt"
	"math"
	"strings"

	"basalt/internal/lsf"
)

// HostTasks is one host of a -hostfile.
type HostTasks struct {
	Host  string
	Tasks uint32
}

// ParseHostFile reads lines of a host and its number of tasks, which is 1 if left out. A host's lines add up.
// The name is for messages.
func ParseHostFile(name, text string) ([]HostTasks, error) {
	const badFile = "Bad host file"
	text, err := CleanScript(name, text)
	if err != nil {
		return nil, lsf.Refuse(badFile, name+" is not UTF-8 or ASCII text with Unix or Windows line endings.")
	}
	var hosts []HostTasks
	var total uint64
	places := make(map[string]int)
	for source := (lines{rest: text, place: Place{Script: name}}); source.rest != ""; {
		entry, err := parseHostLine(source.next())
		if total += uint64(entry.Tasks); total > math.MaxInt32 {
			err = fmt.Errorf("the tasks add up to more than %d", math.MaxInt32)
		}
		switch place, repeated := places[entry.Host]; {
		case err != nil:
			return nil, lsf.Refuse(badFile, source.place.explain(err.Error()))
		case repeated:
			hosts[place].Tasks += entry.Tasks
		case entry.Host != "":
			places[entry.Host], hosts = len(hosts), append(hosts, entry)
		}
	}
	if hosts == nil {
		return nil, lsf.Refuse(badFile, name+" names no host.")
	}
	return hosts, nil
}

func parseHostLine(line string) (HostTasks, error) {
	line, _, _ = strings.Cut(line, "#")
	switch words := strings.FieldsFunc(line, isBlank); len(words) {
	case 0:
		return HostTasks{}, nil
	case 1:
		return HostTasks{words[0], 1}, nil
	case 2:
		tasks, err := parseCount(words[1])
		return HostTasks{words[0], tasks}, err
	}
	return HostTasks{}, fmt.Errorf("%q is not a host and a number of tasks", line)
}

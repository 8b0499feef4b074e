package cli

import (
	"math"
	"slices"
	"strconv"

	"basalt/api"
	"basalt/internal/cli/layout"
	"basalt/internal/cli/option"
	"basalt/internal/lsf"
)

// hostChoice is the command line that bhosts, lshosts and lsload share.
type hostChoice struct {
	columnChoice
	requirement         string
	wide, shared, slots bool
}

const hostOperands = "[host | host_group]... | -s [resource]..."

func (h *hostChoice) options() []option.Option {
	return append([]option.Option{
		option.Switch("w", &h.wide, "Cut nothing short"),
		option.Text("R", "res_req", &h.requirement, "Hosts that meet this resource requirement, in its order"),
		option.Switch("s", &h.shared, "List the resources that hosts share, instead of hosts"),
	}, h.columnOptions()...)
}

func (h *hostChoice) hosts(names []string) ([]*api.HostRecord, error) {
	query := &api.HostQuery{Names: names, Requirement: h.requirement, Slots: h.slots}
	answer, err := ask(&api.Request{Verb: &api.Request_Hosts{Hosts: query}})
	if err != nil {
		return nil, err
	}
	if len(answer.Hosts) == 0 {
		return nil, lsf.Refuse("No matching host found")
	}
	return answer.Hosts, nil
}

// servers leaves out the hosts that only submit jobs.
func (h *hostChoice) servers(names []string) ([]*api.HostRecord, error) {
	hosts, err := h.hosts(names)
	if err != nil {
		return nil, err
	}
	first := hosts[0].Name
	if hosts = slices.DeleteFunc(hosts, func(host *api.HostRecord) bool { return !host.Server }); len(hosts) == 0 {
		return nil, lsf.Refuse(first + ": Host is not used by the batch system")
	}
	return hosts, nil
}

// freeMemory shows megabytes in the five characters that a load index has.
func freeMemory(megabytes float64) string {
	number, unit := layout.Scale(fromMegabytes(megabytes))
	if len(number) > 4 {
		number = number[:len(number)-len(".0")]
	}
	return number + unit
}

// freeDisk keeps to megabytes for as long as they fit, and then to whole units.
func freeDisk(megabytes float64) string {
	if megabytes < 10000 {
		return whole(megabytes) + "M"
	}
	if gigabytes := megabytes / 1024; gigabytes < 10000 {
		return whole(gigabytes) + "G"
	}
	return whole(megabytes/1024/1024) + "T"
}

func whole(value float64) string { return strconv.FormatFloat(math.Floor(max(value, 0)), 'f', 0, 64) }

func tenths(value float64) string { return strconv.FormatFloat(value, 'f', 1, 64) }

func percent(fraction float64) string { return whole(math.Round(100*fraction)) + "%" }

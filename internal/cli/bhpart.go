package cli

import (
	"cmp"
	"fmt"
	"strings"

	"basalt/api"
	"basalt/internal/cli/option"
	"basalt/internal/lsf"
)

type bhpart struct{ recursive bool }

func (b *bhpart) syntax() *option.Syntax {
	return &option.Syntax{
		Command:  "bhpart",
		Operands: "[host_partition]...",
		About:    "Shows the fair shares of host partitions. The account with the highest priority is served first.",
		Options:  []option.Option{option.Switch("r", &b.recursive, "Also the shares inside each user group")},
		Examples: []string{"bhpart -r"},
	}
}

func (b *bhpart) run(c *console, names []string) error {
	answer, err := askAbout(api.SiteRequest_PARTITIONS, names...)
	if err != nil {
		return err
	}
	if len(answer.Partitions) == 0 {
		return lsf.Refuse("No host partition defined in the system", `HostPartition sections of lsb.hosts define them. "bqueues -r" shows the shares of queues.`)
	}
	for i, partition := range answer.Partitions {
		if i > 0 {
			c.Line()
		}
		c.printIfSet("HOST_PARTITION_NAME", partition.Name)
		c.printIfSet("HOSTS", cmp.Or(strings.Join(partition.Hosts, " "), "all"))
		c.printAccounts(partition.Name+"/", partition.Accounts, b.recursive)
	}
	return nil
}

// printAccounts writes one level of fair-share accounts, and perhaps those below it.
func (c *console) printAccounts(path string, accounts []*api.AccountRecord, recursive bool) {
	if len(accounts) == 0 {
		return
	}
	c.Section("SHARE_INFO_FOR: " + path)
	c.Line(" USER/GROUP   SHARES  PRIORITY  STARTED  RESERVED  CPU_TIME  RUN_TIME   ADJUST  GPU_RUN_TIME")
	for _, a := range accounts {
		c.Line(fmt.Sprintf("%-11s %5d %11.3f %6d %8d %11.1f %8.0f       0.000             0",
			a.Name, a.Shares, a.Priority, a.StartedSlots, a.ReservedSlots, a.CpuSeconds, a.RunSeconds))
	}
	for i := 0; recursive && i < len(accounts); i++ {
		c.printAccounts(path+accounts[i].Name+"/", accounts[i].Members, recursive)
	}
}

package cli

import (
	"fmt"

	"basalt/internal/cli/option"
	"basalt/internal/lsf"
)

type lsclusters struct{ wide bool }

func (l *lsclusters) syntax() *option.Syntax {
	return &option.Syntax{
		Command:  "lsclusters",
		Operands: "[cluster]",
		About:    "Shows the cluster's name, management host and primary administrator, and counts its hosts.",
		Options:  []option.Option{option.Switch("w", &l.wide, "Cut nothing short")},
		Refused:  "l",
	}
}

func (l *lsclusters) run(c *console, names []string) error {
	cluster, err := askCluster()
	if err != nil {
		return err
	}
	for _, name := range names {
		if name != cluster.Name {
			return lsf.Refuse(name+": Invalid cluster name", "The only cluster is "+cluster.Name+".")
		}
	}
	// The cluster's name is never cut, because programs build paths from it.
	row := "%-14s %-8s %-18.18s %12s %8s %8s"
	if l.wide {
		row = "%-14s %-8s %-25s %12s %8s %8s"
	}
	c.Line(fmt.Sprintf(row, "CLUSTER_NAME", "STATUS", "MASTER_HOST", "ADMIN", "HOSTS", "SERVERS"))
	c.Line(fmt.Sprintf(row, cluster.Name, "ok", cluster.Master, cluster.Administrator,
		tally(uint64(cluster.Hosts)), tally(uint64(cluster.Servers))))
	return nil
}

package cli

import (
	"basalt/api"
	"basalt/internal/cli/option"
	"basalt/internal/cli/version"
)

type lsid struct{}

func (*lsid) syntax() *option.Syntax {
	return &option.Syntax{Command: "lsid", About: "Shows the version, the cluster's name and its management host."}
}

func (l *lsid) run(c *console, _ []string) error {
	cluster, err := askCluster()
	if err == nil {
		l.print(c, cluster)
	}
	return err
}

func (*lsid) print(c *console, cluster *api.ClusterRecord) {
	c.Line(version.Line())
	c.Line("Basalt is an independent project. It is not made or endorsed by IBM.")
	c.Line()
	c.Line("My cluster name is ", cluster.GetName())
	c.Line("My master name is ", cluster.GetMaster())
}

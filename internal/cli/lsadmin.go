package cli

import (
	"strings"

	"basalt/internal/cli/option"
)

type lsadmin struct{}

func (*lsadmin) syntax() *option.Syntax {
	return &option.Syntax{
		Command:  "lsadmin",
		Operands: "ckconfig | reconfig | showconf lim [host | all]...",
		About: "ckconfig and reconfig are the same as badmin's: both commands read all of the configuration files.\n" +
			"showconf shows any user the settings of lsf.conf.",
		Options: adminOptions(),
		RefusedSubcommands: "limdebug limlock limrestart limshutdown limstartup limtime limunlock resdebug reslogoff reslogon " +
			"resrestart resshutdown resstartup restime",
		Examples: []string{"lsadmin showconf lim | grep LSF_UNIT_FOR_LIMITS"},
	}
}

func (l *lsadmin) run(c *console, operands []string) error {
	if hosts, found := afterWords(operands, "showconf", "lim"); found {
		return c.showHostSettings("LIM", hosts)
	}
	switch strings.Join(operands, " ") {
	case "ckconfig":
		return c.checkConfiguration()
	case "reconfig":
		return c.reconfigure("Reconfiguration initiated")
	}
	return badSubcommand(l.syntax(), operands)
}

package cli

import (
	"strings"

	"basalt/internal/cli/option"
)

type lsadmin struct{}

func (*lsadmin) syntax() *option.Syntax {
	return &option.Syntax{
		Command:  "lsadmin",
		Operands: "ckconfig | reconfig",
		About:    "The same as badmin's ckconfig and reconfig: both commands read all of the configuration files.",
		Options:  adminOptions(),
		RefusedSubcommands: "limdebug limlock limrestart limshutdown limstartup limtime limunlock resdebug reslogoff reslogon " +
			"resrestart resshutdown resstartup restime showconf",
	}
}

func (l *lsadmin) run(c *console, operands []string) error {
	switch strings.Join(operands, " ") {
	case "ckconfig":
		return c.checkConfiguration()
	case "reconfig":
		return c.reconfigure("Reconfiguration initiated")
	}
	return badSubcommand(l.syntax(), operands)
}

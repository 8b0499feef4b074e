package cli

import (
	"strings"

	"basalt/internal/cli/option"
)

type badmin struct{}

func (*badmin) syntax() *option.Syntax {
	return &option.Syntax{
		Command:  "badmin",
		Operands: "ckconfig | reconfig | mbdrestart",
		About: "ckconfig checks the configuration files. reconfig and mbdrestart check them and apply every change,\n" +
			"leaving running jobs alone. After an error, the old configuration stays.",
		Options: adminOptions(),
		Refused: "C p s",
		RefusedSubcommands: "diagnose gpdckconfig gpddebug gpdrestart gpdtime hclose hghostadd hghostdel hhist hist hopen " +
			"hpower hrestart hshutdown hstartup lsfproxyd mbddebug mbdhist mbdtime perflog perfmon qact qclose qhist " +
			"qinact qopen rc sbddebug sbdtime schddebug schdtime security showconf showstatus",
	}
}

func (b *badmin) run(c *console, operands []string) error {
	switch strings.Join(operands, " ") {
	case "ckconfig":
		return c.checkConfiguration()
	case "reconfig":
		return c.reconfigure("Reconfiguration initiated")
	case "mbdrestart":
		return c.reconfigure("mbatchd restart initiated")
	}
	return badSubcommand(b.syntax(), operands)
}

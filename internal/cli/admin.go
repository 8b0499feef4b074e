package cli

import (
	"fmt"
	"slices"
	"strings"

	"basalt/api"
	"basalt/internal/cli/option"
)

// adminOptions are what -v and -f ask for, which badmin and lsadmin do in any case.
func adminOptions() []option.Option {
	return []option.Option{
		option.Switch("v", new(bool), "Show every error and warning, which is always done"),
		option.Switch("f", new(bool), "Ask no questions, of which there are never any"),
	}
}

func badSubcommand(syntax *option.Syntax, operands []string) error {
	if len(operands) == 0 {
		return syntax.Misuse("a subcommand must be specified")
	}
	return syntax.Misuse(fmt.Sprintf("invalid command %q", strings.Join(operands, " ")))
}

// afterWords returns the operands that follow a subcommand, if they start with it.
func afterWords(operands []string, words ...string) (rest []string, found bool) {
	if len(operands) < len(words) || !slices.Equal(operands[:len(words)], words) {
		return nil, false
	}
	return operands[len(words):], true
}

func (c *console) showHostSettings(daemon string, hosts []string) error {
	answer, err := askAbout(api.SiteRequest_HOST_SETTINGS, hosts...)
	for i, host := range answer.GetHosts() {
		if i > 0 {
			c.Line()
		}
		c.printSettings(daemon+" configuration for host <"+host+">", answer.Settings)
	}
	return err
}

func (c *console) checkConfiguration() error {
	return c.loadConfiguration(&api.Reconfigure{CheckOnly: true})
}

func (c *console) reconfigure(announcement string) error {
	err := c.loadConfiguration(&api.Reconfigure{})
	if err == nil {
		c.Section(announcement)
	}
	return err
}

func (c *console) loadConfiguration(request *api.Reconfigure) error {
	answer, err := ask(&api.Request{Verb: &api.Request_Reconfigure{Reconfigure: request}})
	if err != nil {
		return err
	}
	return c.reportConfiguration(answer.Reconfigured)
}

func (c *console) reportConfiguration(result *api.Reconfigured) error {
	c.Section("Checking configuration files ...")
	c.Line()
	for _, warning := range result.GetWarnings() {
		c.complain("Warning: " + warning)
	}
	for _, fault := range result.GetErrors() {
		c.complain("Error: " + fault)
	}
	switch {
	case len(result.GetErrors()) > 0:
		c.complain("There are fatal errors. The cluster keeps the configuration that it has.")
		return failed
	case len(result.GetWarnings()) > 0:
		c.Line("No fatal errors found.")
	default:
		c.Line("No errors found.")
	}
	return nil
}

package cli

import (
	"fmt"
	"os"
	"path/filepath"

	"basalt/internal/cli/bsub"
	"basalt/internal/cli/manual"
	"basalt/internal/lsf"
)

// manuals describes every LSF command.
func manuals() []manual.Command {
	list := []manual.Command{
		{Name: "bsub", Purpose: "Submit a job", Syntax: bsub.SubmitSyntax()},
		{Name: "bmod", Purpose: "Change a job's options", Syntax: bsub.ModifySyntax()},
	}
	for _, entry := range commands() {
		list = append(list, manual.Command{Name: entry.name, Purpose: entry.purpose, Syntax: entry.create().syntax()})
	}
	return list
}

func asksForHelp(args []string) bool {
	return len(args) == 1 && (args[0] == "-h" || args[0] == "--help")
}

// man is "basalt man".
func (c *console) man(args []string) error {
	usage := []string{
		"Usage: basalt man COMMAND     Print its page; to read it:  basalt man bsub | man -l -",
		"       basalt man --dir DIR   Write every page into DIR, such as /usr/local/share/man/man1",
	}
	switch {
	case asksForHelp(args):
		c.complain(usage...)
		return nil
	case len(args) == 2 && args[0] == "--dir":
		return writeManPages(args[1])
	case len(args) != 1 || args[0] == "--dir":
		return lsf.Refuse("basalt man: name a command, or a directory", usage...)
	}
	for _, command := range manuals() {
		if command.Name == args[0] {
			_, err := c.Out.WriteString(command.Man())
			return err
		}
	}
	return lsf.Refuse(fmt.Sprintf("basalt man: there is no page for %q", args[0]), `"basalt commands" lists those that have one.`)
}

func writeManPages(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return fmt.Errorf("basalt man: %w", err)
	}
	for _, command := range manuals() {
		if err := os.WriteFile(filepath.Join(dir, command.Name+".1"), []byte(command.Man()), 0o644); err != nil {
			return fmt.Errorf("basalt man: %w", err)
		}
	}
	return nil
}

// completion is "basalt completion".
func (c *console) completion(args []string) (err error) {
	usage := []string{
		"Usage: basalt completion bash|zsh",
		"Prints a script that completes options, queues, hosts and job IDs.",
		"To use it, put this in ~/.bashrc:  source <(basalt completion bash)",
	}
	switch {
	case asksForHelp(args):
		c.complain(usage...)
	case len(args) == 1 && args[0] == "bash":
		_, err = c.Out.WriteString(manual.Bash(manuals()))
	case len(args) == 1 && args[0] == "zsh":
		_, err = c.Out.WriteString(manual.Zsh(manuals()))
	default:
		err = lsf.Refuse("basalt completion: name bash or zsh", usage...)
	}
	return err
}

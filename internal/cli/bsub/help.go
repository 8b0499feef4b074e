package bsub

import (
	"fmt"
	"strings"

	"basalt/internal/cli/option"
	"basalt/internal/lsf/submit"
)

// SubmitSyntax describes bsub for manuals. Its arguments are read by package submit.
func SubmitSyntax() *option.Syntax {
	return describe(submit.Options(), (*submit.Option).Honoured, &option.Syntax{
		Command:  "bsub",
		Operands: "[command [argument...] | script | < script]",
		About: `Submits a job and prints its ID. A script may give options on lines that start
with #BSUB, and those on the command line win. A lone number of time is minutes.
A size is best written with its unit, as in 4GB. "basalt check" takes the same
arguments, submits nothing, and says whether the job could ever run.`,
		Examples: []string{
			`bsub -n 4 -W 1:30 -R "rusage[mem=2GB]" -o fit.%J.out ./fit`,
			`bsub -J "align[1-100]%10" 'align part.$LSB_JOBINDEX'`,
			`bsub -w "done(align)" < merge.sh`,
			`bsub -Is bash`,
		},
	})
}

// ModifySyntax describes bmod likewise.
func ModifySyntax() *option.Syntax {
	return describe(submit.ChangeOptions(), (*submit.Option).Changeable, &option.Syntax{
		Command:  "bmod",
		Operands: `jobId | "jobId[index_list]"`,
		About: `Changes a job, some elements of an array, or a whole array. An option replaces
what bsub was given. With "n" after its name and no value, as in -Wn, it goes
back to the default. -J takes a new name, or an array's new limit as "%5".
A job that has started takes only some changes, which a refusal lists.`,
		Examples: []string{`bmod -W 4:00 -M 8GB 12`, `bmod -wn 12`, `bmod -n 2 "12[5-9]"`, `bmod -J "%20" 12`, `bmod -Z "./fit --fast" 12`},
	})
}

func describe(table []submit.Option, honoured func(*submit.Option) bool, syntax *option.Syntax) *option.Syntax {
	var refused []string
	for _, row := range table {
		switch {
		case !honoured(&row):
			refused = append(refused, row.Name)
		case row.Name == "h" || row.Name == "help" || row.Name == "V": // every command has these
		case row.Value == "":
			syntax.Options = append(syntax.Options, option.Switch(row.Name, new(bool), row.Summary))
		default:
			syntax.Options = append(syntax.Options, option.Text(row.Name, row.Value, new(string), row.Summary))
		}
	}
	syntax.Refused = strings.Join(refused, " ")
	return syntax
}

func submitHelp() string { return help(SubmitSyntax(), submit.Options(), (*submit.Option).Honoured) }
func modifyHelp() string {
	return help(ModifySyntax(), submit.ChangeOptions(), (*submit.Option).Changeable)
}

// help is the text of -h. These commands have too many options for one list, so it is in parts.
func help(syntax *option.Syntax, table []submit.Option, honoured func(*submit.Option) bool) string {
	const column = 24
	var text strings.Builder
	fmt.Fprintf(&text, "Usage: %s [option...] %s\n\n%s\n", syntax.Command, syntax.Operands, syntax.About)
	heading := "What it runs"
	for _, row := range table {
		if row.Heading != "" {
			heading = row.Heading
		}
		if !honoured(&row) {
			continue
		}
		if heading != "" {
			fmt.Fprintf(&text, "\n%s:\n", heading)
			heading = ""
		}
		usage := row.Usage()
		if len(usage) > column {
			fmt.Fprintf(&text, "  %s\n", usage)
			usage = ""
		}
		fmt.Fprintf(&text, "  %-*s %s\n", column, usage, row.Summary)
	}
	fmt.Fprintf(&text, "\nExamples:\n  %s\n", strings.Join(syntax.Examples, "\n  "))
	fmt.Fprintf(&text, "\nRefused by name: -%s\n", strings.ReplaceAll(syntax.Refused, " ", " -"))
	return text.String()
}

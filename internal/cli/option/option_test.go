package option

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

type chosen struct {
	all, pending, json bool
	name, format       string
}

func (c *chosen) syntax() *Syntax {
	return &Syntax{
		Command: "demo", Operands: "[job]...", Refused: "app Jd x", RefusedSubcommands: "hclose",
		Options: []Option{
			Switch("a", &c.all, ""), Switch("p", &c.pending, ""), Switch("json", &c.json, ""),
			Text("J", "name", &c.name, ""), Text("o", "format", &c.format, ""),
		},
	}
}

func TestParse(t *testing.T) {
	for _, test := range []struct {
		args, operands []string
		want           chosen
	}{
		{args: []string{"-aJ", "*x*"}, want: chosen{all: true, name: "*x*"}},
		{args: []string{"-Jdata"}, want: chosen{name: "data"}},
		{args: []string{"-J", "-a"}, want: chosen{name: "-a"}},
		{args: []string{"-o exit_code stat", "7"}, want: chosen{format: "exit_code stat"}, operands: []string{"7"}},
		{args: []string{"7", "-json", "", "-pa", "8"}, want: chosen{all: true, pending: true, json: true}, operands: []string{"7", "8"}},
		{args: []string{"--", "-a"}, operands: []string{"-a"}},
	} {
		var got chosen
		operands, err := got.syntax().Parse(test.args)
		if err != nil || got != test.want || !slices.Equal(operands, test.operands) {
			t.Errorf("%q: got %+v, %q, %v", test.args, got, operands, err)
		}
	}
}

func TestNothingIsSkipped(t *testing.T) {
	for line, want := range map[string]string{
		"-app,x":      "demo: option -app is not supported by Basalt",
		"-ax":         "demo: option -x is not supported by Basalt",
		"-Jd,text":    "demo: option -Jd is not supported by Basalt",
		"hclose,-C,x": "demo: subcommand hclose is not supported by Basalt",
		"-jsn":        "demo: illegal option -- jsn",
		"-a,-J":       "demo: option requires an argument -- J",
		"-J,,0":       "demo: option requires an argument -- J",
	} {
		if _, err := new(chosen).syntax().Parse(strings.Split(line, ",")); err == nil || err.Error() != want {
			t.Errorf("%s: got %v, want %s", line, err, want)
		}
	}
}

func TestHelpAndVersion(t *testing.T) {
	for arg, want := range map[string]error{"-h": ErrHelp, "--help": ErrHelp, "-V": ErrVersion} {
		if _, err := new(chosen).syntax().Parse([]string{arg}); !errors.Is(err, want) {
			t.Errorf("%s: got %v", arg, err)
		}
	}
}

package config

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the generated part of docs/configuration.md")

var scopes = []*scope{
	&confSettings, &clusterColumns, &typeColumns, &modelColumns, &resourceColumns,
	&adminSettings, &clusterSettings, &hostColumns, &resourceMapColumns, &paramSettings, &queueSettings,
	&batchHostColumns, &hostGroupColumns, &userGroupColumns, &userColumns, &factColumns,
}

func TestNoSettingIsListedTwice(t *testing.T) {
	for _, s := range scopes {
		names := slices.Sorted(slices.Values(s.names()))
		equal(t, s.title, names, slices.Compact(slices.Clone(names)))
	}
}

func TestDocumentationIsCurrent(t *testing.T) {
	const path = "../../../docs/configuration.md"
	const marker = "<!-- Generated from here on: go test ./internal/lsf/config -update -->\n"
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	prose, _, _ := strings.Cut(string(text), marker)
	want := prose + marker + settingTables()
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if string(text) != want {
		t.Error("docs/configuration.md is out of date: run go test ./internal/lsf/config -update")
	}
}

func settingTables() string {
	var text strings.Builder
	row := func(names string, s setting) {
		fmt.Fprintf(&text, "| %s | %s | %s |\n", names, s.status, strings.ReplaceAll(s.note, "~", `\~`))
	}
	for _, s := range scopes {
		fmt.Fprintf(&text, "\n### %s\n\n| Setting | Status | Note |\n|---|---|---|\n", s.title)
		for _, setting := range s.settings {
			names := "`" + strings.Join(strings.Fields(setting.names), "` `") + "`"
			if setting.formerly != "" {
				names += ", formerly `" + setting.formerly + "`"
			}
			row(names, setting)
		}
		if s.thresholds {
			row("A load index, such as `r1m`", loadThreshold)
		}
	}
	return text.String()
}

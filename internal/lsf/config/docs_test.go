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
	for _, table := range SettingTables() {
		fmt.Fprintf(&text, "\n### %s\n\n| Setting | Status | Note |\n|---|---|---|\n", table.Title)
		for _, row := range table.Rows {
			names := "`" + strings.Join(row.Names, "` `") + "`"
			if len(row.Names) == 0 {
				names = "A load index, such as `r1m`"
			}
			if row.Formerly != "" {
				names += ", formerly `" + row.Formerly + "`"
			}
			if row.Default != "" {
				row.Note += "; unset, `" + row.Default + "`"
			}
			fmt.Fprintf(&text, "| %s | %s | %s |\n", names, row.Status, strings.ReplaceAll(row.Note, "~", `\~`))
		}
	}
	return text.String()
}

package controller

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"basalt/internal/lsf/config"
)

func withEgroup(t *testing.T, script string) *Controller {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "egroup"), []byte("#!/bin/sh\n"+script), 0o755); err != nil {
		t.Fatal(err)
	}
	return &Controller{Options: Options{ServerDir: dir, ReadConfig: func() ([]config.File, error) {
		return []config.File{{Name: "lsb.users", Text: "Begin UserGroup\nGROUP_NAME GROUP_MEMBER\nbad (!)\ngood (!)\nEnd UserGroup"}}, nil
	}}}
}

func TestEgroupIsBounded(t *testing.T) {
	for _, test := range []struct {
		script, want string
		timeout      time.Duration
	}{
		{"sleep 1000 & wait", "did not finish", 10 * time.Millisecond},
		{"yes ann", "more than 4 MB", time.Hour},
		{"echo no directory >&2; exit 3", `exit status 3, saying "no directory"`, time.Hour},
	} {
		_, err := withEgroup(t, test.script).runEgroup(config.Egroup{Option: "-u", Name: "good"}, test.timeout)
		if err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %q", test.script, err, test.want)
		}
	}
}

func TestANewClusterStartsDespiteEgroup(t *testing.T) {
	files, err := withEgroup(t, `echo ann; [ "$*" = "-u good" ]`).readConfig()
	if err != nil {
		t.Fatal(err)
	}
	loaded, report := config.Check(files, time.Now())
	if groups := loaded.UserGroups(); len(groups[0].Members) != 0 || len(groups[1].Members) != 1 || len(report.Warnings) != 1 {
		t.Error(groups, report.Warnings)
	}
}

package bsub

import (
	"strings"
	"syscall"
	"testing"
)

func TestScriptFiles(t *testing.T) {
	const script = "#!/bin/bash -e\n#BSUB -J named\ntrue\n"
	s := newSite(t)
	t.Setenv("PATH", s.dir+"/bin")
	for _, name := range []string{"plain", "it's", "tool", "sub/plain"} {
		s.write(name, script, 0o644)
	}
	s.write("runs", script, 0o755)
	s.write("bin/tool", script, 0o755)
	s.write("late", "true\n#BSUB -J named\n", 0o755)
	s.write("binary", "\x7fELF\x00\n#BSUB -J named\n", 0o755)
	if err := syscall.Mkfifo("fifo", 0o644); err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct{ setting, args, command, name string }{
		{"", "./runs", "./runs", "named"},
		{"", "runs", "./runs", "named"},
		{"", "plain", "/bin/bash -e ./plain", "named"},
		{"", "it's", `/bin/bash -e './it'\''s'`, "named"},
		{"", "-cwd sub plain", "/bin/bash -e ./plain", "named"},
		{"", "-cwd sub ./runs", s.dir + "/runs", "named"},
		{"", "./runs a", "./runs a", ""},
		{"", "tool", "tool", ""},
		{"", "./binary", "./binary", ""},
		{"", "./fifo", "./fifo", ""},
		{"", "sub", "sub", ""},
		{"N", "./plain", "./plain", ""},
		{"Y", "late (a)", `./late \(a\)`, "named"},
		{"Y", "./binary a", "./binary a", ""},
	} {
		t.Setenv("LSB_BSUB_PARSE_SCRIPT", test.setting)
		got := s.submitted("", strings.Fields(test.args)...)
		if got.Spec.Command != test.command || got.Spec.Name != test.name || len(got.Script) > 0 {
			t.Errorf("%+v: got command %q, name %q", test, got.Spec.Command, got.Spec.Name)
		}
	}
}

func TestLateDirectivesOfAFileWarn(t *testing.T) {
	s := newSite(t)
	s.write("late", "true\n#BSUB -x\n", 0o755)
	if got := s.bsub("", "late"); got.stdout != acceptedLine || !strings.Contains(got.stderr, "late, line 2") || (<-s.submissions).Spec.Exclusive {
		t.Errorf("got %+v", got)
	}
}

func TestAWindowsFileIsCleanedAndSpooled(t *testing.T) {
	s := newSite(t)
	s.write("job", "\ufeff#BSUB -x\r\ntrue\r\n", 0o755)
	if got := s.submitted("", "job"); string(got.Script) != "#BSUB -x\ntrue\n" || got.Spec.Command != "" || !got.Spec.Exclusive {
		t.Errorf("got script %q, command %q", got.Script, got.Spec.Command)
	}
	t.Setenv("LSB_BSUB_PARSE_SCRIPT", "Y")
	if got := s.bsub("", "job", "argument"); got.status != 255 || !strings.Contains(got.stderr, "CRLF") {
		t.Errorf("with an argument: %+v", got)
	}
}

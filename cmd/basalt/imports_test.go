package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Every submission starts this program, and pays for whatever it links and initialises.

func TestImportsStayLight(t *testing.T) {
	heavy := []string{
		"crypto", "encoding/json", "flag", "log", "net", "os/exec", "os/user", "regexp", "text/tabwriter", "text/template",
	}
	deps, err := exec.Command("go", "list", "-deps", ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	for dep := range strings.FieldsSeq(string(deps)) {
		for _, name := range heavy {
			if dep == name || strings.HasPrefix(dep, name+"/") {
				t.Errorf("basalt imports %s", dep)
			}
		}
	}
}

func TestOwnPackagesDoNoWorkBeforeMain(t *testing.T) {
	program := filepath.Join(t.TempDir(), "basalt")
	if output, err := exec.Command("go", "build", "-o", program, ".").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	run := exec.Command(program, "version")
	run.Env = append(os.Environ(), "GODEBUG=inittrace=1")
	trace, err := run.CombinedOutput()
	if err != nil || !strings.Contains(string(trace), "init runtime ") {
		t.Fatalf("no trace: %v\n%s", err, trace)
	}
	for line := range strings.Lines(string(trace)) {
		if strings.HasPrefix(line, "init basalt/internal/") {
			t.Error(line)
		}
	}
}

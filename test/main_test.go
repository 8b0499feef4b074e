// Package test runs the built commands against real daemons.
package test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	// Imported so that "go test" does not reuse a result after the product has changed.
	_ "basalt/internal/sandbox"
)

// binDir holds basalt and basaltd, built as "make build" builds them.
var binDir string

func TestMain(m *testing.M) {
	status, err := buildAndRun(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	os.Exit(status)
}

func buildAndRun(m *testing.M) (status int, err error) {
	if binDir, err = os.MkdirTemp("", "basalt-test-"); err != nil {
		return 1, err
	}
	defer os.RemoveAll(binDir)
	// Some tests run the commands as other users.
	if err := os.Chmod(binDir, 0o755); err != nil {
		return 1, err
	}
	build := exec.Command("go", "build", "-trimpath", "-o", binDir+string(filepath.Separator), "../cmd/...")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		return 1, fmt.Errorf("building: %w\n%s", err, output)
	}
	return m.Run(), nil
}

// Package version is what every command answers to -V.
package version

import (
	"runtime/debug"

	"basalt/internal/lsf"
)

// Line has what LSF's clients look for: the word LSF, and a four-part version before the first comma.
func Line() string {
	own := "(devel)"
	if build, found := debug.ReadBuildInfo(); found && build.Main.Version != "" {
		own = build.Main.Version
	}
	return "Basalt standing in for LSF " + lsf.Version + ".0.14, version " + own
}

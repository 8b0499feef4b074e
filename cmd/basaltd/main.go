// Command basaltd holds the daemons, and the verbs of "basalt" that need them. Keeping those out of "basalt" keeps
// each bsub quick to start.
package main

import (
	"fmt"
	"os"

	"basalt/internal/sandbox"
)

func main() {
	if len(os.Args) < 2 {
		fmt.Fprintln(os.Stderr, `basaltd is started by "basalt": see "basalt help"`)
		os.Exit(2)
	}
	os.Exit(sandbox.Main(os.Args[1], os.Args[2:]))
}

// Basalt is the program behind bsub, bjobs and LSF's other commands, which are links to it.
package main

import (
	"os"

	"basalt/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args))
}

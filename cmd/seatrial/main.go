// Seatrial checks that a Kubernetes add-on installs, survives and leaves cleanly.
package main

import (
	"os"

	"github.com/seatrial/seatrial/internal/cli"
)

func main() { os.Exit(cli.Main()) }

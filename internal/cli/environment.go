package cli

import (
	"cmp"
	"fmt"
	"os"
	"runtime/debug"
	"strconv"

	"github.com/seatrial/seatrial/internal/run"
)

// Defaults returns the options that the build and the environment set.
func Defaults() (run.Options, error) {
	o := run.Options{
		NodeImage:   os.Getenv("SEATRIAL_NODE_IMAGE"),
		APIBinaries: os.Getenv("SEATRIAL_API_BINARIES"),
		Out:         defaultOut(),
		Version:     version(),
	}
	value := cmp.Or(os.Getenv("SEATRIAL_OFFLINE"), "false")
	offline, err := strconv.ParseBool(value)
	if err != nil {
		return o, fmt.Errorf("SEATRIAL_OFFLINE is %q: want 1, true, 0 or false", value)
	}
	o.Offline = offline
	return o, nil
}

func defaultOut() string {
	return cmp.Or(os.Getenv("SEATRIAL_OUT"), os.Getenv("ARTIFACTS"), "seatrial-out")
}

// LimitMemory makes the garbage collector work harder as the process nears 300 MB, of which the
// program's own code takes about a third. GOMEMLIMIT overrides it.
func LimitMemory() {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(180 << 20)
	}
}

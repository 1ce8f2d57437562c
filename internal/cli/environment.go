package cli

import (
	"cmp"
	"fmt"
	"os"
	"runtime/debug"
	"strconv"
	"time"

	"github.com/seatrial/seatrial/internal/run"
)

// Defaults returns the options that the build and the environment set.
func Defaults() (run.Options, error) {
	o := run.Options{
		NodeImage:   os.Getenv("SEATRIAL_NODE_IMAGE"),
		APIBinaries: os.Getenv("SEATRIAL_API_BINARIES"),
		Version:     version(),
	}
	value := cmp.Or(os.Getenv("SEATRIAL_OFFLINE"), "false")
	offline, err := strconv.ParseBool(value)
	if err != nil {
		return o, fmt.Errorf("SEATRIAL_OFFLINE is %q: want 1, true, 0 or false", value)
	}
	o.Offline = offline
	if value := os.Getenv("SEATRIAL_REUSE_IDLE"); value != "" {
		if o.ReuseIdle, err = time.ParseDuration(value); err != nil || o.ReuseIdle < time.Second {
			return o, fmt.Errorf("SEATRIAL_REUSE_IDLE is %q: want a time of at least 1s, such as 10m or 2h", value)
		}
	}
	return o, nil
}

// LimitMemory makes the garbage collector work harder as the process nears 300 MB, of which the
// program's own code takes about a third. GOMEMLIMIT overrides it.
func LimitMemory() {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(180 << 20)
	}
}

package cli

import (
	"fmt"
	"os"
	"runtime/debug"
	"strconv"
	"time"

	"github.com/seatrial/seatrial/internal/run"
)

// fromEnvironment completes o from the build and the environment. A flag on the command line wins, even if it is empty.
func fromEnvironment(o *run.Options, onCommandLine func(flag string) bool) (err error) {
	o.Version = version()
	for _, f := range run.Flags {
		value := os.Getenv(f.Env)
		if value == "" || onCommandLine(f.Name) || !f.Value(o).IsZero() {
			continue
		}
		if to, isBool := f.Field(o).(*bool); !isBool {
			f.Value(o).SetString(value)
		} else if *to, err = strconv.ParseBool(value); err != nil {
			return fmt.Errorf("%s is %q: want 1, true, 0 or false", f.Env, value)
		}
	}
	if value := os.Getenv("SEATRIAL_REUSE_IDLE"); value != "" {
		if o.ReuseIdle, err = time.ParseDuration(value); err != nil || o.ReuseIdle < time.Second {
			return fmt.Errorf("SEATRIAL_REUSE_IDLE is %q: want a time of at least 1s, such as 10m or 2h", value)
		}
	}
	return nil
}

// LimitMemory makes the garbage collector work harder as the process nears 300 MB, of which the
// program's own code takes about a third. GOMEMLIMIT overrides it.
func LimitMemory() {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(180 << 20)
	}
}

package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/internal/cluster/providers"
	"github.com/seatrial/seatrial/internal/run"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/versions"
)

// A request holds a command's flags.
type request struct{ run.Options }

// fill takes from the environment what the flags left open.
func (r *request) fill(cmd *cobra.Command) error {
	return fromEnvironment(&r.Options, cmd.Flags().Changed)
}

// plan checks the flags, and returns the cells.
func (r *request) plan(cmd *cobra.Command, sources []string) ([]spec.Cell, error) {
	r.Selection.Sources = sources
	cells, err := plan(cmd.Context(), &r.Options, cmd.Name(), cmd.Flags().Changed, cmd.ErrOrStderr())
	if errors.Is(err, run.ErrUnreachable) {
		return nil, infrastructureError(err)
	}
	return cells, err
}

// Plan does for the Go API what `run` does with its flags: it checks the options, completes them from the environment,
// warns of those that have no effect, and returns the cells.
func Plan(o *run.Options, warnings io.Writer) ([]spec.Cell, error) {
	return plan(context.Background(), o, "run", func(string) bool { return false }, warnings)
}

func plan(ctx context.Context, o *run.Options, command string, onCommandLine func(string) bool, warnings io.Writer) ([]spec.Cell, error) {
	given := *o
	if err := errors.Join(checkOptions(given), fromEnvironment(o, onCommandLine)); err != nil {
		return nil, err
	}
	o.UseHistory(ctx)
	o.Warn = func(message string) { warn(warnings, message) }
	cells, err := o.Plan()
	if err != nil {
		return nil, err
	}
	for _, f := range run.Flags {
		if why := f.NoEffect(run.Use{Options: *o, Command: command, Cells: cells}); why != "" && !f.Value(&given).IsZero() {
			o.Warn("--" + f.Name + " has no effect " + why)
		}
	}
	for _, message := range unselected(given.Selection, cells) {
		o.Warn(message)
	}
	return cells, nil
}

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

// checkOptions refuses an unknown provider, and options that contradict the chosen one.
func checkOptions(o run.Options) error {
	p, found := providers.Lookup(o.Provider)
	switch names := providers.Names(); {
	case !found:
		nearest, _ := spec.Nearest(o.Provider, names)
		return fmt.Errorf("--provider %q: want one of %s; the nearest is %s", o.Provider, strings.Join(names, ", "), nearest)
	case o.Parallel < 0:
		return fmt.Errorf("--parallel %d: want 1 or more, or 0 to fit the host", o.Parallel)
	case o.Repeat < 0:
		return fmt.Errorf("--repeat %d: want 1 or more", o.Repeat)
	case o.Context == "" && p.Takes("context"):
		return fmt.Errorf("--provider %s needs --context NAME: Seatrial never picks the current context by itself", p.Name)
	case o.Context != "" && !p.Takes("context"):
		return fmt.Errorf("--context needs --provider existing: the %s provider makes its own clusters", p.Name)
	case o.Parallel > 1 && !p.Takes("parallel"):
		return fmt.Errorf("--parallel %d: the cells of --provider %s share one cluster, so they run one at a time", o.Parallel, p.Name)
	case o.Fresh && !p.Takes("fresh"):
		return errors.New("--fresh: --provider " + p.Name + " makes no cluster")
	case o.Reuse && (o.Fresh || o.Selection.Release()):
		return errors.New("--reuse: with --fresh, and in the release profile, each cell has a new cluster")
	case o.NodeImage != "" && !p.Takes("node-image"):
		return errors.New("--node-image: --provider " + p.Name + " makes no node")
	}
	return checkImages(o.Selection.Images)
}

// checkImages refuses two builds for one image, of which only the last would be tested.
func checkImages(overrides []string) error {
	builds := map[string]string{}
	for _, override := range overrides {
		name, build, _ := strings.Cut(override, "=")
		if earlier, ok := builds[name]; ok && earlier != build {
			return fmt.Errorf("--image: %s is given more than once, and takes one build", name)
		}
		builds[name] = build
	}
	return nil
}

// unselected warns of each version and scenario that a flag names and no cell has.
// That happens where the flags filter a profile that lists single cells.
func unselected(s spec.Selection, cells []spec.Cell) (warnings []string) {
	if s.Shard != "" || len(cells) == 0 {
		return nil
	}
	has := map[string]bool{"all": true}
	for _, c := range cells {
		has[c.Kubernetes.String()] = true
		has[c.Scenario.Name] = true
		has[c.Scenario.Group] = true
	}
	asked, _ := versions.ParseAny(s.Kubernetes) // It fails only where the flag is not given.
	for _, release := range asked {
		if !has[release.String()] {
			warnings = append(warnings, "--k8s: the profile has no cell on "+release.String())
		}
	}
	for _, name := range s.Scenarios {
		if isFile(name) || has[strings.TrimSpace(name)] {
			continue
		}
		warnings = append(warnings, "--scenario: the profile has no cell in "+name)
	}
	return warnings
}

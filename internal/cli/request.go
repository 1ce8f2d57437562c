package cli

import (
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/internal/run"
	"github.com/seatrial/seatrial/internal/spec"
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

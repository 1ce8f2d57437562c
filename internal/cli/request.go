package cli

import (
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
	defaults, err := Defaults()
	if err != nil {
		return err
	}
	if !cmd.Flags().Changed("node-image") {
		r.NodeImage = defaults.NodeImage
	}
	if !cmd.Flags().Changed("api-binaries") {
		r.APIBinaries = defaults.APIBinaries
	}
	if !cmd.Flags().Changed("offline") {
		r.Offline = defaults.Offline
	}
	r.Version, r.ReuseIdle = defaults.Version, defaults.ReuseIdle
	return nil
}

// plan checks the flags, and returns the cells.
func (r *request) plan(cmd *cobra.Command, sources []string) ([]spec.Cell, error) {
	r.Selection.Sources = sources
	given := r.Options
	if err := r.fill(cmd); err != nil {
		return nil, err
	}
	r.UseHistory(cmd.Context())
	cells, err := Plan(given, &r.Options, cmd.ErrOrStderr())
	if errors.Is(err, run.ErrUnreachable) {
		return nil, labError(err)
	}
	return cells, err
}

// Plan checks the options that the user gave, warns of those that have no effect, and returns the cells.
// effective is given with the environment's defaults filled in.
func Plan(given run.Options, effective *run.Options, warnings io.Writer) ([]spec.Cell, error) {
	if err := checkOptions(given); err != nil {
		return nil, err
	}
	effective.Warn = func(message string) { warn(warnings, message) }
	cells, err := effective.Plan()
	if err != nil {
		return nil, err
	}
	for _, message := range ineffective(given, *effective, cells) {
		effective.Warn(message)
	}
	return cells, nil
}

package cli

import (
	"cmp"
	"errors"
	"fmt"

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
	r.Out = cmp.Or(r.Out, defaults.Out)
	r.Version = defaults.Version
	return nil
}

// plan checks the flags, and returns the cells.
func (r *request) plan(cmd *cobra.Command, sources []string) ([]spec.Cell, error) {
	if err := CheckProvider(r.Options); err != nil {
		return nil, err
	}
	if r.Provider == "existing" && r.NodeImage != "" {
		return nil, errors.New("--node-image: --provider existing makes no node")
	}
	if r.Parallel < 0 {
		return nil, fmt.Errorf("--parallel %d: want 1 or more, or 0 to fit the host", r.Parallel)
	}
	if err := r.fill(cmd); err != nil {
		return nil, err
	}
	r.Selection.Sources = sources
	cells, err := r.Plan()
	if errors.Is(err, run.ErrUnreachable) {
		return nil, labError(err)
	}
	return cells, err
}

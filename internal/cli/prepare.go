package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/internal/progress"
)

func prepareCommand(l lab) *cobra.Command {
	var r request
	cmd := &cobra.Command{
		Use:   "prepare [SOURCE...]",
		Short: "Fetch all that 'run --offline' needs",
		Example: `  seatrial prepare --profile nightly
  seatrial run --profile nightly --offline`,
		RunE: func(cmd *cobra.Command, sources []string) error {
			cells, err := r.plan(cmd, sources)
			if err != nil {
				return err
			}
			printer := progress.New(progress.Options{Steps: cmd.ErrOrStderr(), Results: cmd.OutOrStdout(), Total: len(cells)})
			r.Observer = printer
			if err := errors.Join(l.prepare(cmd.Context(), cells, r.Options), printer.Close()); err != nil {
				return labError(err)
			}
			return show(cmd, "Ready to run with --offline.\n")
		},
	}
	r.addFlags(cmd)
	return cmd
}

package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/internal/progress"
	"github.com/seatrial/seatrial/internal/redact"
	"github.com/seatrial/seatrial/internal/report"
)

func prepareCommand(work backend) *cobra.Command {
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
			printer := progress.New(progress.Options{Steps: cmd.ErrOrStderr(), Results: cmd.OutOrStdout(), Total: len(cells), Plain: r.Verbose})
			r.Observer = printer
			missing, err := work.prepare(cmd.Context(), cells, r.Options)
			if err := errors.Join(err, printer.Close()); err != nil {
				return infrastructureError(err)
			}
			if len(missing) == 0 {
				return show(cmd, "Ready to run with --offline.\n")
			}
			text := "Fetched all but these images. Pass them with --image or --images, or the run will report image-missing:\n"
			for _, why := range missing {
				text += "  " + report.Plain(redact.URLs(why)) + "\n"
			}
			return show(cmd, text)
		},
	}
	r.addFlags(cmd)
	return cmd
}

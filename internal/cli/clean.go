package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/internal/report"
)

func cleanCommand(work backend) *cobra.Command {
	cmd := &cobra.Command{
		Use:               "clean",
		Short:             "Remove the clusters that Seatrial kept or left behind",
		Example:           "  seatrial clean",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			removed, err := work.clean(cmd.Context())
			var b strings.Builder
			for _, name := range removed {
				b.WriteString("Removed " + report.Plain(name) + "\n")
			}
			if len(removed) == 0 && err == nil {
				b.WriteString("Nothing to remove.\n")
			}
			return infrastructureError(errors.Join(err, show(cmd, b.String())))
		},
	}
	new(request).addFlags(cmd)
	return cmd
}

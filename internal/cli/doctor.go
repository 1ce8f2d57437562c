package cli

import (
	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/internal/doctor"
	"github.com/seatrial/seatrial/internal/run"
)

func doctorCommand() *cobra.Command {
	var r request
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check this host, and say which Kubernetes versions can run on it",
		Long: `Doctor checks the container engine, cgroups, memory, disk, inotify limits and the registry of the
node images, and gives the fix for each problem. It changes nothing.

The exit status is 3 if no cluster can run. Warnings leave it at 0.`,
		Example: `  seatrial doctor
  seatrial doctor --offline`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := r.fill(cmd); err != nil {
				return err
			}
			cache, err := run.CacheDir()
			if err != nil {
				return err
			}
			text, ready := doctor.Examine(cmd.Context(), doctor.Options{NodeImage: r.NodeImage, CacheDir: cache, Offline: r.Offline})
			if err := show(cmd, text); err != nil || ready {
				return err
			}
			return exit{status: exitLab}
		},
	}
	r.addNodeImageFlag(cmd)
	r.addOfflineFlag(cmd)
	return cmd
}

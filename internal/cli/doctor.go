package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/internal/doctor"
	"github.com/seatrial/seatrial/internal/run"
	"github.com/seatrial/seatrial/internal/versions"
)

func doctorCommand() *cobra.Command {
	var r request
	var trial string
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check this host, and say which Kubernetes versions can run on it",
		Long: `Doctor checks the container engine, cgroups, memory, disk, inotify limits and the registry of the
node images, and gives the fix for each problem. It says if Kubernetes has a newer minor than
Seatrial knows. It changes nothing, unless --trial has it pull a node image, boot one cluster,
run a pod from the registry mirror, and delete the cluster.

The exit status is 3 if no cluster can run. Warnings leave it at 0.`,
		Example: `  seatrial doctor
  seatrial doctor --offline
  seatrial doctor --trial latest`,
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
			options := doctor.Options{NodeImage: r.NodeImage, CacheDir: cache, Offline: r.Offline}
			if trial != "" {
				if options.Trial, err = versions.ParseAny(trial); err != nil {
					return fmt.Errorf("--trial: %w", err)
				}
			}
			text, ready := doctor.Examine(cmd.Context(), options)
			if err := show(cmd, text); err != nil || ready {
				return err
			}
			return exit{status: exitInfrastructure}
		},
	}
	cmd.Flags().StringVar(&trial, "trial", "", "also boot a cluster of each of these `VERSIONS`")
	r.addFlags(cmd)
	return cmd
}

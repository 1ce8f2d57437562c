package cli

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/internal/doctor"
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
			cache, err := cacheDir()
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

func cacheDir() (string, error) {
	if dir := os.Getenv("SEATRIAL_CACHE"); dir != "" {
		return dir, nil
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("%w; set SEATRIAL_CACHE", err)
	}
	return filepath.Join(dir, "seatrial"), nil
}

package cli

import (
	"cmp"
	"fmt"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/run"
	"github.com/seatrial/seatrial/internal/scaffold"
	"github.com/seatrial/seatrial/internal/source"
)

func initCommand() *cobra.Command {
	var r request
	cmd := &cobra.Command{
		Use:   "init [PATH]",
		Short: "Write a matrix.yaml for the chart, kustomization or manifests at or below PATH",
		Long: `Init finds what a project installs, infers its prerequisites and the Kubernetes versions that it
can claim, and writes matrix.yaml in the working directory. It never overwrites a file.

It takes every chart, with the settings of chart-testing's ct.yaml, and the kustomization or manifests
that users install. To choose another package, give that as PATH.
It downloads only what the package itself refers to.`,
		Example: `  seatrial init
  seatrial init config/default
  seatrial init charts/mine -f test/matrix.yaml`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := r.fill(cmd); err != nil {
				return err
			}
			cache, err := run.CacheDir()
			if err != nil {
				return err
			}
			fetcher, err := source.Open(source.Options{Mirror: r.Mirror, CacheDir: cache, Offline: r.Offline})
			if err != nil {
				return err
			}
			file, next := cmp.Or(r.Selection.File, "matrix.yaml"), "seatrial run"
			if r.Selection.File != "" {
				next += " -f " + shellescape.Quote(file)
			}
			text, err := scaffold.Write(cmd.Context(), fetcher, append(args, ".")[0], file)
			if err != nil {
				return err
			}
			return show(cmd, fmt.Sprintf("%s\nWrote %s. Next: %s\n", text, report.Plain(file), report.Plain(next)))
		},
	}
	r.addFlags(cmd)
	return cmd
}

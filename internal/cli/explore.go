package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/internal/cluster/providers"
	"github.com/seatrial/seatrial/internal/explore"
	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/spec"
)

func exploreCommand() *cobra.Command {
	var r request
	cmd := &cobra.Command{
		Use:   "explore [SOURCE...]",
		Short: "Try a chart's values, and find those that break it or do nothing",
		Long: `Explore reads a chart's values, schema and templates, and tries what users set: switches, enums,
annotations, ports, names and more. It renders each setting, sends it to an API server as a dry
run, and runs the selected scenarios with those that change what runs. A failure is shrunk to
the fewest values that cause it. Values that you give are left as they are.

The flags, the report and the exit status are those of run.`,
		Example: `  seatrial explore ./chart --provider api --k8s 1.34 --scenario install
  seatrial explore ./chart --k8s 1.34 --scenario install --budget 10m
  seatrial explore --addon mine --shard 2/4`,
		Annotations: map[string]string{runsCells: "true"},
		RunE: func(cmd *cobra.Command, sources []string) error {
			if r.Budget < 0 {
				return fmt.Errorf("--budget %s: want a time such as 10m", r.Budget)
			}
			if p, found := providers.Lookup(r.Provider); found {
				if err := explore.Check(p.Name, p.Capabilities); err != nil {
					return err
				}
			}
			// A shard takes a part of each chart's settings, and not a part of the cells.
			shard := r.Selection.Shard
			r.Selection.Shard = ""
			return r.perform(cmd, sources, func(cells []spec.Cell) (report.Report, error) {
				r.Selection.Shard = shard
				return explore.Cells(cmd.Context(), cells, r.Options, r.Budget)
			})
		},
	}
	r.addFlags(cmd)
	return cmd
}

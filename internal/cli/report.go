package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/internal/report"
)

func reportCommand() *cobra.Command {
	var out, baseline string
	cmd := &cobra.Command{
		Use:   "report DIR...",
		Short: "Merge the reports of shards or runs, and compare them with a baseline",
		Long: `Report joins all the shards of one plan, or whole runs with no cell in common, into one report
with their evidence. Each DIR is the --out of a run. It refuses missing, doubled and mismatched shards.

The exit status is that of a run with the same cells. With --baseline, only a new failure gives 1.`,
		Example: `  seatrial report shards/* --out merged
  seatrial report tonight --baseline last-night --out compared`,
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE: func(cmd *cobra.Command, dirs []string) error {
			to := cmp.Or(out, defaultOut())
			compare := cmd.Flags().Changed("baseline")
			var before report.Report
			if compare {
				var err error
				if before, err = readBaseline(baseline); err != nil {
					return fmt.Errorf("--baseline: %w", err)
				}
				if out == "" && sameFolder(to, baseline) {
					return fmt.Errorf("the report would replace its baseline in %s: give --out, which may be that folder", to)
				}
			}
			result, err := report.Merge(to, dirs)
			if err != nil {
				return err
			}
			if compare {
				result = result.Against(before)
			}
			return conclude(cmd, result, to, report.Write(to, result))
		},
	}
	addOutFlag(cmd, &out)
	cmd.Flags().StringVar(&baseline, "baseline", "", "tell new failures from those of the earlier report in `DIR`")
	return cmd
}

// readBaseline refuses an empty name, which is an unset variable in a script and not the working directory.
func readBaseline(dir string) (report.Report, error) {
	if dir == "" {
		return report.Report{}, errors.New("want the --out folder of an earlier run")
	}
	return report.Read(dir)
}

func sameFolder(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/internal/report"
)

func reportCommand() *cobra.Command {
	var r request
	var baseline string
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
			surviveClosedPipe()
			if slices.Contains(dirs, "") {
				return errors.New("a DIR is empty: name the --out folder of each run")
			}
			dirs = runFolders(dirs)
			out, err := lockOut(r.Out)
			if err != nil {
				return err
			}
			defer out.Release()
			to := out.Dir
			if r.Out == "" && sameFolder(to, baseline) {
				return fmt.Errorf("the report would replace its baseline in %s: give --out, which may be that folder", to)
			}
			// An earlier report in --out must not outlive a refusal, unless it is an input.
			isInput := func(input string) bool {
				return sameFolder(to, input) || sameFolder(to, filepath.Dir(input)) && isFile(input)
			}
			if len(dirs) > 0 && !slices.ContainsFunc(append([]string{baseline}, dirs...), isInput) {
				err = infrastructureError(report.Withdraw(to))
			}
			if err := cmp.Or(err, report.CheckFolder(to)); err != nil {
				return err
			}
			result, err := merge(to, dirs, baseline)
			if err != nil {
				return err
			}
			return conclude(cmd, result, to, report.Write(to, result))
		},
	}
	r.addFlags(cmd)
	cmd.Flags().StringVar(&baseline, "baseline", "", "tell new failures from those of the earlier report in `DIR`")
	return cmd
}

// runFolders takes a report.json for its folder, and drops the other files of that run. So shards/* also works where
// shards is itself the only run, as actions/download-artifact leaves it when one artifact matches its pattern.
func runFolders(args []string) (dirs []string) {
	named := map[string]bool{}
	for _, arg := range args {
		if filepath.Base(arg) == "report.json" && isFile(arg) {
			named[filepath.Dir(arg)] = true
			dirs = append(dirs, filepath.Dir(arg))
		}
	}
	for _, arg := range args {
		_, absent := os.Stat(arg)
		if absent != nil || !named[filepath.Dir(filepath.Clean(arg))] || isFile(filepath.Join(arg, "report.json")) {
			dirs = append(dirs, arg)
		}
	}
	return dirs
}

// merge reads the baseline first, if there is one, so that no evidence is copied where that fails.
func merge(to string, dirs []string, baseline string) (report.Report, error) {
	if baseline == "" {
		return report.Merge(to, dirs)
	}
	before, err := report.Read(baseline)
	if err != nil {
		return report.Report{}, fmt.Errorf("--baseline: %w", err)
	}
	result, err := report.Merge(to, dirs)
	return result.Against(before), err
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

func sameFolder(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

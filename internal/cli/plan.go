package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/scaffold"
	"github.com/seatrial/seatrial/internal/spec"
)

func planCommand() *cobra.Command {
	var (
		r       request
		format  string
		jobTime time.Duration
	)
	formats := map[string]func(io.Writer, []spec.Cell, spec.Pace) error{"text": planText, "json": planJSON}
	cmd := &cobra.Command{
		Use:   "plan [SOURCE...]",
		Short: "List the cells that run would test, without making a cluster",
		Example: `  seatrial plan --profile nightly
  seatrial plan ./chart --k8s 1.30-latest --format json
  echo "matrix=$(seatrial plan --format github --job-time 30m)" >> "$GITHUB_OUTPUT"`,
		RunE: func(cmd *cobra.Command, sources []string) error {
			write, ok := formats[format]
			if !ok && format != "github" {
				return fmt.Errorf("--format %q: want text, json or github", format)
			}
			if format == "github" && r.Selection.Shard != "" {
				return errors.New("--shard: --format github deals out the shards itself")
			}
			if cmd.Flags().Changed("job-time") && (format != "github" || jobTime <= 0) {
				return errors.New("--job-time goes with --format github, and takes a time such as 30m")
			}
			cells, err := r.plan(cmd, sources)
			if err != nil {
				return err
			}
			if format == "github" {
				return planGitHub(cmd.OutOrStdout(), cmd.ErrOrStderr(), cells, r.Pace(), jobTime)
			}
			return infrastructureError(write(cmd.OutOrStdout(), cells, r.Pace()))
		},
	}
	r.addFlags(cmd)
	cmd.Flags().StringVar(&format, "format", "text", "`FORMAT` is text, json, or github for a job matrix")
	cmd.Flags().DurationVar(&jobTime, "job-time", 0,
		"with --format github, make jobs that take about `DURATION` (default one for each version, and more where they would exceed an hour)")
	return cmd
}

func planText(w io.Writer, cells []spec.Cell, pace spec.Pace) error {
	var b strings.Builder
	b.WriteString("ADD-ON\tKUBERNETES\tSCENARIO\n")
	for _, c := range cells {
		fmt.Fprintf(&b, "%s\t%s\t%s", report.Plain(c.Addon), c.Kubernetes.Version, report.Plain(c.Key().Column()))
		if c.NotApplicable != "" {
			b.WriteString("  (not applicable: " + report.Plain(c.NotApplicable) + ")")
		}
		if previous := report.NewCell(c).PreviousRelease(); previous != "" && c.NotApplicable == "" {
			b.WriteString("  (previous: " + report.Plain(previous) + ")")
		}
		b.WriteString("\n")
	}
	count := spec.Applicable(cells)
	fmt.Fprintf(&b, "\n%d to run, %d not applicable\n", count, len(cells)-count)
	if count > 0 {
		fmt.Fprintf(&b, "That takes about %s on this machine.\n", about(pace.Estimate(cells)))
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	if _, err := io.WriteString(table, b.String()); err != nil {
		return err
	}
	return table.Flush()
}

func planJSON(w io.Writer, cells []spec.Cell, pace spec.Pace) error {
	type cell struct {
		spec.Key
		NotApplicable string `json:"notApplicable,omitempty"`
		Previous      string `json:"previous,omitempty"`
		NoPrevious    string `json:"noPrevious,omitempty"`
	}
	list := make([]cell, len(cells))
	for i, c := range cells {
		list[i] = cell{c.Key(), c.NotApplicable, c.Previous, c.NoPrevious}
		list[i].Kubernetes = c.Kubernetes.Version
	}
	enc := json.NewEncoder(w)
	enc.SetIndent("", "  ")
	return enc.Encode(struct {
		Cells            []cell `json:"cells"`
		EstimatedSeconds int    `json:"estimatedSeconds"`
	}{list, int(pace.Estimate(cells).Seconds())})
}

// The limits of a job matrix on GitHub's hosted runners.
const (
	mostJobs   = 256
	longestJob = 6 * time.Hour
)

// defaultJobTime is the target where --job-time gives none.
const defaultJobTime = time.Hour

// planGitHub writes a job matrix on one line, as $GITHUB_OUTPUT needs it. With no target, each version has at least one job.
func planGitHub(w, warnings io.Writer, cells []spec.Cell, pace spec.Pace, target time.Duration) error {
	type job struct {
		K8s   string `json:"k8s"`
		Shard string `json:"shard"`
	}
	pace.AtOnce = scaffold.Runner.AtOnce
	count := scaffold.JobsFor(cells, pace, cmp.Or(target, defaultJobTime))
	if target == 0 {
		count = max(count, len(spec.VersionsOf(cells)))
	}
	jobs := []job{}
	var longest time.Duration
	shards := spec.Shards(cells, min(count, mostJobs))
	for i, shard := range shards {
		if len(shard) == 0 {
			continue
		}
		// Where no cell applies, one job has to say that nothing was tested.
		minors := cmp.Or(spec.VersionsOf(shard).String(), shard[0].Kubernetes.String())
		jobs = append(jobs, job{minors, fmt.Sprintf("%d/%d", i+1, len(shards))})
		longest = max(longest, pace.Estimate(shard))
	}
	switch {
	case longest > longestJob:
		return fmt.Errorf("a job would take about %s, and GitHub ends a job after %s and allows %d: select fewer cells, or a shorter --job-time",
			about(longest), about(longestJob), mostJobs)
	case count > mostJobs:
		warn(warnings, fmt.Sprintf("GitHub allows %d jobs, so each takes about %s", mostJobs, about(longest)))
	}
	return infrastructureError(json.NewEncoder(w).Encode(map[string][]job{"include": jobs}))
}

// about writes a time no more exactly than an estimate deserves: 40s, 8m, 2h30m.
func about(d time.Duration) string {
	if d < 2*time.Minute {
		return fmt.Sprintf("%.0fs", d.Round(5*time.Second).Seconds())
	}
	return strings.Replace(strings.TrimSuffix(d.Round(time.Minute).String(), "0s"), "h0m", "h", 1)
}

// size says how much work the cells are: "12 cells, about 9m".
func size(cells []spec.Cell, pace spec.Pace) string {
	count := spec.Applicable(cells)
	if count == 1 {
		return "1 cell, about " + about(pace.Estimate(cells))
	}
	return fmt.Sprintf("%d cells, about %s", count, about(pace.Estimate(cells)))
}

package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/internal/report"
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
	idle := 0
	for _, c := range cells {
		fmt.Fprintf(&b, "%s\t%s\t%s", report.Plain(c.Addon), c.Kubernetes.Version, report.Plain(c.Key().Column()))
		if c.NotApplicable != "" {
			idle++
			b.WriteString("  (not applicable: " + report.Plain(c.NotApplicable) + ")")
		}
		if previous := report.NewCell(c).PreviousRelease(); previous != "" && c.NotApplicable == "" {
			b.WriteString("  (previous: " + report.Plain(previous) + ")")
		}
		b.WriteString("\n")
	}
	fmt.Fprintf(&b, "\n%d to run, %d not applicable\n", len(cells)-idle, idle)
	if idle < len(cells) {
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

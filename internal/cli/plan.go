package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/spec"
)

func planCommand() *cobra.Command {
	var (
		r      request
		format string
	)
	formats := map[string]func(io.Writer, []spec.Cell) error{"text": planText, "json": planJSON, "github": planGitHub}
	cmd := &cobra.Command{
		Use:   "plan [SOURCE...]",
		Short: "List the cells that run would test, without making a cluster",
		Example: `  seatrial plan --profile nightly
  seatrial plan ./chart --k8s 1.30-latest --format json
  echo "matrix=$(seatrial plan --format github)" >> "$GITHUB_OUTPUT"`,
		RunE: func(cmd *cobra.Command, sources []string) error {
			write, ok := formats[format]
			if !ok {
				return fmt.Errorf("--format %q: want text, json or github", format)
			}
			if format == "github" && r.Selection.Shard != "" {
				return errors.New("--shard: --format github deals out the shards itself")
			}
			cells, err := r.plan(cmd, sources)
			if err != nil {
				return err
			}
			return labError(write(cmd.OutOrStdout(), cells))
		},
	}
	r.addFlags(cmd)
	cmd.Flags().StringVar(&format, "format", "text", "`FORMAT` is text, json, or github for a job matrix by version")
	return cmd
}

func planText(w io.Writer, cells []spec.Cell) error {
	var b strings.Builder
	b.WriteString("ADD-ON\tKUBERNETES\tSCENARIO\n")
	idle := 0
	for _, c := range cells {
		fmt.Fprintf(&b, "%s\t%s\t%s", report.Plain(c.Addon), c.Kubernetes.Version, report.Plain(report.Key(c.Key()).Column()))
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
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	if _, err := io.WriteString(table, b.String()); err != nil {
		return err
	}
	return table.Flush()
}

func planJSON(w io.Writer, cells []spec.Cell) error {
	type cell struct {
		report.Key
		NotApplicable string `json:"notApplicable,omitempty"`
		Previous      string `json:"previous,omitempty"`
		NoPrevious    string `json:"noPrevious,omitempty"`
	}
	list := make([]cell, len(cells))
	for i, c := range cells {
		list[i] = cell{report.Key(c.Key()), c.NotApplicable, c.Previous, c.NoPrevious}
		list[i].Kubernetes = c.Kubernetes.Version
	}
	enc := json.NewEncoder(w)
	enc.SetIndent("", "  ")
	return enc.Encode(map[string][]cell{"cells": list})
}

// planGitHub writes a job matrix on one line, as $GITHUB_OUTPUT needs it. Shards take the versions
// on which a cell applies in turn, so with as many shards as those each job has one.
func planGitHub(w io.Writer, cells []spec.Cell) error {
	type job struct {
		K8s   string `json:"k8s"`
		Shard string `json:"shard"`
	}
	byMinor := map[int]string{}
	for _, c := range cells {
		if c.NotApplicable == "" {
			byMinor[c.Kubernetes.Minor] = c.Kubernetes.String()
		}
	}
	if len(byMinor) == 0 && len(cells) > 0 { // One job must say that nothing was tested.
		byMinor[0] = cells[0].Kubernetes.String()
	}
	jobs := []job{}
	for i, minor := range slices.Sorted(maps.Keys(byMinor)) {
		jobs = append(jobs, job{byMinor[minor], fmt.Sprintf("%d/%d", i+1, len(byMinor))})
	}
	return json.NewEncoder(w).Encode(map[string][]job{"include": jobs})
}

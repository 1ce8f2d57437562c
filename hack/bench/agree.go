package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/versions"
)

// A failing cell can take as long as the add-on's timeout, so a part takes few add-ons.
const addonsPerPart = 3

// agreementParts take each add-on of the defects profile through its own scenario and the basic group, chained and with --fresh.
func (b bench) agreementParts(ctx context.Context) (parts []part, err error) {
	text, err := exec.CommandContext(ctx, program, "plan", "--profile", "defects", "--format", "json").Output()
	var plan struct{ Cells []report.Cell }
	if err := errors.Join(err, json.Unmarshal(text, &plan)); err != nil {
		return nil, fmt.Errorf("plan the defects profile: %w", err)
	}
	for _, release := range b.releases {
		cells := slices.DeleteFunc(slices.Clone(plan.Cells), func(c report.Cell) bool { return c.Kubernetes != release.Version })
		slices.SortStableFunc(cells, func(a, b report.Cell) int { return strings.Compare(a.Scenario, b.Scenario) })
		for some := range slices.Chunk(cells, addonsPerPart) {
			name := fmt.Sprint("agree-", len(parts)+1)
			parts = append(parts, part{name, func(ctx context.Context) error { return b.agree(ctx, name, release, some) }})
		}
	}
	return parts, nil
}

func (b bench) agree(ctx context.Context, name string, release versions.Release, cells []report.Cell) error {
	args := []string{"--k8s", release.String(), "--scenario", "basic"}
	for _, c := range cells {
		args = append(args, "--addon", c.Addon, "--scenario", c.Scenario)
	}
	chained, err := b.seatrial(ctx, name, args...)
	if err != nil {
		return err
	}
	fresh, err := b.seatrial(ctx, name+"-fresh", append(args, "--fresh")...)
	if err != nil {
		return err
	}
	fmt.Printf("%d cells: chained %s; --fresh %s\n", len(fresh.Cells), chained, fresh)
	for i, c := range chained.Cells {
		got, want := outcome(c), outcome(fresh.Cells[i])
		fmt.Printf("  %s: %s\n", c.Name(), got)
		if got != want {
			err = errors.Join(err, fmt.Errorf("%s: %s in a chain, but %s with --fresh", c.Name(), got, want))
		}
	}
	return err
}

// outcome is a cell's verdict and the causes of its errors.
func outcome(c report.Cell) string {
	var causes []string
	for _, f := range c.Findings {
		if f.Severity == report.SeverityError {
			causes = append(causes, f.Cause)
		}
	}
	slices.Sort(causes)
	return strings.Join(append([]string{string(c.Verdict)}, slices.Compact(causes)...), " ")
}

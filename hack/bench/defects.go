package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/internal/report"
)

// matrixFile lies beside matrix.yaml, whose paths it repeats.
const matrixFile = ".bench-matrix.yaml"

// basicGroup is in the order in which its scenarios take their turns in a chain.
var basicGroup = []string{"install", "admission-down", "upgrade", "uninstall"}

// A row is an entry of a profile's include, with one add-on and one scenario.
type row struct {
	Addons     [1]string `json:"addons"`
	Kubernetes string    `json:"kubernetes"`
	Scenarios  [1]string `json:"scenarios"`
}

// defectRows has, for each add-on of the defects profile, the basic group and the add-on's own scenario.
func (b bench) defectRows(ctx context.Context) (byAddon [][]row, err error) {
	planning := exec.CommandContext(ctx, program, "plan", "--profile", "defects", "--format", "json")
	if b.addons != "" {
		planning.Args = append(planning.Args, "--addon", b.addons)
	}
	planning.Stderr = os.Stderr
	text, err := planning.Output()
	var plan struct{ Cells []report.Cell }
	if err := errors.Join(err, json.Unmarshal(text, &plan)); err != nil {
		return nil, fmt.Errorf("plan the defects profile: %w", err)
	}
	seen := map[row]bool{}
	for _, release := range b.releases {
		for _, c := range plan.Cells {
			var rows []row
			for _, scenario := range append(slices.Clone(basicGroup), c.Scenario) {
				if r := (row{[1]string{c.Addon}, release.String(), [1]string{scenario}}); c.Kubernetes == release.Version && !seen[r] {
					rows, seen[r] = append(rows, r), true
				}
			}
			if rows != nil {
				byAddon = append(byAddon, rows)
			}
		}
	}
	return byAddon, nil
}

// writeMatrix writes the project's matrix with a default profile of these rows.
func writeMatrix(rows []row) error {
	var matrix map[string]json.RawMessage
	text, err := os.ReadFile("matrix.yaml")
	if err := errors.Join(err, yaml.Unmarshal(text, &matrix)); err != nil {
		return err
	}
	if matrix["profiles"], err = json.Marshal(map[string]map[string][]row{"default": {"include": rows}}); err != nil {
		return err
	}
	text, err = yaml.Marshal(matrix)
	return errors.Join(err, os.WriteFile(matrixFile, text, 0o644))
}

package spec

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

type (
	files  = map[string]string
	values = map[string]any
)

const (
	podYAML      = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\n"
	scenarioYAML = "steps: [install, expect: installed]\n"
)

// project moves the test into a new folder that holds some sources and the given files, and returns its path.
func project(t testing.TB, more files) string {
	t.Helper()
	dir := t.TempDir()
	t.Chdir(dir)
	for path, text := range overlay(files{
		"chart/Chart.yaml":           "name: mine\n",
		"old/Chart.yaml":             "name: mine\n",
		"overlay/kustomization.yaml": "resources: []\n",
		"pod.yaml":                   podYAML,
	}, more) {
		if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func mustPlan(t *testing.T, s Selection) []Cell {
	t.Helper()
	cells, err := Plan(s)
	if err != nil {
		t.Fatalf("Plan(%+v):\n%v", s, err)
	}
	return cells
}

// planOne plans a single cell.
func planOne(t *testing.T, addon, kubernetes, scenario string) Cell {
	t.Helper()
	cells := mustPlan(t, Selection{Addons: []string{addon}, Kubernetes: kubernetes, Scenarios: []string{scenario}})
	if len(cells) != 1 {
		t.Fatalf("want one cell, got %s", listed(cells))
	}
	return cells[0]
}

// listed writes cells as "addon version scenario", with semicolons between them.
func listed(cells []Cell) string {
	var lines []string
	for _, c := range cells {
		lines = append(lines, c.Addon+" "+c.Kubernetes.String()+" "+c.Scenario.Name)
	}
	return strings.Join(lines, "; ")
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func refused(t *testing.T, s Selection, want string) {
	t.Helper()
	if cells, err := Plan(s); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got cells [%s] and the error\n%v\nwant an error with\n%s", listed(cells), err, want)
	}
}

func list(text string) []string { return strings.Fields(text) }

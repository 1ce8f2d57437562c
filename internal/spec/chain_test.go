package spec

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestLifeCycleCells(t *testing.T) {
	const end = "upgrade, {expect: installed}]"
	for name, c := range map[string]struct{ kubernetes, steps, want string }{
		"a chain":                 {"1.34", "[{install: {release: 1.0.0}}, {upgrade: {release: 1.1.0}}, " + end, "1.0.0 1.1.0 2.0.0 on 1.34"},
		"a missing link":          {"1.34", "[{install: {release: 0.9.0}}, " + end, "needs the release 0.9.0"},
		"a name and previous":     {"1.34", "[{install: {release: previous}}, {upgrade: {release: 1.1.0}}, " + end, "has to name its entry"},
		"one that ends early":     {"1.34", "[{install: {release: 1.0.0}}, {upgrade: {release: 1.1.0}}, {expect: installed}]", "a broken new one would pass"},
		"nothing to repeat":       {"1.34", "[install, {upgrade: {again: true}}, " + end, "none to repeat"},
		"nothing to delete":       {"1.34", "[install, {delete: {}}, " + end, "delete needs"},
		"only half an install":    {"1.34", "[{install: {breakOff: true}}, {expect: everyday}]", "never installs"},
		"a cluster upgrade":       {"1.34", "[install, {inject: cluster-upgraded}, " + end, "2.0.0 on 1.33"},
		"from an unclaimed minor": {"1.33", "[install, {inject: cluster-upgraded}, " + end, "starts on Kubernetes 1.32, which mine does not claim"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			for file, text := range map[string]string{
				"own.yaml": "steps: " + c.steps,
				"matrix.yaml": `addons: {mine: {chart: {repo: "https://example.com", chart: mine}, version: 2.0.0, ` +
					`kubernetes: 1.33-1.34, upgradeFrom: [1.0.0, 1.1.0]}}`,
			} {
				if err := os.WriteFile(filepath.Join(dir, file), []byte(text), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			cells, err := Plan(Selection{
				File: filepath.Join(dir, "matrix.yaml"), Kubernetes: c.kubernetes, Scenarios: []string{filepath.Join(dir, "own.yaml")},
			})
			var got string
			if err != nil {
				got = err.Error()
			}
			for _, cell := range cells {
				for _, release := range cell.Releases {
					got += release.Chart.Version + " "
				}
				got += "on " + cell.Shape.Boots(cell.Kubernetes).String() + " " + cell.NotApplicable
			}
			if len(cells) > 1 || !strings.Contains(got, c.want) {
				t.Errorf("got %q in %d cells, want %q", got, len(cells), c.want)
			}
		})
	}
}

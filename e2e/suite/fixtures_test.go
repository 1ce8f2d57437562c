//go:build e2e

package suite

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"

	"github.com/seatrial/seatrial/e2e"
	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/spec"
)

// holdFixturesToSilence fails the spec of a passing fixture that has a warning which the matrix does
// not allow, or an entry that matches nothing. The fixtures are ours, so either is a fault in Seatrial.
func holdFixturesToSilence(t *testing.T, o e2e.Options) {
	t.Helper()
	ours := fixtureAddons(t, o)
	AfterEach(func() {
		for _, entry := range CurrentSpecReport().ReportEntries {
			cell, ok := entry.GetRawValue().(report.Cell)
			if ok && ours[cell.Addon] && cell.Verdict == diagnose.Pass && noisy(cell) {
				Fail("A fixture must pass with no warning that is not allowed, and no unmatched entry:\n" + cell.Text())
			}
		}
	})
}

func noisy(cell report.Cell) bool { return len(cell.Unmatched) > 0 || warns(cell) }

// holdFleetToSilence fails the spec of a cell that has a warning which the matrix does not allow, whatever its verdict.
// An entry may match nothing, because real programs race.
func holdFleetToSilence() {
	// Unlike AfterEach, this can fail a spec that was skipped, as a known cell's is.
	ReportAfterEach(func(ended SpecReport) {
		for _, entry := range ended.ReportEntries {
			if cell, ok := entry.GetRawValue().(report.Cell); ok && warns(cell) {
				Fail("Mend the rule, or allow the warning in matrix.yaml if a maintainer would act on it:\n" + cell.Text())
			}
		}
	})
}

func warns(cell report.Cell) bool {
	return slices.ContainsFunc(cell.Findings, func(f report.Finding) bool { return f.Severity == diagnose.SeverityWarning && f.Allowed == "" })
}

// fixtureAddons returns the selected add-ons that are installed from fixtures/.
func fixtureAddons(t *testing.T, o e2e.Options) map[string]bool {
	t.Helper()
	fixtures, err := filepath.Abs("fixtures")
	if err != nil {
		t.Fatal(err)
	}
	cells, err := spec.Plan(spec.Selection{
		File: o.Matrix, Profile: o.Profile, Kubernetes: o.Kubernetes, Addons: o.Addons, Scenarios: o.Scenarios,
	})
	if err != nil {
		t.Fatal(err)
	}
	inFixtures := func(s spec.Source) bool { return strings.HasPrefix(s.Path, fixtures+string(filepath.Separator)) }
	ours := map[string]bool{}
	for _, c := range cells {
		r := c.Current()
		ours[c.Addon] = r.Chart != nil && inFixtures(*r.Chart) || r.Kustomize != nil && inFixtures(*r.Kustomize) ||
			slices.ContainsFunc(r.Manifests, inFixtures)
	}
	return ours
}

// Package e2e adds Seatrial's cells to a Ginkgo suite, one spec for each:
//
//	var _ = e2e.Describe("install conformance", e2e.Options{Matrix: "../../matrix.yaml"})
//
// or tests them as features of an e2e-framework environment:
//
//	e2e.Test(t, testenv, e2e.Options{Matrix: "../../matrix.yaml"}, nil)
//
// The cells run in parallel in the background, and each spec or feature waits for its own.
package e2e

import (
	"context"
	"errors"
	"os"
	"reflect"
	"testing"

	"sigs.k8s.io/e2e-framework/pkg/env"
	"sigs.k8s.io/e2e-framework/pkg/features"

	"github.com/seatrial/seatrial/internal/cli"
	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/run"
	"github.com/seatrial/seatrial/internal/spec"
)

// A Cell is one add-on on one Kubernetes version in one scenario.
type Cell struct {
	// Addon is the name in the matrix, such as "mine" or "mine/variant".
	Addon string
	// Kubernetes is the minor version, such as "1.34".
	Kubernetes string
	// Scenario is a name such as "install".
	Scenario string
}

// Describe adds a container with a spec for each cell. Call it at the top level, not inside another
// container. Its result is there to allow `var _ =`.
//
// A spec is labelled like "addon:mine", "variant:default", "k8s:1.34" and "scenario:install". Only
// the cells whose specs pass Ginkgo's filters are run. Ginkgo's JSON report has each cell's result as
// the report entry "seatrial". --flake-attempts does not run a cell again.
//
// Give each call in a package its own Options.Out.
func Describe(text string, o Options) bool {
	return describe(text, o, run.Cells)
}

// Test tests each cell as a feature of environment, and returns once the clusters are gone.
//
// A feature is named like "mine/default/1.34/install", and has the labels addon, variant, k8s and
// scenario. Only the cells whose features pass -run and the environment's filters are run.
//
// If checks is not nil, it is called for each cell whose scenario has passed. The features that it
// returns are tested against that cell's cluster, and one that fails also fails the cell, with the
// cause check-failed. The checks of different cells run concurrently.
//
// The environment's hooks and filters apply to each cell's feature, and not to those of checks. The hooks get the
// environment's configuration, not that of the cell's cluster. With --dry-run the matrix is loaded, and no cluster starts.
func Test(t *testing.T, environment env.Environment, o Options, checks func(Cell) []features.Feature) {
	t.Helper()
	test(t, environment, o, checks, run.Cells)
}

type installerKey struct{}

// Installer returns "helm3" or "helm4" for the context of a check, if the matrix or Options.Installers names the
// installer of its cell. Otherwise it returns "".
func Installer(ctx context.Context) string {
	name, _ := ctx.Value(installerKey{}).(string)
	return name
}

func withInstaller(ctx context.Context, cell spec.Cell) context.Context {
	return context.WithValue(ctx, installerKey{}, cell.Key().Installer)
}

// plan returns the options for a run, and its cells. If that fails, no earlier report is left to be read as this one's.
func (o Options) plan() (run.Options, []spec.Cell, error) {
	var r run.Options
	for _, f := range run.Flags {
		if f.Go != "" {
			f.Value(&r).Set(reflect.ValueOf(o).FieldByName(f.Go))
		}
	}
	if o.Check != nil {
		r.Check = o.check
	}
	cells, err := cli.Plan(&r, os.Stderr)
	if err == nil && len(cells) == 0 {
		err = emptyPlan(r.Selection)
	}
	if err != nil {
		cli.WithdrawReport(r.Out)
	}
	return r, cells, err
}

// emptyPlan returns what the command line would say of a run with no cell, if its exit status would not be 0.
func emptyPlan(s spec.Selection) error {
	part, err := s.Part()
	if err != nil {
		return err
	}
	return shortfall(report.Report{ChangedSince: s.ChangedSince, Plan: part})
}

// shortfall fails a suite whose run does not pass, although no spec or feature has failed.
func shortfall(r report.Report) error {
	if why := r.Shortfall(); why != "" {
		return errors.New(why)
	}
	return nil
}

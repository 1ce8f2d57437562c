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
	"cmp"
	"context"
	"testing"

	"github.com/onsi/gomega"
	"sigs.k8s.io/e2e-framework/pkg/env"
	"sigs.k8s.io/e2e-framework/pkg/envconf"
	"sigs.k8s.io/e2e-framework/pkg/features"

	"github.com/seatrial/seatrial/internal/cli"
	"github.com/seatrial/seatrial/internal/run"
	"github.com/seatrial/seatrial/internal/spec"
)

// Options select the cells and say how to run them. They mean what the flags of `seatrial run`
// mean, with the same defaults and SEATRIAL_ variables. Paths are relative to the working directory.
type Options struct {
	// Matrix is -f, Profile is --profile, and Kubernetes is --k8s.
	Matrix, Profile, Kubernetes string
	// Addons is --addon, and Scenarios is --scenario.
	Addons, Scenarios []string
	// ImageDirs is --images.
	ImageDirs []string
	// Mirror is --mirror, and Out is --out.
	Mirror, Out string
	// Parallel is --parallel.
	Parallel int

	// Check, if set, is called for each cell whose scenario has passed, while its cluster is still there.
	// A failed assertion on g, or a panic, fails the cell with the cause check-failed.
	//
	// Checks run concurrently and outside their specs. They must assert through g, and call neither
	// Gomega's global Expect and Eventually nor Ginkgo, which all act on whichever spec is waiting.
	Check func(ctx context.Context, g gomega.Gomega, cell Cell, cluster *envconf.Config)
}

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
// the cells whose specs pass Ginkgo's filters are run.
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
func Test(t *testing.T, environment env.Environment, o Options, checks func(Cell) []features.Feature) {
	t.Helper()
	test(t, environment, o, checks, run.Cells)
}

func (o Options) runOptions() (run.Options, error) {
	r, err := cli.Defaults()
	r.Selection = spec.Selection{
		File: o.Matrix, Profile: o.Profile, Kubernetes: o.Kubernetes, Addons: o.Addons, Scenarios: o.Scenarios,
	}
	r.ImageDirs, r.Mirror, r.Out, r.Parallel = o.ImageDirs, o.Mirror, cmp.Or(o.Out, r.Out), o.Parallel
	if o.Check != nil {
		r.Check = o.check
	}
	return r, err
}

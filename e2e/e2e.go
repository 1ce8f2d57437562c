// Package e2e adds Seatrial's cells to a Ginkgo suite, one spec for each:
//
//	var _ = e2e.Describe("install conformance", e2e.Options{Matrix: "../../matrix.yaml"})
//
// The cells run in parallel in the background, and each spec waits for its own.
package e2e

import (
	"cmp"
	"context"

	"github.com/onsi/gomega"
	"sigs.k8s.io/e2e-framework/pkg/envconf"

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

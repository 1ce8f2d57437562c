package e2e

import (
	"context"

	"github.com/onsi/gomega"
	"sigs.k8s.io/e2e-framework/pkg/envconf"
)

// Options select the cells and say how to run them. They mean what the flags of `seatrial run`
// mean, with the same defaults and SEATRIAL_ variables. Paths are relative to the working directory.
type Options struct {
	// Check, if set, is called for each cell whose scenario has passed, while its cluster is still there.
	// A failed assertion on g, or a panic, fails the cell with the cause check-failed.
	//
	// Checks run concurrently and outside their specs. They must assert through g, and call neither
	// Gomega's global Expect and Eventually nor Ginkgo, which all act on whichever spec is waiting.
	Check func(ctx context.Context, g gomega.Gomega, cell Cell, cluster *envconf.Config)

	// The other fields are generated from the table of flags.

	Matrix       string   // --file
	Profile      string   // --profile
	Addons       []string // --addon
	Kubernetes   string   // --k8s
	Scenarios    []string // --scenario
	Installers   []string // --installer
	ChangedSince string   // --changed-since
	Values       []string // --values
	Set          []string // --set
	Images       []string // --image
	Namespace    string   // --namespace
	UpgradeFrom  string   // --upgrade-from
	Shard        string   // --shard
	ImageDirs    []string // --images
	Mirror       string   // --mirror
	Provider     string   // --provider
	Context      string   // --context
	APIBinaries  string   // --api-binaries
	NodeImage    string   // --node-image
	NewerKubelet bool     // --newer-kubelet
	Offline      bool     // --offline
	Out          string   // --out
	Parallel     int      // --parallel
	Repeat       int      // --repeat
	Shuffle      uint64   // --shuffle
	Fresh        bool     // --fresh
	Reuse        bool     // --reuse
	KeepFailed   bool     // --keep-failed
	Verbose      bool     // --verbose
}

// Package spec reads matrix, add-on and scenario files and turns them into cells.
// It touches neither a cluster nor the network.
package spec

import (
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/internal/versions"
)

// A Cell is one add-on or variant on one Kubernetes version in one scenario.
// Everything in it is resolved: paths are absolute and defaults are filled in.
// Its maps, lists and pointers are shared with other cells, and must not be changed.
type Cell struct {
	// Addon is the name in the matrix, such as "mine" or "mine/variant".
	Addon      string
	Kubernetes versions.Kubernetes
	Scenario   *Scenario
	// Shape is the add-on's cluster with the scenario's laid over it.
	Shape Shape
	// NotApplicable, when set, says why the cell needs no cluster and what would make it apply.
	NotApplicable string

	// Releases lists the add-on's releases, oldest first, with the values for this scenario merged in.
	// The last is under test. An older one is there only if the scenario installs it.
	Releases []Release
	// From names the older release, where upgradeFrom lists several.
	From string
	// Previous names the release that "upgradeFrom: previous" has found, and NoPrevious says why it has found none.
	Previous, NoPrevious string
	// Setting names the values that `explore` has added to the release under test.
	Setting string
	// SameRelease is set where the older release is the one under test, and only its installer differs.
	SameRelease bool
	// DefaultInstaller is set where the user named no installer for the release under test.
	DefaultInstaller bool
	// Requires lists the prerequisites in the order that they go in.
	Requires []Release
	// RequiresFrom has the older releases of the prerequisites that the scenario upgrades, under their names.
	RequiresFrom []Release
	// PlainValues are the chart's values without the variant's, where the variant changes them and installs the same chart.
	PlainValues map[string]any
	// Images maps an image name, without a tag, to what is served in its place.
	Images     map[string]string
	Intercepts []string
	// Allow and Known hold only the entries that apply to this version and scenario.
	Allow, Known []Exception
	// Watch is how long each container has to stay up, where that is longer than usual.
	Watch time.Duration
	// Claimed lists the minors that the add-on claims, such as "1.23". Empty means all.
	Claimed []string

	// PrerequisiteImages is like Images, for the prerequisites, which are not under test.
	PrerequisiteImages map[string]string
	// Selector is what --addon takes to pick this add-on or variant and no other.
	Selector string
}

// Current returns the release under test.
func (c Cell) Current() Release {
	if len(c.Releases) == 0 {
		return Release{}
	}
	return c.Releases[len(c.Releases)-1]
}

// Older returns the release that an upgrade starts from, or nil if there is none.
func (c Cell) Older() *Release {
	if len(c.Releases) < 2 {
		return nil
	}
	return &c.Releases[0]
}

// A Release is one thing to install. Exactly one of Chart, Manifests, Kustomize and Command is set.
type Release struct {
	// Name is the add-on's or the prerequisite's name, without a variant.
	Name string
	// Entry is the name by which a scenario's steps ask for this entry of upgradeFrom. It is empty unless they do.
	Entry     string
	Chart     *Source
	Manifests []Source
	Kustomize *Source
	Command   *Commands

	// ReleaseName and Namespace are empty where the user gave none: their defaults come from the package.
	ReleaseName, Namespace string
	// Values are all values files and inline values, merged as Helm would.
	Values map[string]any
	// Set holds --set arguments, which apply after Values.
	Set        []string
	Wait       bool
	ServerSide bool
	Timeout    time.Duration
	Expect     []Expectation
	// Smoke is the workload that shows that this release does its job.
	Smoke *Smoke

	// Installer names what installs the release, unless a step says `via`.
	Installer string
	// ApplyCRDs applies a chart's crds/ folder before an upgrade, which Helm does not do.
	ApplyCRDs bool
	// SkipHelmTest leaves out the helm test that follows an install or an upgrade.
	SkipHelmTest bool
}

// DefaultTimeout is how long an add-on has to come up when it names no timeout.
const DefaultTimeout = 3 * time.Minute

// releaseWatch is the Watch of the install cell in the release profile. It outlasts the two minutes for which a manager
// of controller-runtime waits for its caches before it exits.
const releaseWatch = 150 * time.Second

// A Key identifies a cell within a plan. An axis on which the add-on does not vary is empty.
type Key struct {
	Addon      string `json:"addon"`
	Kubernetes string `json:"kubernetes"` // such as 1.34
	Scenario   string `json:"scenario"`
	Installer  string `json:"installer,omitempty"` // if the matrix or --installer names it
	// FromInstaller installs the older release, where that is not Installer.
	FromInstaller string `json:"fromInstaller,omitempty"`
	// From names the older release, where upgradeFrom lists several.
	From string `json:"from,omitempty"`
	// Setting names the values that `explore` has added.
	Setting string `json:"setting,omitempty"`
}

// Key returns the cell's identity.
func (c Cell) Key() Key {
	k := Key{Addon: c.Addon, Kubernetes: c.Kubernetes.String(), Scenario: c.Scenario.Name, From: c.From, Setting: c.Setting}
	if c.DefaultInstaller {
		return k
	}
	k.Installer = c.Current().Installer
	if older := c.Older(); older != nil && older.isChart() && older.Installer != k.Installer {
		k.FromInstaller = older.Installer
	}
	return k
}

// Qualifiers tells a cell from the others of its add-on, version and scenario, as in ["helm3-to-helm4", "from 1.2.0"].
// It is empty for a matrix that names no installers and one upgradeFrom at most.
func (k Key) Qualifiers() []string {
	var from string
	if k.From != "" {
		from = "from " + k.From
	}
	return slices.DeleteFunc([]string{k.installers(), from, k.Setting}, func(word string) bool { return word == "" })
}

// installers spells the installer axis as --installer takes it.
func (k Key) installers() string {
	if k.FromInstaller == "" {
		return k.Installer
	}
	return k.FromInstaller + handover + k.Installer
}

// Column tells the cell from the others of its add-on and version: "install", or "upgrade (helm4, from 1.2.0)".
func (k Key) Column() string {
	qualifiers := k.Qualifiers()
	if len(qualifiers) == 0 {
		return k.Scenario
	}
	return k.Scenario + " (" + strings.Join(qualifiers, ", ") + ")"
}

package spec

import (
	"cmp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/versions"
)

// The installers' names, in a matrix, a scenario, a flag and a report alike.
const (
	Helm3            = "helm3"
	Helm4            = "helm4"
	GitOps           = "gitops"
	Flux             = "flux"
	Kubectl          = "kubectl"
	CommandInstaller = "command"
)

// An installerRow says what an installer takes, and how a cell comes to have it.
type installerRow struct {
	name  string
	takes func(Release) bool
	// listed is set where `installers` and --installer can name it, and via where a scenario's step can.
	listed, via bool
	// defaultFrom is the first minor on which it is the default, in the place of the rows above. Zero means never.
	defaultFrom int
}

var installerTable = []installerRow{
	{name: Helm3, takes: Release.isChart, listed: true, defaultFrom: 1},
	// Helm 4 writes by server-side apply, which is stable from 1.22. Before, it is absent or refuses valid objects.
	{name: Helm4, takes: Release.isChart, listed: true, defaultFrom: 22},
	{name: GitOps, takes: Release.isChart, via: true},
	{name: Flux, takes: Release.isChart, via: true},
	{name: Kubectl, takes: Release.isManifests, defaultFrom: 1},
	{name: CommandInstaller, takes: Release.isCommand, defaultFrom: 1},
}

func (r Release) isChart() bool     { return r.Chart != nil }
func (r Release) isCommand() bool   { return r.Command != nil }
func (r Release) isManifests() bool { return len(r.Manifests) > 0 || r.Kustomize != nil }

// Installers lists the names of all installers.
func Installers() []string { return installersWith[string](func(installerRow) bool { return true }) }

// ListedInstallers lists the names that `installers` and --installer take.
func ListedInstallers() []string { return installersWith[string](installerRow.isListed) }

func (r installerRow) isListed() bool { return r.listed }

func installersWith[Name ~string](trait func(installerRow) bool) (names []Name) {
	for _, row := range installerTable {
		if trait(row) {
			names = append(names, Name(row.name))
		}
	}
	return names
}

// TakenBy reports whether the installer of that name can install the release.
func (r Release) TakenBy(name string) bool {
	return slices.ContainsFunc(installerTable, func(row installerRow) bool { return row.name == name && row.takes(r) })
}

// InstallerOn returns the release's installer if that can install it, and otherwise the default on a version of Kubernetes.
func (r Release) InstallerOn(kubernetes versions.Kubernetes) string {
	if r.TakenBy(r.Installer) {
		return r.Installer
	}
	for _, row := range slices.Backward(installerTable) {
		if row.takes(r) && row.defaultFrom > 0 && kubernetes.Minor >= row.defaultFrom {
			return row.name
		}
	}
	return ""
}

// Installer names what installs the release under test, whether or not the user has named it.
func (c Cell) Installer() string {
	name := c.Current().Installer
	for _, step := range c.Scenario.Steps {
		switch {
		case step.Install == nil:
		case !c.Current().TakenBy(string(step.Install.Via)):
			return c.Current().Installer
		default:
			name = string(step.Install.Via)
		}
	}
	return name
}

// installedBy returns a copy of the cell in which each release has its installer: that of the pair, or else the default.
func (c Cell) installedBy(pair installerPair) Cell {
	c.DefaultInstaller = pair.current == ""
	c.Releases = slices.Clone(c.Releases)
	c.Requires = slices.Clone(c.Requires)
	if c.Older() == nil && pair.older != pair.current {
		c.Releases = append(c.Releases, c.Current())
		c.SameRelease = true
	}
	for i := range c.Releases {
		c.Releases[i].Installer = cmp.Or(pair.older, c.Scenario.Installer)
	}
	c.Releases[len(c.Releases)-1].Installer = cmp.Or(pair.current, c.Scenario.Installer)
	for _, releases := range [][]Release{c.Releases, c.Requires} {
		for i, release := range releases {
			releases[i].Installer = release.InstallerOn(c.Shape.Boots(c.Kubernetes))
		}
	}
	return c
}

// handover joins the installer of the older release to the one that upgrades it.
const (
	handover = "-to-"
	helmMove = Helm3 + handover + Helm4
)

// An installer is an entry of installers.
type installer string

var allInstallers = installersWith[installer](installerRow.isListed)

func (i installer) check(at position) error { return oneOf(at, "installer", i, allInstallers) }

// Via names an installer that a step puts in the place of the release's own.
type Via string

var allVias = installersWith[Via](func(row installerRow) bool { return row.via })

func (v Via) check(at position) error { return oneOf(at, "via", v, allVias) }

// checkInstallers refuses "installers: []", which would select no cell.
func checkInstallers(at position, list []installer) error {
	if list != nil && len(list) == 0 {
		return at.key("installers").errorf("the list of installers is empty; leave the key out for the default")
	}
	return nil
}

// An installerPair is one value of the installer axis: what installs the older release, and what the one under test.
// The zero pair stands for the defaults.
type installerPair struct{ older, current string }

var helm3ToHelm4 = installerPair{Helm3, Helm4}

// An installerName picks cells by their installer, or by the move from one to the other.
type installerName string

var allInstallerNames = append(installersWith[installerName](func(installerRow) bool { return true }), helmMove)

func (n installerName) check(at position) error { return oneOf(at, "installer", n, allInstallerNames) }

func (n installerName) picks(c Cell) bool {
	key := c.Key()
	key.Installer = c.Installer()
	return string(n) == key.installers()
}

// pairsOf returns a pair for each installer, and the move from Helm 3 to Helm 4 where both are named.
func pairsOf(list []installer) (pairs []installerPair) {
	for _, i := range allInstallers {
		if slices.Contains(list, i) {
			pairs = append(pairs, installerPair{string(i), string(i)})
		}
	}
	if slices.Contains(list, Helm3) && slices.Contains(list, Helm4) {
		pairs = append(pairs, helm3ToHelm4)
	}
	return pairs
}

// parseInstallers reads --installer. It also takes the move alone, so that its cell can be repeated.
func parseInstallers(values []string) ([]installerPair, error) {
	if len(values) == 0 {
		return nil, nil
	}
	var list []installer
	var errs problems
	for _, w := range flagWords("--installer", strings.Split(strings.Join(values, ","), ",")) {
		errs.add(oneOf(w.position, "installer", w.text, append(ListedInstallers(), helmMove)))
		list = append(list, installer(w.text))
	}
	pairs := pairsOf(list)
	if slices.Contains(list, helmMove) && !slices.Contains(pairs, helm3ToHelm4) {
		pairs = append(pairs, helm3ToHelm4)
	}
	return pairs, errs.err()
}

// pairsFor returns the pairs that make a difference to a scenario. Older is the release that it starts from.
func pairsFor(pairs []installerPair, scenario *Scenario, older, current Release) (distinct []installerPair) {
	if len(pairs) == 0 || current.Chart == nil || !scenario.usesHelm() {
		return []installerPair{{}}
	}
	for _, pair := range pairs {
		switch {
		case older.Chart == nil:
			pair.older = ""
		case !scenario.upgradesOlder():
			pair.older = pair.current
		}
		distinct = append(distinct, pair)
	}
	return lists.Unique(distinct)
}

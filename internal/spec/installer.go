package spec

import (
	"cmp"
	"slices"
	"strings"
)

// The installers that a matrix can name.
const (
	Helm3 = "helm3"
	Helm4 = "helm4"
)

// handover joins the installer of the older release to the one that upgrades it, as in "helm3-to-helm4".
const handover = "-to-"

// An installer is an entry of installers.
type installer string

var allInstallers = []installer{Helm3, Helm4}

func (i installer) check(at position) error { return oneOf(at, "installer", i, allInstallers) }

// checkInstallers refuses "installers: []", which would select no cell.
func checkInstallers(at position, list []installer) error {
	if list != nil && len(list) == 0 {
		return at.key("installers").errorf("the list of installers is empty; leave the key out for the default")
	}
	return nil
}

// An installerPair is one value of the installer axis: what installs the older release, and what the one under test.
// The zero pair leaves the choice to the engine.
type installerPair struct{ older, current string }

var helm3ToHelm4 = installerPair{Helm3, Helm4}

// An installerName names a pair: an installer, or the move from one to the other.
type installerName string

var allInstallerNames = []installerName{Helm3, Helm4, Helm3 + handover + Helm4}

func (n installerName) check(at position) error { return oneOf(at, "installer", n, allInstallerNames) }

// name takes a chart that names no installer for Helm 3's.
func (p installerPair) name() installerName {
	if p == helm3ToHelm4 {
		return Helm3 + handover + Helm4
	}
	return installerName(cmp.Or(p.current, Helm3))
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
	const move = Helm3 + handover + Helm4
	if len(values) == 0 {
		return nil, nil
	}
	var list []installer
	var errs problems
	for _, w := range flagWords("--installer", strings.Split(strings.Join(values, ","), ",")) {
		errs.add(installerName(w.text).check(w.position))
		list = append(list, installer(w.text))
	}
	pairs := pairsOf(list)
	if slices.Contains(list, move) && !slices.Contains(pairs, helm3ToHelm4) {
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
		if !slices.Contains(distinct, pair) {
			distinct = append(distinct, pair)
		}
	}
	return distinct
}

package spec

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/versions"
)

// A row is the scenarios of one target on one version.
type row struct {
	target
	kubernetes versions.Kubernetes
	scenarios  []*Scenario

	// The rest is filled in by resolveRow.
	layers  layers
	current resolved
	needed  prerequisites
	images  map[string]string
	// plain is the add-on without the variant, where that is the same chart.
	plain  *resolved
	starts []start
	// older has the releases of starts. It stays empty where no scenario installs one.
	older      []olderRelease
	installers []installerPair
}

// An olderRelease is a start, resolved. Without a release, upgrades start from the one under test.
type olderRelease struct {
	name string
	*resolved
	// previous is what "previous" has found, if the start asks for that.
	previous Previous
}

// rowsOf orders the picks, and drops those that come twice.
func rowsOf(picks []pick) (rows []row) {
	slices.SortStableFunc(picks, func(a, b pick) int {
		return cmp.Or(strings.Compare(a.addon, b.addon), strings.Compare(a.variant, b.variant), a.kubernetes.Minor-b.kubernetes.Minor)
	})
	for _, same := range lists.GroupBy(picks, func(p pick) string { return p.String() + " " + p.kubernetes.String() }) {
		scenarios := lists.Unique(lists.Map(same, func(p pick) *Scenario { return p.scenario }))
		rows = append(rows, row{target: same[0].target, kubernetes: same[0].kubernetes, scenarios: scenarios})
	}
	return rows
}

// resolveRow works out what the cells of a row have in common, and drops the scenarios that no change concerns.
func (l *library) resolveRow(r *row, f flags) (err error) {
	if r.layers, err = l.layersOf(position{}, r.target); err != nil {
		return err
	}
	f.top.position = r.layers[len(r.layers)-1].position
	r.layers = append(r.layers, layer{variant: &f.top, inMatrix: true})

	var errs problems
	errs.add(l.matrix.Addons[name(r.addon)].checkPatterns())
	r.current, err = l.resolve(r.addon, r.layers, r.kubernetes)
	errs.add(err)
	r.current.flagValues = f.values
	r.current.release.Set = f.set
	r.needed.upgrades = slices.ContainsFunc(r.scenarios, (*Scenario).upgradesOlder)
	errs.add(l.require(&r.needed, r.current.Requires, r.kubernetes, []string{r.addon}))
	r.images, err = resolveImages(r.current.position, r.current.Images)
	errs.add(err)
	r.installers = replaced(pairsOf(replaced(l.matrix.Installers, r.current.Installers)), f.installers)
	r.starts = startsOf(r.current.UpgradeFrom, f.upgradeFrom)
	r.scenarios = l.changed(r)
	if r.current.given() {
		errs.add(l.resolveStarts(r))
		r.plain = l.resolvePlain(r)
	}
	return errs.err()
}

// resolvePlain returns nil for an add-on that cannot do without its variants. Its own cells report its mistakes.
func (l *library) resolvePlain(r *row) *resolved {
	chart := r.current.release.Chart
	if r.variant == "" || chart == nil {
		return nil
	}
	ls, err := l.layersOf(position{}, target{addon: r.addon})
	if err != nil {
		return nil
	}
	plain, err := l.resolve(r.addon, append(ls, r.layers[len(r.layers)-1]), r.kubernetes)
	if err != nil || !reflect.DeepEqual(plain.release.Chart, chart) {
		return nil
	}
	plain.flagValues = r.current.flagValues
	return &plain
}

// plainValues returns the add-on's values in a scenario without the variant's, or nil if they are the same.
func (l *library) plainValues(r *row, scenario string, current Release) map[string]any {
	if r.plain == nil {
		return nil
	}
	plain, _ := l.releaseIn(r.plain, scenario)
	switch {
	case len(current.Values) == 0 || reflect.DeepEqual(plain.Values, current.Values):
		return nil
	case plain.Values == nil:
		return map[string]any{}
	}
	return plain.Values
}

// resolveStarts checks every entry of upgradeFrom, but searches for the previous release only if a scenario installs it.
func (l *library) resolveStarts(r *row) error {
	var errs problems
	wanted := slices.ContainsFunc(r.scenarios, (*Scenario).needsOlder)
	for _, s := range r.starts {
		if own, _ := s.longForm(r.current.sources); own.asksForPrevious() && !wanted {
			continue
		}
		older, previous, err := l.resolveOlder(s.upgradeFrom, r.current, r.layers, r.kubernetes)
		errs.add(err)
		r.older = append(r.older, olderRelease{s.name, older, previous})
	}
	for _, scenario := range r.scenarios {
		if len(r.starts) > 0 {
			errs.add(scenario.checkReachesCurrent())
		}
	}
	return errs.err()
}

// cellsOf multiplies a row's scenarios by its older releases and its installers, where these make a difference.
func (l *library) cellsOf(r *row) (cells []Cell) {
	claimed, claims := r.layers.claimed(), r.layers.claims(r.kubernetes)
	common := Cell{
		Addon: r.String(), Selector: l.selector(r.target), Kubernetes: r.kubernetes, Claimed: claimOf(claimed),
		Images: r.images, PrerequisiteImages: r.needed.images, Intercepts: r.current.Intercepts,
	}
	common.Requires = lists.Map(r.needed.releases, func(prerequisite resolved) Release { return prerequisite.release })
	for _, scenario := range r.scenarios {
		c := common
		c.Scenario = scenario
		if l.everyClaim && scenario.Name == "install" {
			c.Watch = releaseWatch
		}
		c.Shape = l.matrix.Clusters[name(r.current.Cluster.text)].with(scenario.Cluster)
		current, hasValues := l.releaseIn(&r.current, scenario.Name)
		c.PlainValues = l.plainValues(r, scenario.Name, current)
		c.RequiresFrom = r.needed.olderFor(c)
		chain, brokenChain := l.chainOf(r, scenario)
		olders := []olderRelease{{}}
		if scenario.installsOlder() && len(scenario.chain()) == 0 && len(r.older) > 0 {
			olders = r.older
		}
		for _, older := range olders {
			c.From = older.name
			c.Releases = slices.Concat(chain, []Release{current})
			c.Previous = older.previous.Name
			c.NoPrevious = older.previous.None
			if older.resolved != nil {
				release, _ := l.releaseIn(older.resolved, scenario.Name)
				c.Releases = []Release{release, current}
			}
			c.NotApplicable = cmp.Or(c.outsideClaims(claimed, claims, r.needed.unclaimed), r.whyNoMinorBefore(c), brokenChain,
				c.unmetNeed(hasValues, r.whyNoOlder(c)))
			for _, pair := range pairsFor(r.installers, scenario, c.Releases[0], current) {
				cell := c.installedBy(pair)
				cell.Allow = exceptionsFor(r.current.Allow, cell)
				cell.Known = exceptionsFor(r.current.Known, cell)
				cells = append(cells, cell)
			}
		}
	}
	return cells
}

func (r *row) whyNoOlder(c Cell) string {
	switch {
	case len(r.starts) == 0:
		return "there is no older release; add upgradeFrom to the add-on, or give --upgrade-from"
	case c.Scenario.installsOlder() && c.Older() == nil:
		return "there is no older release: " + c.NoPrevious
	}
	return ""
}

// whyNoMinorBefore says why a cell that upgrades its cluster has no minor to start on.
func (r *row) whyNoMinorBefore(c Cell) string {
	switch before := c.Shape.Boots(c.Kubernetes); {
	case !c.Shape.Behind:
	case before == c.Kubernetes:
		return fmt.Sprintf("this scenario starts on the minor before, and %s is the oldest that Seatrial runs", before)
	case !r.layers.claims(before):
		return fmt.Sprintf("this scenario starts on Kubernetes %s, which %s does not claim", before, c.Addon)
	}
	return ""
}

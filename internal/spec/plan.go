package spec

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/versions"
)

// Plan returns the selected cells, ordered by the add-on's name, then by version, then as the scenarios were
// named. Every error is one of usage or configuration, and may have a line for each of several mistakes.
func Plan(s Selection) ([]Cell, error) {
	cells, shard, err := s.plan()
	if err != nil {
		return nil, err
	}
	return shard.of(cells), nil
}

// plan returns the cells of all shards, and the shard that is selected.
func (s Selection) plan() ([]Cell, shard, error) {
	var errs problems
	f, err := s.parse()
	errs.add(err)
	m, err := s.matrix()
	if errs.add(err); len(errs) > 0 {
		return nil, shard{}, errs
	}
	cells, err := s.cells(m, f)
	return cells, f.shard, err
}

func (s Selection) cells(m matrix, f flags) ([]Cell, error) {
	m.addRelease()
	l, err := newLibrary(m, f.Scenarios)
	if err != nil {
		return nil, err
	}
	if s.Release() {
		l.matrix.Kubernetes, l.everyClaim = nil, true
	}
	picks, err := l.choose(s.Profile, f.block)
	if err != nil {
		return nil, err
	}
	var cells []Cell
	var errs problems
	for _, row := range rowsOf(picks) {
		more, err := l.cells(row, f)
		errs.add(err)
		cells = append(cells, more...)
	}
	hasChart := slices.ContainsFunc(cells, func(c Cell) bool { return c.Release.Chart != nil })
	if len(errs) == 0 && len(s.Set)+len(s.Values) > 0 && !hasChart {
		errs.add(errors.New("--set and --values are for charts, and none is selected"))
	}
	return cells, errs.err()
}

// A row is the scenarios of one target on one version.
type row struct {
	target
	kubernetes versions.Release
	scenarios  []*Scenario
}

// rowsOf orders the picks, and drops those that come twice.
func rowsOf(picks []pick) (rows []row) {
	order := func(a, b pick) int {
		return cmp.Or(strings.Compare(a.addon, b.addon), strings.Compare(a.variant, b.variant), a.kubernetes.Minor-b.kubernetes.Minor)
	}
	slices.SortStableFunc(picks, order)
	for i, p := range picks {
		if i == 0 || order(picks[i-1], p) != 0 {
			rows = append(rows, row{target: p.target, kubernetes: p.kubernetes})
		}
		if last := &rows[len(rows)-1]; !slices.Contains(last.scenarios, p.scenario) {
			last.scenarios = append(last.scenarios, p.scenario)
		}
	}
	return rows
}

func (l *library) cells(r row, f flags) ([]Cell, error) {
	ls, err := l.layersOf(position{}, r.target)
	if err != nil {
		return nil, err
	}
	f.top.position = ls[len(ls)-1].position
	ls = append(ls, layer{variant: &f.top})

	var errs problems
	current, err := l.resolve(r.addon, ls, r.kubernetes)
	errs.add(err)
	var before *resolved
	if p := current.UpgradeFrom; p != nil && !p.cleared() && current.given() {
		resolved, err := l.resolvePrevious(current, ls, r.kubernetes)
		errs.add(err)
		before = &resolved
	}
	var needed prerequisites
	errs.add(l.require(&needed, current.Requires, r.kubernetes, []string{r.addon}))
	images, err := resolveImages(current.position, current.Images)
	if errs.add(err); len(errs) > 0 {
		return nil, errs
	}

	claimed, claims := ls.claimed(), ls.claims(r.kubernetes)
	var cells []Cell
	for _, scenario := range r.scenarios {
		c := Cell{
			Addon: r.String(), Selector: l.selector(r.target), Kubernetes: r.kubernetes, Scenario: scenario,
			Shape:  l.matrix.Clusters[name(current.Cluster.text)].with(scenario.Cluster),
			Images: images, PrerequisiteImages: needed.images, Smoke: current.release.Smoke, Intercepts: current.Intercepts,
			Allow:   exceptionsFor(current.Allow, r.kubernetes, scenario.Name),
			Known:   exceptionsFor(current.Known, r.kubernetes, scenario.Name),
			Claimed: claimOf(claimed),
		}
		var hasValues bool
		if c.Release, hasValues = current.in(scenario.Name); c.Release.Chart != nil {
			c.Release.Values, c.Release.Set = MergeValues(c.Release.Values, f.values), f.set
		}
		if before != nil {
			release, _ := before.in(scenario.Name)
			c.Previous, c.PreviousSmoke = &release, release.Smoke
			c.Releases = append(c.Releases, release)
		}
		c.Releases = append(c.Releases, c.Release)
		for _, release := range needed.releases {
			if release.Chart != nil {
				release.Values = MergeValues(release.Values, nil)
			}
			c.Requires = append(c.Requires, release)
		}
		c.NotApplicable = cmp.Or(c.outsideClaims(claimed, claims, needed.unclaimed), c.unmetNeed(hasValues))
		cells = append(cells, c)
	}
	return cells, nil
}

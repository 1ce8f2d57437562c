package spec

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/internal/versions"
)

const (
	// defaultProfile is used where --profile is not given.
	defaultProfile = "default"
	// releaseProfile exists in every matrix. Where it names no versions, it takes all that are claimed.
	releaseProfile = "release"
	maxCells       = 100_000
)

// A pick is a cell that is selected but not yet resolved.
type pick struct {
	target
	kubernetes versions.Kubernetes
	scenario   *Scenario
}

// choose returns the cells that a profile and the flags select. The same cell may come twice.
func (l *library) choose(profileName string, flags block) ([]pick, error) {
	p := l.matrix.Profiles[name(cmp.Or(profileName, defaultProfile))]
	implicit := profileName == ""
	switch {
	case p == nil && !implicit:
		return nil, position{origin: "--profile"}.unknown("profile", profileName, namesOf(l.matrix.Profiles))
	case p == nil, implicit && flags.Addons != nil && flags.Kubernetes != nil && flags.Scenarios != nil:
		return l.combine(flags, nil)
	case p.Include == nil && implicit:
		return l.combine(flags.over(p.block), nil)
	}
	wanted, err := l.expandAddons(flags.Addons)
	if err != nil {
		return nil, err
	}
	picks, err := l.narrow(p, flags, wanted)
	if err != nil {
		return nil, err
	}
	for _, w := range flags.Addons {
		switch named := []word{w}; {
		case slices.ContainsFunc(picks, func(c pick) bool { return c.namedBy(named) }):
		case implicit:
			outside, err := l.combine(block{named, flags.Kubernetes, flags.Scenarios, nil}.over(p.block), nil)
			if err != nil {
				return nil, err
			}
			picks = append(picks, outside...)
		default:
			return nil, w.errorf("the profile %q has no cell of %s that the flags leave; drop --profile to run other cells", profileName, w.text)
		}
	}
	if len(picks) == 0 {
		return nil, fmt.Errorf("--k8s and --scenario leave no cell of the profile %q, which names single cells; "+
			"give --addon, --k8s and --scenario without --profile to run others",
			cmp.Or(profileName, defaultProfile))
	}
	return picks, nil
}

// narrow returns a profile's cells. The flags replace its lists, or filter the cells that it includes.
func (l *library) narrow(p *profile, flags block, wanted []target) (picks []pick, err error) {
	scenarios, err := l.scenarios.expand(flags.Scenarios)
	if err != nil {
		return nil, err
	}
	blocks := p.Include
	if blocks == nil {
		blocks = []block{{Kubernetes: flags.Kubernetes, Scenarios: flags.Scenarios}}
	}
	for _, b := range blocks {
		b = b.over(p.block).over(block{Kubernetes: flags.Kubernetes})
		more, err := l.combine(b, func(own []target) []target {
			if flags.Addons == nil {
				return own
			}
			// A variant that only the definition has counts as part of its add-on.
			extra := slices.DeleteFunc(slices.Clone(wanted), func(t target) bool { return b.Addons != nil && !t.namedBy(b.Addons) })
			return slices.DeleteFunc(append(own, extra...), func(t target) bool { return !t.namedBy(flags.Addons) })
		})
		if err != nil {
			return nil, err
		}
		picks = append(picks, slices.DeleteFunc(more, func(c pick) bool {
			return flags.Kubernetes != nil && !flags.Kubernetes.Has(c.kubernetes) || scenarios != nil && !slices.Contains(scenarios, c.scenario)
		})...)
		if len(picks) > maxCells {
			return nil, errTooManyCells
		}
	}
	return picks, nil
}

// over fills the lists that b lacks from base.
func (b block) over(base block) block {
	b.Addons = replaced(base.Addons, b.Addons)
	b.Kubernetes = replaced(base.Kubernetes, b.Kubernetes)
	if b.Scenarios == nil {
		b.Scenarios = base.Scenarios
		b.VariantScenarios = replaced(base.VariantScenarios, b.VariantScenarios)
	}
	return b
}

var errTooManyCells = fmt.Errorf("the selection has more than the limit of %d cells", maxCells)

// combine multiplies out a block, with the matrix's lists and then the defaults for those that it lacks.
// Filter, if set, narrows its add-ons before any of their files is read.
func (l *library) combine(b block, filter func([]target) []target) (picks []pick, err error) {
	b = b.over(block{Kubernetes: l.matrix.Kubernetes, Scenarios: l.matrix.Scenarios})
	b = b.over(block{Addons: flagWords("", namesOf(l.matrix.Addons)), Scenarios: []word{{text: groupBasic}}})
	targets, err := l.expandAddons(b.Addons)
	if err != nil {
		return nil, err
	}
	ofAddons, err := l.scenarios.expand(b.Scenarios)
	if err != nil {
		return nil, err
	}
	ofVariants, err := l.scenarios.expand(replaced(b.Scenarios, b.VariantScenarios))
	if err != nil {
		return nil, err
	}
	if filter != nil {
		targets = filter(targets)
	}
	for _, t := range targets {
		scenarios := ofVariants
		if l.standsForAddon(t) {
			scenarios = ofAddons
		}
		releases := b.Kubernetes
		if releases == nil {
			ls, err := l.layersOf(position{}, t)
			if err != nil {
				return nil, err
			}
			releases = l.defaultVersions(ls.claimed())
		}
		if len(picks)+len(releases)*len(scenarios) > maxCells {
			return nil, errTooManyCells
		}
		for _, release := range releases {
			for _, scenario := range scenarios {
				picks = append(picks, pick{t, release, scenario})
			}
		}
	}
	return picks, nil
}

// defaultVersions returns what an add-on runs on where no version is named.
func (l *library) defaultVersions(claimed versions.Set) versions.Set {
	switch {
	case len(claimed) == 0:
		return versions.Set{versions.Latest()} // for a cell that says why it does not apply
	case l.everyClaim:
		return claimed
	}
	return claimed[len(claimed)-1:]
}

// addRelease gives the matrix a release profile, unless it has its own.
func (m *matrix) addRelease() {
	if m.Profiles == nil {
		m.Profiles = map[name]*profile{}
	}
	m.Profiles[releaseProfile] = cmp.Or(m.Profiles[releaseProfile], &profile{})
}

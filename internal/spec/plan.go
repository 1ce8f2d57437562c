package spec

import (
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
		l.matrix.Kubernetes = nil
		l.everyClaim = true
	}
	picks, err := l.choose(s.Profile, f.block)
	if err != nil {
		return nil, err
	}
	l.history = s.History
	if l.changes, err = s.changeFilter(m); err != nil {
		return nil, err
	}
	var cells []Cell
	var errs problems
	var hasChart bool
	for _, r := range rowsOf(picks) {
		if errs.add(l.resolveRow(&r, f)) {
			continue
		}
		hasChart = hasChart || r.current.Chart != nil
		if cells = append(cells, l.cellsOf(&r)...); len(cells) > maxCells {
			return nil, errTooManyCells
		}
	}
	switch {
	case len(errs) > 0 || hasChart:
	case len(s.Set)+len(s.Values) > 0:
		errs.add(errors.New("--set and --values are for charts, and none is selected"))
	case len(s.Installers) > 0:
		errs.add(errors.New("--installer is for charts, and none is selected"))
	}
	return cells, errs.err()
}

// A target is an add-on of the matrix, or one of its variants.
type target struct{ addon, variant string }

func (t target) String() string { return strings.TrimSuffix(t.addon+"/"+t.variant, "/") }

// namedBy reports whether one of the words names t, or the add-on that it belongs to.
func (t target) namedBy(words []word) bool {
	return slices.ContainsFunc(words, func(w word) bool {
		return w.text == t.addon || w.text == t.String() || t.variant == "" && w.text == t.addon+"/"+baseVariant
	})
}

// expandAddons turns names into targets. A bare name takes in the variants that the matrix lists.
func (l *library) expandAddons(words []word) ([]target, error) {
	var targets []target
	var errs problems
	for _, w := range words {
		base, variant, one := strings.Cut(w.text, "/")
		switch a := l.matrix.Addons[name(base)]; {
		case a == nil && builtinAddons()[name(base)] != nil:
			errs.add(w.errorf("%s is built in, but not in the matrix: add \"%[1]s: {use: %[1]s}\" under addons", base))
		case a == nil:
			errs.add(w.unknown("add-on", base, namesOf(l.matrix.Addons)))
		case !one:
			if !a.VariantsOnly || len(a.Variants) == 0 {
				targets = append(targets, target{base, ""})
			}
			for _, variant := range namesOf(a.Variants) {
				targets = append(targets, target{base, variant})
			}
		case variant == baseVariant:
			targets = append(targets, target{base, ""})
		default:
			if a.Variants[name(variant)] == nil {
				_, err := l.layersOf(w.position, target{base, variant})
				errs.add(err)
			}
			targets = append(targets, target{base, variant})
		}
	}
	return targets, errs.err()
}

// standsForAddon reports whether t is the add-on itself, or the first variant of one that runs only as variants.
func (l *library) standsForAddon(t target) bool {
	a := l.matrix.Addons[name(t.addon)]
	return t.variant == "" || a.VariantsOnly && len(a.Variants) > 0 && t.variant == namesOf(a.Variants)[0]
}

func (l *library) layersOf(at position, t target) (layers, error) {
	s, err := l.stack(l.matrix.Addons[name(t.addon)], true)
	if err != nil {
		return nil, err
	}
	return s.pick(at, t.variant)
}

// selector returns what --addon takes to pick t alone.
func (l *library) selector(t target) string {
	if t.variant == "" && len(l.matrix.Addons[name(t.addon)].Variants) > 0 {
		return t.addon + "/" + baseVariant
	}
	return t.String()
}

// claimed returns the versions of Kubernetes that the add-on claims.
func (ls layers) claimed() versions.Set {
	return slices.DeleteFunc(versions.All(), func(r versions.Kubernetes) bool { return !ls.claims(r) })
}

package report

import (
	"cmp"
	"maps"
	"slices"

	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/spec"
)

// A defect is one cause on one object of one add-on, across all the cells that found it.
type defect struct {
	defectKey
	Versions  string
	Scenarios []string
	// First is the index of the first cell that has it, and finding is what that cell says.
	First   int
	finding Finding
	found   map[int]bool
}

type defectKey struct {
	Severity             diagnose.Severity
	Cause, Addon, Object string
}

// defects groups the root findings of all cells.
func defects(r Report) []*defect {
	var g grouping
	for i, c := range r.Cells {
		for _, f := range c.unallowed() {
			g.add(c.Key(), i, f)
		}
	}
	return g.defects(r)
}

// A grouping collects findings into defects.
type grouping struct {
	all   []*defect
	byKey map[defectKey]*defect
}

func (g *grouping) add(cell spec.Key, index int, f Finding) *defect {
	key := defectKey{f.Severity, f.Cause, cell.Addon, f.subject()}
	d := g.byKey[key]
	if d == nil {
		if g.byKey == nil {
			g.byKey = map[defectKey]*defect{}
		}
		d = &defect{defectKey: key, First: index, finding: f, found: map[int]bool{}}
		d.Object = f.Object
		g.byKey[key] = d
		g.all = append(g.all, d)
	}
	if d.Object != f.Object {
		d.Object = key.Object
	}
	d.found[minor(cell.Kubernetes)] = true
	if !slices.Contains(d.Scenarios, cell.Column()) {
		d.Scenarios = append(d.Scenarios, cell.Column())
	}
	return d
}

// defects returns what was collected from r: errors first, and then by cause.
func (g *grouping) defects(r Report) []*defect {
	tried := map[[2]string][]int{}
	for _, c := range r.Cells {
		if key := [2]string{c.Addon, c.Key().Column()}; c.Verdict.Judged() {
			tried[key] = append(tried[key], minor(c.Kubernetes))
		}
	}
	for _, d := range g.all {
		var minors []int
		for _, scenario := range d.Scenarios {
			minors = append(minors, tried[[2]string{d.Addon, scenario}]...)
		}
		d.Versions = versionRange(slices.Sorted(maps.Keys(d.found)), minors)
	}
	slices.SortStableFunc(g.all, func(a, b *defect) int {
		return cmp.Or(cmp.Compare(a.Severity, b.Severity), cmp.Compare(a.Cause, b.Cause))
	})
	return g.all
}

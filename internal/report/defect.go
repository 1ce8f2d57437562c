package report

import (
	"cmp"
	"slices"

	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/spec"
)

// A sighting is a root finding in one cell, which has that index in the report.
type sighting struct {
	Finding
	cell  spec.Key
	index int
}

// A defect is one cause on one object of one add-on, across all the cells that found it.
type defect struct {
	// Finding is what the first of those cells says, and First is its index.
	Finding
	First           int
	Addon, Versions string
	Scenarios       []string

	sightings []sighting
}

// defects groups the root findings of all cells.
func defects(r Report) []defect { return r.group(r.sightings()) }

func (r Report) sightings() (all []sighting) {
	for i, c := range r.Cells {
		for _, f := range c.unallowed() {
			all = append(all, sighting{f, c.Key(), i})
		}
	}
	return all
}

// group makes defects of sightings in r: errors first, and then by cause.
func (r Report) group(sightings []sighting) (all []defect) {
	tried := map[[2]string][]int{}
	for _, c := range r.Cells {
		if key := [2]string{c.Addon, c.Key().Column()}; c.Verdict.Judged() {
			tried[key] = append(tried[key], minor(c.Kubernetes))
		}
	}
	key := func(s sighting) [4]string { return [4]string{string(s.Severity), s.Cause, s.cell.Addon, s.subject()} }
	for _, seen := range lists.GroupBy(sightings, key) {
		d := defect{Finding: seen[0].Finding, First: seen[0].index, Addon: seen[0].cell.Addon, sightings: seen}
		if slices.ContainsFunc(seen, func(s sighting) bool { return s.Object != d.Object }) {
			d.Object = d.subject()
		}
		d.Scenarios = lists.Unique(lists.Map(seen, func(s sighting) string { return s.cell.Column() }))
		var minors []int
		for _, scenario := range d.Scenarios {
			minors = append(minors, tried[[2]string{d.Addon, scenario}]...)
		}
		d.Versions = versionRange(lists.Sorted(lists.Map(seen, func(s sighting) int { return minor(s.cell.Kubernetes) })), minors)
		all = append(all, d)
	}
	slices.SortStableFunc(all, func(a, b defect) int {
		return cmp.Or(cmp.Compare(a.Severity, b.Severity), cmp.Compare(a.Cause, b.Cause))
	})
	return all
}

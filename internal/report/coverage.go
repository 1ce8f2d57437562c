package report

import (
	"maps"
	"slices"

	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/versions"
)

// A coverage sets the versions that one add-on claims beside what its cells showed.
type coverage struct {
	addon string
	// claimed is ascending. It holds all the versions that Seatrial has if claimsAll is set.
	claimed   []int
	claimsAll bool
	cells     map[int][]*Cell
	// scenarios are those in which a cell was judged.
	scenarios []string
}

func coverages(r Report) []coverage {
	var all []coverage
	for _, g := range grids(r) {
		cover := coverage{addon: g.Addon, cells: map[int][]*Cell{}}
		claimed, judged := map[int]bool{}, map[string]bool{}
		for _, i := range g.cells {
			c := &r.Cells[i]
			cover.cells[minor(c.Kubernetes)] = append(cover.cells[minor(c.Kubernetes)], c)
			cover.claimsAll = cover.claimsAll || len(c.Claimed) == 0
			if c.Verdict.Judged() {
				judged[c.Key().Column()] = true
			}
			for _, version := range c.Claimed {
				claimed[minor(version)] = true
			}
		}
		if cover.claimsAll {
			for _, release := range versions.All() {
				claimed[release.Minor] = true
			}
		}
		cover.claimed = slices.Sorted(maps.Keys(claimed))
		cover.scenarios = slices.DeleteFunc(g.Columns, func(s string) bool { return !judged[s] })
		all = append(all, cover)
	}
	return all
}

// minors lists the versions that are claimed or have a cell.
func (v coverage) minors() []int {
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Clone(v.claimed), maps.Keys(v.cells)))))
}

// has reports whether a cell on the version has a verdict that passes the test.
func (v coverage) has(minor int, test func(diagnose.Verdict) bool) bool {
	return slices.ContainsFunc(v.cells[minor], func(c *Cell) bool { return test(c.Verdict) })
}

// where groups the versions by what describe says of their cells. It says nothing of a cell to leave it out.
func (v coverage) where(describe func(*Cell) string) []row {
	return v.byWords(func(minor int) string {
		var words []string
		for _, c := range v.cells[minor] {
			if text := describe(c); text != "" {
				words = append(words, text)
			}
		}
		return some(words)
	})
}

// byWords groups the versions by what describe says of each, and drops those of which it says nothing.
// A group's Label is its range of versions.
func (v coverage) byWords(describe func(minor int) string) []row {
	var groups []row
	minors := map[string][]int{}
	for _, m := range v.minors() {
		if words := describe(m); words != "" {
			if minors[words] = append(minors[words], m); len(minors[words]) == 1 {
				groups = append(groups, row{Text: words})
			}
		}
	}
	for i, g := range groups {
		groups[i].Label = versionRange(minors[g.Text], nil)
	}
	return groups
}

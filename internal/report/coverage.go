package report

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/seatrial/seatrial/internal/lists"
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

func coverages(r Report) (all []coverage) {
	for _, g := range grids(r) {
		v := coverage{addon: g.Addon, cells: map[int][]*Cell{}}
		judged := map[string]bool{}
		for _, s := range g.slots {
			v.cells[minor(s.Kubernetes)] = append(v.cells[minor(s.Kubernetes)], s.Cell)
			v.claimsAll = v.claimsAll || len(s.Claimed) == 0
			v.claimed = append(v.claimed, lists.Map(s.Claimed, minor)...)
			judged[s.Key().Column()] = judged[s.Key().Column()] || s.Verdict.Judged()
		}
		if v.claimsAll {
			v.claimed = append(v.claimed, lists.Map(versions.All(), func(k versions.Kubernetes) int { return k.Minor })...)
		}
		v.claimed = lists.Sorted(v.claimed)
		v.scenarios = lists.Filter(g.Columns, func(column string) bool { return judged[column] })
		all = append(all, v)
	}
	return all
}

// where groups the versions by what describe says of their cells. It says nothing of a cell to leave it out.
func (v coverage) where(describe func(*Cell) string) []row {
	return v.byWords(func(minor int) string { return some(lists.Without(lists.Map(v.cells[minor], describe), []string{""})) })
}

// byWords groups the versions that are claimed or have a cell by what describe says of each, and drops those of which it says nothing.
// A group's Label is its range of versions.
func (v coverage) byWords(describe func(minor int) string) (groups []row) {
	for _, minors := range lists.GroupBy(lists.Sorted(slices.AppendSeq(slices.Clone(v.claimed), maps.Keys(v.cells))), describe) {
		if words := describe(minors[0]); words != "" {
			groups = append(groups, row{versionRange(minors, nil), words})
		}
	}
	return groups
}

// versionRange formats the ascending minors in found as "1.15–1.17, 1.20". It says "from" or
// "up to" only where the neighbouring version was tried and is free of the defect.
func versionRange(found, tried []int) string {
	first, last := found[0], found[len(found)-1]
	if unbroken := last-first+1 == len(found); unbroken && first < last && len(tried) > 0 {
		switch {
		case last == slices.Max(tried) && slices.Contains(tried, first-1):
			return fmt.Sprintf("from 1.%d", first)
		case first == slices.Min(tried) && slices.Contains(tried, last+1):
			return fmt.Sprintf("up to 1.%d", last)
		}
	}
	set := versions.Set(lists.Map(found, func(minor int) versions.Kubernetes { return versions.Kubernetes{Minor: minor} }))
	return strings.NewReplacer(",", ", ", "-", "–").Replace(set.String())
}

// minor returns 34 for "v1.34.2", and 0 for what is no Kubernetes version.
func minor(version string) int {
	_, rest, _ := strings.Cut(version, ".")
	digits, _, _ := strings.Cut(rest, ".")
	n, err := strconv.Atoi(digits)
	if err != nil {
		return 0
	}
	return n
}

package report

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// A grid lays out one add-on's cells by version and scenario.
type grid struct {
	Addon     string
	Scenarios []string
	Rows      []gridRow
	cells     []int
}

type gridRow struct {
	Kubernetes string
	// Slots has an entry for each scenario, which is nil where no cell was planned.
	Slots []*slot
}

// A slot is a cell and its index in the report.
type slot struct {
	Index int
	*Cell
}

// grids returns a grid for each add-on, in the report's order, with versions ascending.
func grids(r Report) []grid {
	var all []grid
	place := map[string]int{}
	for i, c := range r.Cells {
		if _, ok := place[c.Addon]; !ok {
			place[c.Addon] = len(all)
			all = append(all, grid{Addon: c.Addon})
		}
		g := &all[place[c.Addon]]
		g.cells = append(g.cells, i)
		if !slices.Contains(g.Scenarios, c.Scenario) {
			g.Scenarios = append(g.Scenarios, c.Scenario)
		}
	}
	for i := range all {
		all[i].fill(r.Cells)
	}
	return all
}

func (g *grid) fill(cells []Cell) {
	for _, i := range g.cells {
		c := &cells[i]
		at := slices.IndexFunc(g.Rows, func(r gridRow) bool { return r.Kubernetes == c.Kubernetes })
		if at < 0 {
			at = len(g.Rows)
			g.Rows = append(g.Rows, gridRow{c.Kubernetes, make([]*slot, len(g.Scenarios))})
		}
		g.Rows[at].Slots[slices.Index(g.Scenarios, c.Scenario)] = &slot{i, c}
	}
	slices.SortStableFunc(g.Rows, func(a, b gridRow) int { return cmp.Compare(minor(a.Kubernetes), minor(b.Kubernetes)) })
}

// Mark is the cell's entry in a grid, which reads without colour.
func (s slot) Mark() string {
	signs := map[Verdict]string{Pass: "✓", Partial: "◐", Known: "≈", Fail: "✗", Error: "‼", Skipped: "○"}
	if s.Verdict == NotApplicable {
		return "– n/a"
	}
	mark := cmp.Or(signs[s.Verdict], "?") + " " + Plain(string(s.Verdict))
	if s.Verdict == Pass && len(s.Findings) > 0 {
		mark += ", " + plural(len(s.Findings), "warning")
	}
	return mark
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

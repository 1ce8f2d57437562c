package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/spec"
)

// A grid lays out one add-on's cells by version and scenario.
type grid struct {
	Addon   string
	Columns []string
	Rows    []gridRow
	cells   []int
}

type gridRow struct {
	Kubernetes string
	// Slots has an entry for each column, which is nil where no cell was planned.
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
	}
	for i := range all {
		all[i].fill(r.Cells)
	}
	return all
}

// compareColumns is the one order of every grid: the built-in scenarios as the manual lists them, then others by name.
func compareColumns(a, b spec.Key) int {
	builtin := spec.Builtin()
	rank := func(k spec.Key) int {
		if i := slices.IndexFunc(builtin, func(s *spec.Scenario) bool { return s.Name == k.Scenario }); i >= 0 {
			return i
		}
		return len(builtin)
	}
	return cmp.Or(rank(a)-rank(b), strings.Compare(a.Scenario, b.Scenario), strings.Compare(a.Column(), b.Column()))
}

func (g *grid) fill(cells []Cell) {
	keys := map[string]spec.Key{}
	for _, i := range g.cells {
		keys[cells[i].Key().Column()] = cells[i].Key()
	}
	for _, k := range slices.SortedFunc(maps.Values(keys), compareColumns) {
		g.Columns = append(g.Columns, k.Column())
	}
	for _, i := range g.cells {
		c := &cells[i]
		at := slices.IndexFunc(g.Rows, func(r gridRow) bool { return minor(r.Kubernetes) == minor(c.Kubernetes) })
		if at < 0 {
			at = len(g.Rows)
			g.Rows = append(g.Rows, gridRow{c.Kubernetes, make([]*slot, len(g.Columns))})
		}
		// A cell that got no cluster has the planned patch version, which may not be the one that ran.
		if c.Verdict.Judged() {
			g.Rows[at].Kubernetes = c.Kubernetes
		}
		g.Rows[at].Slots[slices.Index(g.Columns, c.Key().Column())] = &slot{i, c}
	}
	slices.SortStableFunc(g.Rows, func(a, b gridRow) int { return cmp.Compare(minor(a.Kubernetes), minor(b.Kubernetes)) })
}

var signs = map[diagnose.Verdict]string{
	diagnose.Pass: "✓", diagnose.Partial: "◐", diagnose.Known: "≈", diagnose.Fail: "✗", diagnose.Error: "‼", diagnose.Skipped: "○",
}

// Mark is the cell's entry in a grid, which reads without colour.
func (s slot) Mark() string { return strings.Join(append([]string{s.Sign()}, s.Notes()...), ", ") }

// Sign is the verdict with its symbol.
func (s slot) Sign() string {
	if s.Verdict == diagnose.NotApplicable {
		return "– n/a"
	}
	return cmp.Or(signs[s.Verdict], "?") + " " + Plain(string(s.Verdict))
}

// Notes are what the verdict alone would hide.
func (s slot) Notes() []string {
	var notes []string
	if s.Flaky {
		notes = append(notes, "flaky")
	}
	warnings := len(s.unallowed())
	if (s.Verdict == diagnose.Pass || s.Verdict == diagnose.Partial) && warnings > 0 {
		notes = append(notes, plural(warnings, "warning"))
	}
	if allowed := len(s.Findings) - warnings; allowed > 0 {
		notes = append(notes, fmt.Sprint(allowed, " allowed"))
	}
	return notes
}

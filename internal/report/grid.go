package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/spec"
)

// A grid lays out one add-on's cells by version and scenario.
type grid struct {
	Addon   string
	Columns []string
	Rows    []gridRow
	slots   []slot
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
	return lists.Map(lists.GroupBy(r.slots(), func(s slot) string { return s.Addon }), gridOf)
}

func (r Report) slots() (all []slot) {
	for i := range r.Cells {
		all = append(all, slot{i, &r.Cells[i]})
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

func gridOf(slots []slot) grid {
	keys := lists.Map(slots, slot.Key)
	slices.SortFunc(keys, compareColumns)
	g := grid{Addon: slots[0].Addon, Columns: lists.Unique(lists.Map(keys, spec.Key.Column)), slots: slots}
	for _, onVersion := range lists.GroupBy(slots, func(s slot) int { return minor(s.Kubernetes) }) {
		row := gridRow{onVersion[0].Kubernetes, make([]*slot, len(g.Columns))}
		for _, s := range onVersion {
			// A cell that got no cluster has the planned patch version, which may not be the one that ran.
			if s.Verdict.Judged() {
				row.Kubernetes = s.Kubernetes
			}
			row.Slots[slices.Index(g.Columns, s.Key().Column())] = &s
		}
		g.Rows = append(g.Rows, row)
	}
	slices.SortFunc(g.Rows, func(a, b gridRow) int { return minor(a.Kubernetes) - minor(b.Kubernetes) })
	return g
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

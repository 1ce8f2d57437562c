package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/spec"
)

// A change is one of the three lists of a comparison, with each defect once.
type change struct {
	// Kind is "new", "fixed" or "standing".
	Kind    string
	Defects []*defect
}

func (r Report) changes() []change {
	if r.Baseline == nil {
		return nil
	}
	index := map[spec.Key]int{}
	for i, c := range r.Cells {
		index[c.Key()] = i
	}
	list := func(kind string, failures []Failure) change {
		var g grouping
		for _, f := range failures {
			cause := cmp.Or(f.Cause, "no longer fails")
			g.add(f.Key, index[f.Key], Finding{Cause: cause, Object: f.Object, Identity: f.Identity})
		}
		return change{kind, g.defects(r)}
	}
	return []change{list("new", r.Baseline.New), list("fixed", r.Baseline.Fixed), list("standing", r.Baseline.Standing)}
}

// changeTally counts defects, and not the cells that have them: "Against the baseline: 1 new, 0 fixed, 2 standing".
func changeTally(changes []change) string {
	counts := lists.Map(changes, func(c change) string { return fmt.Sprintf("%d %s", len(c.Defects), c.Kind) })
	return "Against the baseline: " + strings.Join(counts, ", ")
}

// failing returns the test for whether a cell makes the exit status 1. A baseline excuses nothing in a release.
func (r Report) failing() func(Cell) bool {
	if r.Baseline == nil || r.Release {
		return func(c Cell) bool { return c.Verdict == diagnose.Fail }
	}
	news := map[spec.Key]bool{}
	for _, f := range r.Baseline.New {
		news[f.Key] = true
	}
	return func(c Cell) bool { return c.Verdict == diagnose.Fail && news[c.Key()] }
}

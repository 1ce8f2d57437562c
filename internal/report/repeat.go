package report

import (
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/lists"
)

// worstFirst orders the verdicts.
var worstFirst = []Verdict{Fail, Error, Skipped, Known, Partial, Pass, NotApplicable}

// worse reports whether v comes before other. What is no verdict counts as an error.
func (v Verdict) worse(other Verdict) bool {
	rank := func(v Verdict) int {
		if !slices.Contains(worstFirst, v) {
			v = Error
		}
		return slices.Index(worstFirst, v)
	}
	return rank(v) < rank(other)
}

// Fold makes one cell of its repeated runs. The first of the worst stands for them all, so that nothing is
// retried into a pass. A single run is returned as it is.
func Fold(runs []Cell) Cell {
	var worst Cell
	var verdicts []Verdict
	for i, c := range runs {
		if verdicts = append(verdicts, c.Verdict); i == 0 || c.Verdict.worse(worst.Verdict) {
			worst = c
		}
	}
	if len(runs) > 1 {
		worst.Runs = verdicts
		worst.Flaky = slices.Min(verdicts) != slices.Max(verdicts)
	}
	return worst
}

// runs lists the verdicts of a repeated cell: "pass, fail, pass".
func (c Cell) runs() string {
	words := lists.Map(c.Runs, func(v Verdict) string { return string(v) })
	return Plain(strings.Join(words, ", "))
}

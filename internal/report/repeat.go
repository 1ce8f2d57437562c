package report

import (
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/lists"
)

// Fold makes one cell of its repeated runs. The first of the worst stands for them all, so that nothing is
// retried into a pass. A single run is returned as it is.
func Fold(runs []Cell) Cell {
	var worst Cell
	var verdicts []diagnose.Verdict
	for i, c := range runs {
		if verdicts = append(verdicts, c.Verdict); i == 0 || c.Verdict.Worse(worst.Verdict) {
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
	words := lists.Map(c.Runs, func(v diagnose.Verdict) string { return string(v) })
	return Plain(strings.Join(words, ", "))
}

package run

import (
	"context"
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/spec"
)

// repeat runs a cell as often as the options ask. Each run after the first has its own folder of evidence.
func (l *lab) repeat(ctx context.Context, cell spec.Cell, progress func(string), onOpened openedFunc) Result {
	first := l.runCell(ctx, cell, "", progress, onOpened)
	if l.options.Repeat < 2 || first.Evidence == "" {
		return first
	}
	results := []Result{first}
	runs := []report.Cell{first.Cell}
	for n := 2; n <= l.options.Repeat; n++ {
		numbered := func(what string) { progress(fmt.Sprintf("run %d: %s", n, what)) }
		next := l.runCell(ctx, cell, fmt.Sprint("_run", n), numbered, nil)
		results = append(results, next)
		runs = append(runs, next.Cell)
	}
	folded := report.Fold(runs)
	return Result{folded, results[slices.Index(folded.Runs, folded.Verdict)].run}
}

package run

import (
	"context"
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/spec"
)

// repeat runs a cell as often as the options ask. Each run after the first has its own folder of evidence.
func (env *environment) repeat(ctx context.Context, cell spec.Cell, progress func(string), onOpened openedFunc) Result {
	first := env.runCell(ctx, cell, "", progress, onOpened)
	if env.options.Repeat < 2 || first.Evidence == "" {
		return first
	}
	results := []Result{first}
	runs := []report.Cell{first.Cell}
	for n := 2; n <= env.options.Repeat; n++ {
		numbered := func(what string) { progress(fmt.Sprintf("run %d: %s", n, what)) }
		next := env.runCell(ctx, cell, report.RunSuffix(n), numbered, nil)
		results = append(results, next)
		runs = append(runs, next.Cell)
	}
	folded := report.Fold(runs)
	return Result{folded, results[slices.Index(folded.Runs, folded.Verdict)].run}
}

package run

import (
	"context"
	"fmt"

	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/spec"
)

// repeat runs a cell as often as the options ask. Each run after the first has its own folder of evidence.
func (l *lab) repeat(ctx context.Context, cell spec.Cell, progress func(string)) report.Cell {
	first := l.runCell(ctx, cell, "", progress)
	if l.options.Repeat < 2 || first.Evidence == "" {
		return first
	}
	runs := []report.Cell{first}
	for n := 2; n <= l.options.Repeat; n++ {
		runs = append(runs, l.runCell(ctx, cell, fmt.Sprint("_run", n), func(what string) { progress(fmt.Sprintf("run %d: %s", n, what)) }))
	}
	return report.Fold(runs)
}

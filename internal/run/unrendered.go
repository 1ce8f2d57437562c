package run

import (
	"context"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/scenario"
)

// unrendered judges a package that no cluster could install. For any other, the result has no finding.
func (r *cellRun) unrendered(ctx context.Context) scenario.Result {
	result := scenario.JudgeUnrendered(ctx, r.cell, r.packages.current, r.redactor)
	// Only a cluster can show whether the other causes of a known entry are still there.
	for _, known := range r.cell.Known {
		if len(absent(known, result.Findings)) > 0 {
			return scenario.Result{}
		}
	}
	return result
}

// judgeRender reports whether the cell has failed for a package that does not render.
func (r *cellRun) judgeRender(ctx context.Context) (failed bool, err error) {
	result := r.unrendered(ctx)
	if !result.Failed() {
		return false, nil
	}
	r.note(result, result.Judged)
	return true, r.redactor.Write(r.dir, evidence.Record{Evidence: result.Judged})
}

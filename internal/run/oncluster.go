package run

import (
	"context"
	"errors"

	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/rescue"
	"github.com/seatrial/seatrial/internal/scenario"
)

// onCluster runs the scenario once. withheld is the index of the prerequisite whose turn it is, or -1.
func (r *cellRun) onCluster(ctx context.Context, dir string, withheld int) error {
	var outcome error
	err := r.borrow(ctx, withheld, func(live *scenario.Live) (report.Verdict, bool) {
		result, err := r.runScenario(ctx, live, dir)
		r.noteCluster(live.Trial.Cluster)
		if err == nil {
			err = rescue.Do(func() error { return r.finish(ctx, live.Trial, &result) })
		}
		outcome = errors.Join(err, rescue.Do(func() error { return r.save(ctx, dir, live, result) }))
		verdict, _, _ := judge(r.cell, r.findings, outcome)
		return verdict, true
	})
	r.result.Kubeconfig = r.kept
	return errors.Join(outcome, err)
}

package run

import (
	"context"
	"time"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/scenario"
)

// acquire gets a cluster, and puts each stage of that on the timeline.
func (r *cellRun) acquire(ctx context.Context) (*cluster.Cluster, error) {
	stage, began := "", time.Now()
	next := func(name string) {
		if stage != "" {
			r.span("cluster", stage, began, time.Now())
		}
		stage, began = name, time.Now()
	}
	defer next("")
	return r.pool.Acquire(ctx, r.cell.Kubernetes, r.cell.Shape, func(name string) {
		next(r.redactor.Text(name))
		r.progress(name)
	})
}

// giveBack ends the loan of a cluster, after a trial that ended with outcome.
func (r *cellRun) giveBack(ctx context.Context, c *cluster.Cluster, live *scenario.Live, outcome error) (err error) {
	verdict, _, _ := judge(r.cell, r.findings, outcome)
	// An API server ends with the run, and the next cell needs an existing cluster to itself.
	wanted := r.options.KeepFailed && ctx.Err() == nil && !verdict.OK()
	if wanted && c.Can(evidence.RunsPods, evidence.Disposable) && c.Keep() == nil {
		live.Detach()
		r.result.Kubeconfig = c.Kubeconfig
		return nil
	}
	began := time.Now()
	if !c.Can(evidence.Disposable) {
		r.progress("remove what was installed")
		ctx = context.WithoutCancel(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	if !c.Can(evidence.Disposable) {
		err = live.Leave(ctx)
	}
	live.Close(ctx)
	if verdict == report.Error {
		c.MarkDirty()
	}
	r.pool.Release(c)
	r.span("cluster", "give the cluster back", began, time.Now())
	return err
}

package run

import (
	"context"
	"time"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/step"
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
	return r.pool.Acquire(ctx, r.cell.Kubernetes, r.cell.Shape, func(name string) { next(r.redactor.Text(name)); r.progress(name) })
}

// giveBack ends the loan of a cluster, after a trial that ended with outcome.
func (r *cellRun) giveBack(ctx context.Context, c *cluster.Cluster, actor *step.Actor, outcome error) (err error) {
	verdict, _, _ := judge(r.cell, r.findings, outcome)
	// An API server ends with the run, and the next cell needs an existing cluster to itself.
	if r.options.KeepFailed && ctx.Err() == nil && !verdict.OK() && c.Whole() && c.Keep() == nil {
		// Faults stay in force, so that the user sees what the judge saw.
		actor.Stop()
		r.result.Kubeconfig = c.Kubeconfig
		return nil
	}
	began := time.Now()
	if c.Borrowed {
		r.progress("remove what was installed")
		ctx = context.WithoutCancel(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	if c.Borrowed {
		err = actor.Adopt(ctx)
		actor.Leave(ctx)
	}
	actor.Close(ctx)
	if verdict == report.Error {
		c.Spoil()
	}
	r.pool.Release(c)
	r.span("cluster", "give the cluster back", began, time.Now())
	return err
}

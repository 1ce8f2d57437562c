package run

import (
	"context"
	"fmt"
	"time"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/scenario"
	"github.com/seatrial/seatrial/internal/trial"
)

// borrow starts a trial on a cluster, for as long as use runs. withheld is the index of the prerequisite whose turn it is, or -1.
// use returns the verdict on what it did, and whether the cluster may be kept to show that.
func (r *cellRun) borrow(ctx context.Context, withheld int, use func(*scenario.Live) (report.Verdict, bool)) error {
	c, err := r.acquire(ctx)
	if err != nil {
		return err
	}
	var live *scenario.Live
	givenBack := false
	defer func() {
		if givenBack {
			return
		}
		// The trial did not start, or there was a panic around it.
		if live != nil {
			live.Detach()
		}
		c.MarkDirty()
		r.pool.Release(c)
	}()
	r.noteCluster(c)
	subject := trial.Subject{Cell: r.cell, Current: r.packages.current, Previous: r.packages.previous, Later: r.packages.later}
	if r.options.Selection.Release() {
		subject.Public = r.images.Public
	}
	live, err = scenario.Start(ctx, c, scenario.Options{
		Subject: subject, Requires: r.packages.requires, Withheld: withheld, Redactor: r.redactor, Observer: observer{r},
	})
	if err != nil {
		return err
	}
	verdict, mayKeep := use(live)
	err = r.giveBack(ctx, c, live, verdict, mayKeep)
	givenBack = true
	return err
}

func (r *cellRun) noteCluster(c *cluster.Cluster) {
	// A cluster that starts on the minor before counts only once it has been upgraded.
	if !r.cell.Shape.Behind || c.Minor == r.cell.Kubernetes.Minor {
		r.result.Kubernetes, r.result.NodeImage, r.result.NodeImageID = c.Version, c.Image, c.ImageID
	}
	if r.result.Kubelet = c.Kubelet; c.Kubelet != "" {
		r.notExercised(fmt.Sprintf("the kubelet of %s: that of %s ran in its place", c.Version, c.Kubelet))
	}
	if !c.Can(evidence.Disposable) && len(r.options.ImageDirs) > 0 {
		r.notExercised("--images: an existing cluster pulls for itself")
	}
}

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
	r.noteAsked()
	return r.pool.Acquire(ctx, r.cell.Kubernetes, r.cell.Shape, func(name string) {
		next(r.redactor.Text(name))
		r.progress(name)
	})
}

// giveBack ends the loan of a cluster.
func (r *cellRun) giveBack(ctx context.Context, c *cluster.Cluster, live *scenario.Live, verdict report.Verdict, mayKeep bool) (err error) {
	// An API server ends with the run, and the next cell needs an existing cluster to itself.
	wanted := r.options.KeepFailed && mayKeep && ctx.Err() == nil && !verdict.OK()
	if wanted && c.Can(evidence.RunsPods, evidence.Disposable) && c.Keep() == nil {
		live.Detach()
		r.kept = c.Kubeconfig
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

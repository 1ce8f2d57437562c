package run

import (
	"context"
	"time"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/rescue"
	"github.com/seatrial/seatrial/internal/scenario"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/trial"
)

// onCluster borrows a cluster, and executes a program on it.
func (r *cellRun) onCluster(ctx context.Context, program scenario.Program) error {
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
	check := func(ctx context.Context, namespace string) error {
		return r.options.Check(ctx, r.cell, Access{Config: c.Config, Kubeconfig: c.Kubeconfig, Namespace: namespace})
	}
	live, err = scenario.Start(ctx, c, scenario.Options{
		Subject: subject, Requires: r.packages.requires, RequiresFrom: r.packages.requiresFrom,
		GoCheck: check, Redactor: r.redactor, Observer: r,
	})
	if err != nil {
		return err
	}
	r.fail(rescue.Do(func() error { return r.execute(ctx, program, live) }))
	r.giveBack(ctx, c, live)
	givenBack = true
	return nil
}

func (r *cellRun) noteCluster(c *cluster.Cluster) {
	// A cluster that starts on the minor before counts only once it has been upgraded.
	if !r.cell.Shape.Behind || c.Minor == r.cell.Kubernetes.Minor {
		r.result.Kubernetes = c.Version
		r.result.NodeImage = c.Image
		r.result.NodeImageID = c.ImageID
	}
	if r.result.Kubelet = c.Kubelet; c.Kubelet != "" {
		r.omit("the kubelet of "+c.Version, "that of "+c.Kubelet+" ran in its place")
	}
	if !c.Can(spec.Disposable) && len(r.options.ImageDirs) > 0 {
		r.omit("--images", "an existing cluster pulls for itself")
	}
}

// acquire gets a cluster, and puts each stage of that on the timeline.
func (r *cellRun) acquire(ctx context.Context) (*cluster.Cluster, error) {
	stage, began := "", time.Now()
	next := func(name string) {
		if stage != "" {
			r.span("cluster", stage, began, time.Now())
		}
		stage = name
		began = time.Now()
	}
	defer next("")
	defer func(asked time.Time) { r.waited += time.Since(asked) }(began)
	r.noteAsked()
	return r.pool.Acquire(ctx, r.cell.Kubernetes, r.cell.Shape, func(name string) {
		next(r.redactor.Text(name))
		r.Progress(name)
	})
}

// giveBack ends the loan of a cluster.
func (r *cellRun) giveBack(ctx context.Context, c *cluster.Cluster, live *scenario.Live) {
	verdict := r.decide().Verdict
	// An API server ends with the run, and the next cell needs an existing cluster to itself.
	wanted := r.options.KeepFailed && ctx.Err() == nil && !verdict.OK()
	if wanted && c.Can(spec.RunsPods, spec.Disposable) && c.Keep() == nil {
		live.Detach()
		r.result.Kubeconfig = c.Kubeconfig
		return
	}
	began := time.Now()
	if !c.Can(spec.Disposable) {
		r.Progress("remove what was installed")
		ctx = context.WithoutCancel(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	if !c.Can(spec.Disposable) {
		live.Leave(ctx)
	}
	live.Close(ctx)
	if verdict == diagnose.Error {
		c.MarkDirty()
	}
	r.pool.Release(c)
	r.span("cluster", "give the cluster back", began, time.Now())
}

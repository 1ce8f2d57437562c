package run

import (
	"context"
	"errors"
	"fmt"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/rescue"
	"github.com/seatrial/seatrial/internal/scenario"
	"github.com/seatrial/seatrial/internal/trial"
)

// onCluster runs the scenario once. withheld is the index of the prerequisite whose turn it is, or -1.
func (r *cellRun) onCluster(ctx context.Context, dir string, withheld int) (err error) {
	c, err := r.acquire(ctx)
	if err != nil {
		return err
	}
	givenBack := false
	defer func() {
		if !givenBack { // The trial did not start, or there was a panic around it.
			c.MarkDirty()
			r.pool.Release(c)
		}
	}()
	r.result.Kubernetes, r.result.NodeImage, r.result.NodeImageID = c.Version, c.Image, c.ImageID
	if r.result.Kubelet = c.Kubelet; c.Kubelet != "" {
		r.notExercised(fmt.Sprintf("the kubelet of %s: that of %s ran in its place", c.Version, c.Kubelet))
	}
	if !c.Can(evidence.Disposable) && len(r.options.ImageDirs) > 0 {
		r.notExercised("--images: an existing cluster pulls for itself")
	}
	subject := trial.Subject{Cell: r.cell, Current: r.packages.current, Previous: r.packages.previous}
	if r.options.Selection.Release() {
		subject.Public = r.images.Public
	}
	live, err := scenario.Start(ctx, c, scenario.Options{
		Subject: subject, Requires: r.packages.requires, Withheld: withheld, Redactor: &r.redactor, Observer: observer{r},
	})
	if err != nil {
		return err
	}
	result, err := r.runScenario(ctx, live, dir)
	if err == nil {
		err = rescue.Do(func() error { return r.finish(ctx, live.Trial, &result) })
	}
	err = errors.Join(err, rescue.Do(func() error { return r.save(ctx, dir, live, result) }))
	err = errors.Join(err, r.giveBack(ctx, c, live, err))
	givenBack = true
	return err
}

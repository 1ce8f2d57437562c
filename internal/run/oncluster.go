package run

import (
	"context"
	"errors"
	"fmt"

	"github.com/seatrial/seatrial/internal/rescue"
	"github.com/seatrial/seatrial/internal/step"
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
			c.Spoil()
			r.pool.Release(c)
		}
	}()
	r.result.Kubernetes, r.result.NodeImage, r.result.NodeImageID = c.Version, c.Image, c.ImageID
	if r.result.Kubelet = c.Kubelet; c.Kubelet != "" {
		r.notExercised(fmt.Sprintf("the kubelet of %s: that of %s ran in its place", c.Version, c.Kubelet))
	}
	subject := step.Subject{Cell: r.cell, Current: r.packages.current, Previous: r.packages.previous}
	if r.options.Selection.Release() {
		subject.Public = r.images.Public
	}
	actor, err := step.Start(ctx, c, subject, &r.redactor)
	if err != nil {
		return err
	}
	t := &trial{cellRun: r, cluster: c, actor: actor, allow: r.cell.Allow, withheld: withheld}
	err = rescue.Do(func() error {
		if err := t.run(ctx, r.cell.Scenario.Steps); err != nil {
			return err
		}
		return t.finish(ctx)
	})
	r.findings = append(r.findings, t.findings...)
	err = errors.Join(err, rescue.Do(func() error { return t.save(ctx, dir) }))
	err = errors.Join(err, r.giveBack(ctx, c, actor, err))
	givenBack = true
	return err
}

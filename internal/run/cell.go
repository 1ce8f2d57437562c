package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"time"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/redact"
	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/step"
)

// A cellRun is one cell on its way to a verdict.
type cellRun struct {
	*lab
	cell     spec.Cell
	packages packages
	redactor redact.Redactor
	progress func(string)
	start    time.Time

	result   report.Cell
	findings []diagnose.Finding
}

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9.-]+`)

// runCell takes a cell to its verdict. suffix ends the name of its evidence's folder.
func (l *lab) runCell(ctx context.Context, cell spec.Cell, suffix string, progress func(string)) report.Cell {
	r := &cellRun{lab: l, cell: cell, start: time.Now()}
	r.progress = func(what string) { progress(r.redactor.Text(what)) }
	r.result = report.Cell{
		Addon: cell.Addon, Kubernetes: cell.Kubernetes.Version, Scenario: cell.Scenario.Name,
		Provider: cmp.Or(l.options.Provider, cluster.Kind), Claimed: cell.Claimed,
	}
	if reason := cmp.Or(cell.NotApplicable, l.options.unfit(cell)); reason != "" {
		r.result.Verdict, r.result.Reason = report.NotApplicable, reason
		if cell.NotApplicable == "" && l.options.Selection.Release() {
			r.result.Verdict = report.Skipped // it applies to the release, and was not run
		}
		return r.result
	}
	r.learnSecrets()
	err := r.run(ctx, suffix)
	if err != nil && ctx.Err() != nil {
		err = errors.New("the run was interrupted")
	}
	r.conclude(err)
	r.result.Seconds = seconds(time.Since(r.start))
	return r.result
}

func (r *cellRun) run(ctx context.Context, suffix string) (err error) {
	if err := cmp.Or(ctx.Err(), r.noPool); err != nil {
		return err
	}
	if err := r.pool.Supports(r.cell.Kubernetes); err != nil {
		return err
	}
	r.progress("fetch the sources")
	if r.packages, err = r.fetch(ctx, r.cell); err != nil {
		return err
	}
	r.result.Sources = r.packages.sources()
	name := unsafeInName.ReplaceAllString(r.cell.Addon+" "+r.cell.Kubernetes.String()+" "+r.cell.Scenario.Name, "_") + suffix
	r.result.Evidence = "cells/" + name
	dir := filepath.Join(r.options.Out, "cells", name)
	// Logs are named after pods, so those of an earlier run would not be overwritten.
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	if r.cell.Scenario.ForEach == "" {
		return r.onCluster(ctx, dir, -1)
	}
	for i, prerequisite := range r.cell.Requires {
		if err := r.onCluster(ctx, filepath.Join(dir, "without-"+unsafeInName.ReplaceAllString(prerequisite.Name, "_")), i); err != nil {
			return err
		}
	}
	return nil
}

// onCluster runs the scenario once. withheld is the index of the prerequisite whose turn it is, or -1.
func (r *cellRun) onCluster(ctx context.Context, dir string, withheld int) (err error) {
	c, err := r.acquire(ctx)
	if err != nil {
		return err
	}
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
		c.Spoil()
		r.pool.Release(c)
		return err
	}
	t := &trial{cellRun: r, cluster: c, actor: actor, allow: r.cell.Allow, withheld: withheld}
	err = rescued(func() error {
		if err := t.run(ctx, r.cell.Scenario.Steps); err != nil {
			return err
		}
		return t.finish(ctx)
	})
	r.findings = append(r.findings, t.findings...)
	err = errors.Join(err, t.save(ctx, dir))
	return errors.Join(err, r.giveBack(ctx, c, actor, err))
}

// rescued turns a panic into an error, which costs one cell and leaves no cluster behind.
func rescued(do func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a fault in Seatrial itself: %v\n%s", cause, debug.Stack())
		}
	}()
	return do()
}

func (r *cellRun) span(kind, name string, start, end time.Time) {
	r.result.Timeline = append(r.result.Timeline, report.Span{Kind: kind, Name: name, Start: seconds(start.Sub(r.start)), Seconds: seconds(end.Sub(start))})
}

func (r *cellRun) notExercised(what ...string) {
	for _, each := range what {
		if !slices.Contains(r.result.NotExercised, each) {
			r.result.NotExercised = append(r.result.NotExercised, each)
		}
	}
}

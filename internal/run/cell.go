package run

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/step"
)

// A cellRun is one cell on its way to a verdict.
type cellRun struct {
	*lab
	cell     spec.Cell
	packages packages
	redactor evidence.Redactor
	progress func(string)
	start    time.Time

	result   report.Cell
	findings []diagnose.Finding
}

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9.-]+`)

func (l *lab) runCell(ctx context.Context, cell spec.Cell, progress func(string)) report.Cell {
	r := &cellRun{lab: l, cell: cell, start: time.Now()}
	r.progress = func(what string) { progress(r.redactor.Text(what)) }
	r.result = report.Cell{Addon: cell.Addon, Kubernetes: cell.Kubernetes.Version, Scenario: cell.Scenario.Name, Provider: "kind", Claimed: cell.Claimed}
	if cell.NotApplicable != "" {
		r.result.Verdict, r.result.Reason = report.NotApplicable, cell.NotApplicable
		return r.result
	}
	err := r.run(ctx)
	if err != nil && ctx.Err() != nil {
		err = errors.New("the run was interrupted")
	}
	r.conclude(err)
	r.result.Seconds = seconds(time.Since(r.start))
	return r.result
}

func (r *cellRun) run(ctx context.Context) (err error) {
	if err := errors.Join(ctx.Err(), r.noEngine); err != nil {
		return err
	}
	r.progress("fetch the sources")
	if r.packages, err = r.fetch(ctx, r.cell); err != nil {
		return err
	}
	r.result.Sources = r.packages.sources()
	name := unsafeInName.ReplaceAllString(r.cell.Addon+" "+r.cell.Kubernetes.String()+" "+r.cell.Scenario.Name, "_")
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
	began := time.Now()
	c, err := r.pool.Acquire(ctx, r.cell.Kubernetes, r.cell.Shape, r.progress)
	r.span("step", "get a cluster", began, time.Now())
	if err != nil {
		return err
	}
	r.result.Kubernetes, r.result.NodeImage = c.Version, c.Image
	actor, err := step.Start(ctx, c, step.Subject{Cell: r.cell, Current: r.packages.current, Previous: r.packages.previous}, &r.redactor)
	if err != nil {
		c.Spoil()
		r.pool.Release(c)
		return err
	}
	t := &trial{cellRun: r, cluster: c, actor: actor, allow: r.cell.Allow, withheld: withheld}
	err = t.run(ctx, r.cell.Scenario.Steps)
	if err == nil {
		err = t.finish(ctx)
	}
	r.findings = append(r.findings, t.findings...)
	err = errors.Join(err, t.save(ctx, dir))
	r.giveBack(ctx, c, actor, err)
	return err
}

func (r *cellRun) giveBack(ctx context.Context, c *cluster.Cluster, actor *step.Actor, err error) {
	verdict, _, _ := judge(r.cell, r.findings, err)
	if r.options.KeepFailed && ctx.Err() == nil && !verdict.OK() {
		// Faults stay in force, so that the user sees what the judge saw.
		actor.Stop()
		r.pool.Keep(c)
		r.result.Kubeconfig = c.Kubeconfig
		return
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	actor.Close(ctx)
	if verdict == report.Error {
		c.Spoil()
	}
	r.pool.Release(c)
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

func (p packages) sources() []report.Source {
	var sources []report.Source
	add := func(role string, pkg *install.Package) {
		for _, s := range pkg.Sources {
			sources = append(sources, report.Source{Role: role, Name: s.Name, Digest: s.Digest, Mirror: s.Mirror})
		}
	}
	add("addon", p.current)
	if p.previous != nil {
		add("previous", p.previous)
	}
	for _, pkg := range p.requires {
		add("prerequisite", pkg)
	}
	return sources
}

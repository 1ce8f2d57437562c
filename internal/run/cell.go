package run

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/redact"
	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/rescue"
	"github.com/seatrial/seatrial/internal/spec"
)

// A cellRun is one cell on its way to a verdict.
type cellRun struct {
	*lab
	cell     spec.Cell
	packages packages
	redactor *redact.Redactor
	progress func(string)
	start    time.Time

	// dir is the cell's folder of evidence, and kept the kubeconfig of the cluster that was kept.
	dir, kept string
	result    report.Cell
	findings  []diagnose.Finding
}

func (l *lab) newCellRun(cell spec.Cell, progress func(string)) *cellRun {
	r := &cellRun{lab: l, cell: cell, redactor: new(redact.Redactor), start: time.Now(), result: l.options.newResult(cell)}
	r.progress = func(what string) { progress(r.redactor.Text(what)) }
	return r
}

// runCell takes a cell to its verdict. suffix ends the name of its evidence's folder.
func (l *lab) runCell(ctx context.Context, cell spec.Cell, suffix string, progress func(string)) report.Cell {
	r := l.newCellRun(cell, progress)
	if reason := cmp.Or(cell.NotApplicable, l.options.unfit(cell)); reason != "" {
		r.result.Verdict, r.result.Reason = report.NotApplicable, reason
		if cell.NotApplicable == "" && l.options.Selection.Release() {
			r.result.Verdict = report.Skipped // it applies to the release, and was not run
		}
		return r.result
	}
	return r.toVerdict(ctx, suffix)
}

// toVerdict runs the cell alone. A panic at any stage makes it an error, and leaves the other cells alone.
func (r *cellRun) toVerdict(ctx context.Context, suffix string) report.Cell {
	return r.end(ctx, rescue.Do(func() error { return r.run(ctx, suffix) }))
}

// end returns the result of a cell that has ended with err.
func (r *cellRun) end(ctx context.Context, err error) report.Cell {
	if err != nil && ctx.Err() != nil {
		err = errors.New("the run was interrupted")
	}
	if fault := rescue.Do(func() error { r.conclude(err); return nil }); fault != nil {
		r.abandon(fault)
	}
	r.result.Seconds = seconds(time.Since(r.start))
	return r.result
}

func (o Options) newResult(cell spec.Cell) report.Cell {
	result := report.NewCell(cell)
	result.Provider = o.provider().Name
	return result
}

// abandon replaces a result that could not be completed, and that may therefore hold text which is not redacted.
func (r *cellRun) abandon(fault error) {
	result := r.options.newResult(r.cell)
	result.Evidence, result.Kubeconfig = r.result.Evidence, r.result.Kubeconfig
	result.Verdict, result.Reason = report.Error, "a fault in Seatrial itself, whose text could not be redacted"
	_ = rescue.Do(func() error { result.Reason = r.redactor.Text(fault.Error()); return nil })
	r.result = result
}

func (r *cellRun) run(ctx context.Context, suffix string) error {
	if settled, err := r.prepare(ctx, suffix); settled || err != nil {
		return err
	}
	if r.cell.Scenario.ForEach == "" {
		return r.onCluster(ctx, r.dir, -1)
	}
	for i, prerequisite := range r.cell.Requires {
		if err := r.onCluster(ctx, filepath.Join(r.dir, folderName("without-"+prerequisite.Name)), i); err != nil {
			return err
		}
	}
	return nil
}

// prepare does all that comes before a cluster. It reports whether the findings so far settle the cell.
func (r *cellRun) prepare(ctx context.Context, suffix string) (settled bool, err error) {
	r.learnSecrets()
	if err := cmp.Or(ctx.Err(), r.noPool); err != nil {
		return false, err
	}
	if err := r.pool.Supports(r.cell.Kubernetes); err != nil {
		return false, err
	}
	r.progress("fetch the sources")
	r.packages, err = r.fetch(ctx, r.cell)
	if r.judgeListing(ctx, err) {
		return true, nil
	}
	if err != nil {
		return false, err
	}
	r.noteInputs()
	if err := r.clearFolder(suffix); err != nil {
		return false, err
	}
	return r.judgeRender(ctx)
}

func (r *cellRun) clearFolder(suffix string) error {
	name := cellFolder(r.cell.Key()) + suffix
	r.result.Evidence, r.dir = "cells/"+name, filepath.Join(r.options.Out, "cells", name)
	// Logs are named after pods, so those of an earlier run would not be overwritten.
	return os.RemoveAll(r.dir)
}

func (r *cellRun) span(kind, name string, start, end time.Time) {
	span := report.Span{Kind: kind, Name: name, Start: seconds(start.Sub(r.start)), Seconds: seconds(end.Sub(start))}
	r.result.Timeline = append(r.result.Timeline, span)
}

func (r *cellRun) notExercised(what ...string) {
	for _, each := range what {
		if !slices.Contains(r.result.NotExercised, each) {
			r.result.NotExercised = append(r.result.NotExercised, each)
		}
	}
}

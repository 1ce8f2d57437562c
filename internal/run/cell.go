package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/debuglog"
	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/redact"
	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/rescue"
	"github.com/seatrial/seatrial/internal/scenario"
	"github.com/seatrial/seatrial/internal/spec"
)

// A cellRun is one cell on its way to a verdict.
type cellRun struct {
	*environment
	cell     spec.Cell
	packages packages
	redactor *redact.Redactor
	progress func(string)
	start    time.Time
	onOpened openedFunc
	// waited is the time spent on getting clusters, which depends on the other cells and not on this one.
	waited time.Duration

	// dir is the cell's folder of evidence.
	dir     string
	result  report.Cell
	outcome diagnose.Outcome
	policy  diagnose.Policy
}

// An openedFunc hears what a cell's opening has shown, while its cluster is still as the opening has left it.
type openedFunc func(*cellRun, *scenario.Live, scenario.Opened)

func (env *environment) newCellRun(cell spec.Cell, progress func(string)) *cellRun {
	cell = cell.WithOwnExceptions()
	r := &cellRun{environment: env, cell: cell, redactor: new(redact.Redactor), start: time.Now(), result: env.options.newResult(cell)}
	podless := !env.options.provider().Can(spec.RunsPods)
	r.policy = diagnose.Policy{Allow: cell.Allow, Known: cell.Known, Partial: podless, Narrow: podless}
	r.progress = progress
	return r
}

// runCell takes a cell to its verdict. suffix ends the name of its evidence's folder.
// A panic at any stage makes the cell an error, and leaves the other cells alone.
func (env *environment) runCell(ctx context.Context, cell spec.Cell, suffix string, progress func(string), onOpened openedFunc) Result {
	switch unfit := env.options.unfit(cell); {
	case cell.NotApplicable == "" && unfit != "" && env.options.Selection.Release():
		return Result{Cell: env.options.untested(cell, diagnose.Outcome{Skipped: unfit})} // it applies to the release, and was not run
	case cell.NotApplicable != "" || unfit != "":
		return Result{Cell: env.options.untested(cell, diagnose.Outcome{NotApplicable: cmp.Or(cell.NotApplicable, unfit)})}
	}
	r := env.newCellRun(cell, progress)
	r.onOpened = onOpened
	ctx = debuglog.ForCell(ctx, report.PlannedName(cell), r.redactor)
	r.fail(rescue.Do(func() error { return r.run(ctx, suffix) }))
	return Result{r.end(ctx), r}
}

// fail adds a failure of the infrastructure to the outcome, if there is one.
func (r *cellRun) fail(err error) {
	if errors.Is(err, cluster.ErrUnsupported) {
		r.outcome.Skipped = err.Error()
	}
	r.outcome.Err = errors.Join(r.outcome.Err, err)
}

// end returns the result of the cell.
func (r *cellRun) end(ctx context.Context) report.Cell {
	if r.outcome.Err != nil && ctx.Err() != nil {
		r.outcome.Skipped = ""
		r.outcome.Err = errors.New("the run was interrupted")
	}
	if fault := rescue.Do(func() error { r.conclude(); return nil }); fault != nil {
		r.abandon(fault)
	}
	r.result.Seconds = seconds(time.Since(r.start) - r.waited)
	return r.result
}

func (o Options) newResult(cell spec.Cell) report.Cell {
	result := report.NewCell(cell)
	result.Provider = o.provider().Name
	return result
}

// abandon replaces a result that could not be completed, and that may therefore hold text which is not redacted.
func (r *cellRun) abandon(fault error) {
	reason := "a fault in Seatrial itself, whose text could not be redacted"
	_ = rescue.Do(func() error { reason = r.redactor.Text(fault.Error()); return nil })
	result := r.options.untested(r.cell, diagnose.Outcome{Err: errors.New(reason)})
	result.Evidence = r.result.Evidence
	result.Kubeconfig = r.result.Kubeconfig
	r.result = result
}

// run compiles the cell, and executes each of its programs on a clean cluster.
func (r *cellRun) run(ctx context.Context, suffix string) error {
	if err := r.prepare(ctx, suffix); err != nil || r.outcome.Failed() {
		return err
	}
	for _, program := range r.options.compile(r.cell) {
		if err := r.onCluster(ctx, program); err != nil || r.outcome.Err != nil {
			return err
		}
	}
	return nil
}

func (o Options) compile(cell spec.Cell) []scenario.Program {
	return scenario.Compile(cell, o.provider().Capabilities, o.Check != nil)
}

// prepare does all that comes before a cluster.
func (r *cellRun) prepare(ctx context.Context, suffix string) (err error) {
	r.learnSecrets()
	if err := cmp.Or(ctx.Err(), r.noPool); err != nil {
		return err
	}
	if err := r.pool.Supports(r.cell.Kubernetes); err != nil {
		return err
	}
	r.Progress("fetch the sources")
	r.packages, err = r.fetch(ctx, r.cell)
	if r.judgeListing(ctx, err) {
		return nil
	}
	if err != nil {
		return err
	}
	r.noteInputs()
	return r.clearFolder(suffix)
}

func (r *cellRun) clearFolder(suffix string) error {
	name := cellFolder(r.cell.Key()) + suffix
	r.result.Evidence = "cells/" + name
	r.dir = filepath.Join(r.options.Out, "cells", name)
	// Logs are named after pods, so those of an earlier run would not be overwritten.
	return os.RemoveAll(r.dir)
}

func (r *cellRun) span(kind, name string, start, end time.Time) {
	span := report.Span{Kind: kind, Name: name, Start: seconds(start.Sub(r.start)), Seconds: seconds(end.Sub(start))}
	r.result.Timeline = append(r.result.Timeline, span)
}

func (r *cellRun) omit(what, why string) {
	r.outcome.Omissions = append(r.outcome.Omissions, evidence.Omission{What: what, Why: why})
}

// Progress implements scenario.Observer.
func (r *cellRun) Progress(what string) { r.progress(r.redactor.Text(what)) }

// StepDone implements scenario.Observer.
func (r *cellRun) StepDone(name string, start, end time.Time) { r.span("step", name, start, end) }

// repeat runs a cell as often as the options ask. Each run after the first has its own folder of evidence.
func (env *environment) repeat(ctx context.Context, cell spec.Cell, progress func(string), onOpened openedFunc) Result {
	first := env.runCell(ctx, cell, "", progress, onOpened)
	if env.options.Repeat < 2 || first.Evidence == "" {
		return first
	}
	results := []Result{first}
	for n := 2; n <= env.options.Repeat; n++ {
		numbered := func(what string) { progress(fmt.Sprintf("run %d: %s", n, what)) }
		results = append(results, env.runCell(ctx, cell, report.RunSuffix(n), numbered, nil))
	}
	folded := report.Fold(lists.Map(results, func(r Result) report.Cell { return r.Cell }))
	return Result{folded, results[slices.Index(folded.Runs, folded.Verdict)].run}
}

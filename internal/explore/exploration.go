package explore

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/explore/search"
	"github.com/seatrial/seatrial/internal/explore/setting"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/rescue"
	"github.com/seatrial/seatrial/internal/run"
	"github.com/seatrial/seatrial/internal/spec"
)

// column stands in the place of a scenario's name in the cell that sums up an exploration.
const column = "explore"

// An exploration is that of one chart on one version of Kubernetes.
type exploration struct {
	session *run.Session
	options run.Options
	// cells has the planned cell of each scenario.
	cells []spec.Cell
	// deadline is zero if there is no budget.
	deadline time.Time
	// indexes numbers the cells for the observer, and index is this exploration's own.
	indexes *atomic.Int64
	index   int

	*inspector
	search  search.Search
	results []report.Cell
	// current is the cell of the scenario whose turn it is, and tried has its runs that have findings, by their values.
	current spec.Cell
	tried   map[string]run.Result
	// folders has the evidence of every cell that was run.
	folders []string
	// reached is set once the defaults have had their turn in a scenario, and cut once the budget has denied them one.
	reached, cut bool
}

// explore returns the cell that sums up, then those of the defaults and of the settings that have findings.
func (e *exploration) explore(ctx context.Context) []report.Cell {
	began, plan := time.Now(), e.session.Report.Plan
	e.index = int(e.indexes.Add(1))
	e.inspector = &inspector{}
	first := e.cells[0]
	notApplicable := first.NotApplicable
	e.cells = slices.DeleteFunc(e.cells, func(c spec.Cell) bool { return c.NotApplicable != "" })
	if len(e.cells) > 0 {
		first = e.cells[0]
		notApplicable = ""
	}
	if first.Current().Chart == nil {
		notApplicable = "only a chart has values to explore"
	}
	var trouble error
	if notApplicable == "" {
		trouble = rescue.Do(func() error { return e.stages(ctx) })
	}
	if ctx.Err() != nil {
		trouble = errors.New("the run was interrupted")
	}
	if tally := e.search.Tally; trouble == nil && tally.Unjudged > 0 {
		trouble = fmt.Errorf("%d of the cells with settings could not be judged", tally.Unjudged)
	}
	if trouble == nil && e.cut && !e.reached {
		trouble = errors.New("the budget ended before the chart's defaults were judged: raise --budget")
	}
	summary := e.summarize(first, diagnose.Outcome{NotApplicable: notApplicable, Err: trouble})
	if plan.Shards > 1 {
		summary.Setting = fmt.Sprintf("shard %d/%d", plan.Shard, plan.Shards)
	}
	summary.Seconds = time.Since(began).Round(100 * time.Millisecond).Seconds()
	e.options.Observer.Done(e.index, summary)
	e.removeUnreported()
	return append([]report.Cell{summary}, e.results...)
}

func (e *exploration) summarize(cell spec.Cell, outcome diagnose.Outcome) report.Cell {
	tally := e.search.Tally
	outcome.Findings = diagnose.JudgeChart(e.search.Facts, cell.WithOwnExceptions().Allow).Findings
	for _, what := range slices.Concat(tally.Gaps(), e.search.Omitted) {
		outcome.Omissions = append(outcome.Omissions, evidence.Omission{What: what})
	}
	summary := e.session.Summarize(cell, e.pkg, outcome)
	summary.Again = e.session.Again(append([]spec.Cell{cell}, e.cells...))
	summary.Scenario = column
	summary.From = ""
	summary.FromInstaller = ""
	summary.Explored = &tally
	if outcome.NotApplicable == "" {
		summary.Reason = strings.TrimSpace(summary.Reason + "\n" + tally.String())
	}
	return summary
}

func (e *exploration) progress(what string) {
	shown := e.cells[0]
	shown.Scenario = &spec.Scenario{Name: column}
	shown.From = ""
	e.options.Observer.Step(e.index, shown, what)
}

// within ends ctx when a fraction of the remaining time has passed.
func (e *exploration) within(ctx context.Context, fraction float64) (context.Context, context.CancelFunc) {
	if e.deadline.IsZero() {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, time.Duration(fraction*float64(time.Until(e.deadline))))
}

// stages goes from cheap to dear. Its error is the infrastructure's: the end of the budget is none.
func (e *exploration) stages(ctx context.Context) (err error) {
	e.progress("read the chart")
	if e.pkg, err = e.session.Package(ctx, e.cells[0].Current()); err != nil {
		return err
	}
	e.kubernetes = e.cells[0].Kubernetes.Version
	for _, release := range e.cells[0].Requires {
		// If it cannot be had, the cell of the defaults says why.
		if pkg, err := e.session.Package(ctx, release); err == nil {
			e.require(ctx, pkg)
		}
	}
	e.search = search.Search{Harness: e, Pods: e.session.Can(spec.RunsPods), Progress: e.progress}
	e.search.Upgrades = slices.ContainsFunc(e.cells, func(c spec.Cell) bool { return c.Older() != nil })
	ctx, cancel := e.within(ctx, 1)
	defer cancel()
	settings := e.read(ctx)
	screened := false
	err = e.session.Borrow(ctx, e.cells[0], e.progress, func(c *cluster.Cluster) error {
		// A suspect is worth nothing until a cell has confirmed it, so time is left for that.
		ctx, cancel := e.within(ctx, 0.6)
		defer cancel()
		e.connect(c)
		defer e.disconnect()
		screened = true
		if err := e.screen(ctx, settings); ctx.Err() == nil {
			return err
		}
		return nil
	})
	if !screened {
		e.search.Skip(settings)
	}
	if err != nil && ctx.Err() == nil {
		return err
	}
	for _, cell := range e.cells {
		if err := e.scenario(ctx, cell); err != nil {
			return err
		}
	}
	e.search.End()
	return nil
}

func (e *exploration) screen(ctx context.Context, settings []setting.Setting) error {
	e.search.AbsentAPIs = e.absent(e.search.Chart.Uses.APIs)
	err := e.search.Screen(ctx, settings)
	if err != nil || e.session.Report.Plan.Shard > 1 || e.pkg.Release.ReleaseName != "" {
		return err
	}
	return e.search.TryLongRelease(ctx, e.pkg.Target(nil).Release)
}

// read finds the ignored values, and returns this shard's settings.
func (e *exploration) read(ctx context.Context) (settings []setting.Setting) {
	chart, file, err := readChart(e.pkg)
	if err != nil {
		e.search.Omitted = append(e.search.Omitted, "every setting, because the chart's templates cannot be read")
		return nil // The cell of the defaults says why.
	}
	plan, all := e.session.Report.Plan, chart.Candidates()
	settings, e.search.Others = setting.Shard(all, plan.Shard, plan.Shards)
	e.search.Chart = chart
	e.search.Tally.Settings = len(settings)
	if plan.Shard == 1 {
		if err = e.search.Ignored(ctx, file, all); err != nil {
			e.search.Omitted = append(e.search.Omitted, "the search for values that do not do what they offer, which was not reached")
		}
	}
	return settings
}

// scenario runs the defaults, and then the settings. Only the first shard reports the defaults.
func (e *exploration) scenario(ctx context.Context, cell spec.Cell) error {
	name, first := cell.Scenario.Name, e.session.Report.Plan.Shard == 1
	var defaults run.Result
	if ctx.Err() == nil {
		defaults = e.runCell(ctx, cell, first)
	}
	cut := ctx.Err() != nil && (defaults.Verdict == "" || defaults.Verdict == diagnose.Error)
	e.reached = e.reached || !cut && defaults.Verdict != diagnose.NotApplicable
	switch {
	case cut:
		e.cut = true
		e.search.Omitted = append(e.search.Omitted, name+": not reached for the defaults")
	case first:
		e.report(defaults.Cell)
	case defaults.Verdict == diagnose.Error:
		e.search.Tally.Unjudged++
	}
	if defaults.Verdict == diagnose.NotApplicable {
		return nil
	}
	older, readable := e.olderCharts(ctx, cell)
	if !readable {
		e.search.Omitted = append(e.search.Omitted, fmt.Sprintf("the settings in %s, whose older release could not be read as a chart", name))
		return nil
	}
	known := len(e.search.Found)
	e.tried = map[string]run.Result{}
	e.current = cell
	e.search.Try(ctx, name, judged(defaults), older...)
	for _, found := range e.search.Found[known:] {
		result := e.tried[found.Values.String()].With(found.Findings)
		if e.options.KeepFailed && result.Verdict == diagnose.Fail && e.search.Pods && ctx.Err() == nil {
			result.Kubeconfig = e.runCell(ctx, e.cellOf(found.Values), true).Kubeconfig
		}
		args, err := arguments(found.Values, filepath.Join(e.options.Out, result.Evidence))
		if err != nil {
			return err
		}
		result.Again += " " + args
		if len(older) > 0 { // `run` gives its values to the release under test alone.
			result.Again = e.session.Again([]spec.Cell{cell})
		}
		e.report(result)
	}
	return nil
}

func judged(r run.Result) search.Result {
	return search.Result{Verdict: r.Verdict, Reason: r.Reason, Findings: r.Found(), OlderFails: errors.Is(r.Err(), diagnose.ErrOlderRelease)}
}

func (e *exploration) report(cell report.Cell) {
	e.results = append(e.results, cell)
	e.options.Observer.Done(int(e.indexes.Add(1)), cell)
}

func (e *exploration) runCell(ctx context.Context, cell spec.Cell, mayKeep bool) run.Result {
	name := cell.Key().Column()
	result := e.session.Cell(ctx, cell, mayKeep, func(what string) { e.progress(name + ": " + what) })
	e.folders = append(e.folders, result.Evidence)
	return result
}

// Run implements search.Harness.
func (e *exploration) Run(ctx context.Context, values setting.Values) search.Result {
	result := e.runCell(ctx, e.cellOf(values), false)
	if len(result.Findings) > 0 {
		e.tried[values.String()] = result
	}
	return judged(result)
}

// cellOf gives values to each release of the current scenario, as a user who has always had them does.
func (e *exploration) cellOf(values setting.Values) spec.Cell {
	cell := e.current
	cell.Setting = values.Name()
	cell.Releases = lists.Map(cell.Releases, func(release spec.Release) spec.Release { return with(release, values) })
	return cell
}

// removeUnreported deletes the evidence of the cells that only led the way.
func (e *exploration) removeUnreported() {
	for _, folder := range e.folders {
		if folder != "" && !slices.ContainsFunc(e.results, func(c report.Cell) bool { return c.Evidence == folder }) {
			_ = os.RemoveAll(filepath.Join(e.options.Out, folder)) // What stays does no harm.
		}
	}
}

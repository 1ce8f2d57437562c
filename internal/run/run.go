// Package run takes cells to their verdicts. The command line and the Ginkgo suite are two fronts on it.
package run

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"k8s.io/client-go/rest"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/install/installers"
	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/spec"
)

// ErrUsage marks a wrong option, which is found before any cluster starts.
var ErrUsage = errors.New("wrong usage")

// Access is the way into a cell's cluster.
type Access struct {
	Config *rest.Config
	// Kubeconfig is a file's path, and Namespace the add-on's.
	Kubeconfig, Namespace string
}

// An Observer follows a run. It is called from many goroutines, and Done exactly once for each cell.
type Observer interface {
	Step(index int, cell spec.Cell, what string)
	Done(index int, result report.Cell)
}

// Cells runs cells and writes the report. When ctx ends, the cells that have not finished are errors.
func Cells(ctx context.Context, cells []spec.Cell, o Options) (report.Report, error) {
	s, err := Open(ctx, cells, o)
	if err != nil {
		return report.Report{}, err
	}
	s.environment.forecast(&s.Report, cells)
	s.Report.Cells = make([]report.Cell, len(cells))
	(&batch{environment: s.environment, cells: cells, results: s.Report.Cells}).run(ctx)
	err = s.Close()
	return s.Report, err
}

// begin returns the report without its cells.
func (o Options) begin(cells []spec.Cell) (report.Report, error) {
	s := o.Selection
	r := report.Report{
		SchemaVersion: report.SchemaVersion, Seatrial: o.Version, Started: time.Now(),
		Profile: s.Profile, Release: s.Release(), ChangedSince: s.ChangedSince, Filtered: o.Filtered,
	}
	part, err := s.Part()
	if err != nil {
		return r, err
	}
	r.Plan = part
	r.Plan.Digest = planDigest(part)
	if r.Release {
		r.Required = requirement(s, cells)
	}
	return r, os.MkdirAll(o.Out, 0o755)
}

func seconds(d time.Duration) float64 { return d.Round(100 * time.Millisecond).Seconds() }

// A Session is a run whose caller picks each cell by the results so far. Its methods may be called from many goroutines.
type Session struct {
	// Report is the caller's to fill in before Close.
	Report report.Report
	// Capabilities are those of the session's clusters.
	spec.Capabilities
	environment *environment
}

// Open begins a session for the planned cells, and for others like them.
func Open(ctx context.Context, cells []spec.Cell, o Options) (s *Session, err error) {
	s = &Session{Capabilities: o.provider().Capabilities}
	if s.Report, err = o.begin(cells); err == nil {
		s.environment, err = open(ctx, cells, o)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUsage, err)
	}
	return s, nil
}

// Close writes the report and deletes the clusters.
func (s *Session) Close() error {
	s.Report.Seconds = seconds(time.Since(s.Report.Started))
	return errors.Join(report.Write(s.environment.options.Out, s.Report), s.environment.close())
}

// Package fetches a release.
func (s *Session) Package(ctx context.Context, release spec.Release) (*install.Package, error) {
	return installers.Open(ctx, s.environment.sources, release)
}

// Cell takes a cell to its verdict. Its cluster is kept only if the options ask for that, and mayKeep is set.
func (s *Session) Cell(ctx context.Context, cell spec.Cell, mayKeep bool, progress func(string)) Result {
	environment := *s.environment
	environment.options.KeepFailed = environment.options.KeepFailed && mayKeep
	return environment.repeat(ctx, cell, progress, nil)
}

// Borrow lends use an empty cluster of the kind that a cell would get.
func (s *Session) Borrow(ctx context.Context, cell spec.Cell, progress func(string), use func(*cluster.Cluster) error) error {
	if s.environment.noPool != nil {
		return s.environment.noPool
	}
	if err := s.environment.pool.Supports(cell.Kubernetes); err != nil {
		return err
	}
	c, err := s.environment.pool.Acquire(ctx, cell.Kubernetes, cell.Shape, progress)
	if err != nil {
		return err
	}
	defer s.environment.pool.Release(c)
	return use(c)
}

// Summarize decides what was found out about a chart outside its cells, with the allow and known of one of them.
// pkg is nil if it could not be fetched. The outcome's error decides the verdict unless a finding fails it.
func (s *Session) Summarize(cell spec.Cell, pkg *install.Package, outcome diagnose.Outcome) report.Cell {
	r := s.environment.newCellRun(cell, func(string) {})
	r.policy.Narrow = true
	r.policy.Partial = r.policy.Partial || len(outcome.Omissions) > 0
	r.outcome = outcome
	r.outcome.Err = nil
	r.learnSecrets()
	if r.packages.current = pkg; pkg != nil {
		r.noteInputs()
	}
	if outcome.Err != nil && r.decide().Verdict == diagnose.Fail {
		r.omit("the settings", outcome.Err.Error())
	} else {
		r.fail(outcome.Err)
	}
	r.conclude()
	return r.result
}

// A Result is a cell that has run.
type Result struct {
	report.Cell
	// run is nil for a cell that was not tested.
	run *cellRun
}

// Found returns the findings as the judge has made them.
func (r Result) Found() []diagnose.Finding {
	if r.run == nil {
		return nil
	}
	return r.run.outcome.Findings
}

// Err says why the cell could not be judged, if it was begun and could not.
func (r Result) Err() error {
	if r.run == nil {
		return nil
	}
	return r.run.outcome.Err
}

// With decides a cell that has findings again, as if it had found these.
func (r Result) With(findings []diagnose.Finding) report.Cell {
	again := *r.run
	again.result = r.Cell
	again.outcome.Findings = findings
	again.policy.Narrow = true
	if !again.outcome.Failed() {
		again.policy.Known = nil
		again.policy.Partial = again.policy.Partial || r.run.outcome.Failed()
	}
	again.conclude()
	return again.result
}

package run

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/install/installers"
	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/spec"
)

// A Session is a run whose caller picks each cell by the results so far. Its methods may be called from many goroutines.
type Session struct {
	// Report is the caller's to fill in before Close.
	Report report.Report
	// Capabilities are those of the session's clusters.
	evidence.Capabilities
	lab *lab
}

// Open begins a session for the planned cells, and for others like them.
func Open(ctx context.Context, cells []spec.Cell, o Options) (*Session, error) {
	r, err := o.begin(cells)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUsage, err)
	}
	lab, err := open(ctx, cells, o)
	return &Session{Report: r, Capabilities: o.provider().Capabilities, lab: lab}, err
}

// Close writes the report and deletes the clusters.
func (s *Session) Close() error {
	s.Report.Seconds = seconds(time.Since(s.Report.Started))
	return errors.Join(report.Write(s.lab.options.Out, s.Report), s.lab.close())
}

// Package fetches a cell's release under test.
func (s *Session) Package(ctx context.Context, cell spec.Cell) (*install.Package, error) {
	return installers.Open(ctx, s.lab.sources, cell.Current())
}

// Cell takes a cell to its verdict. Its cluster is kept only if the options ask for that, and mayKeep is set.
func (s *Session) Cell(ctx context.Context, cell spec.Cell, mayKeep bool, progress func(string)) report.Cell {
	lab := *s.lab
	lab.options.KeepFailed = lab.options.KeepFailed && mayKeep
	return lab.repeat(ctx, cell, progress, nil)
}

// Borrow lends use an empty cluster of the kind that a cell would get.
func (s *Session) Borrow(ctx context.Context, cell spec.Cell, progress func(string), use func(*cluster.Cluster) error) error {
	if s.lab.noPool != nil {
		return s.lab.noPool
	}
	if err := s.lab.pool.Supports(cell.Kubernetes); err != nil {
		return err
	}
	c, err := s.lab.pool.Acquire(ctx, cell.Kubernetes, cell.Shape, progress)
	if err != nil {
		return err
	}
	defer s.lab.pool.Release(c)
	return use(c)
}

// JudgeValues gives the verdict on a chart's ignored values, with the cell's allow and known.
// pkg is nil if it could not be fetched. trouble is the lab's, and decides the verdict unless a value fails it.
func (s *Session) JudgeValues(cell spec.Cell, pkg *install.Package, ignored []evidence.IgnoredValue, trouble error) report.Cell {
	r := s.lab.newCellRun(cell, func(string) {})
	r.policy.Narrow = true
	r.outcome.Findings = diagnose.JudgeValues(ignored, cell.Allow).Findings
	r.learnSecrets()
	if r.packages.current = pkg; pkg != nil {
		r.noteInputs()
	}
	if r.decide().Verdict == diagnose.Fail && trouble != nil {
		r.omit("the settings", trouble.Error())
		trouble = nil
	}
	r.fail(trouble)
	r.conclude()
	return r.result
}

package scenario

import (
	"context"
	"slices"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

// An Opened is a Live on which an opening has run. Each of several cells can take its own steps from there.
type Opened struct {
	*Live
	// Result is the opening's.
	Result    Result
	faults    []evidence.Fault
	omissions []evidence.Omission
}

// Open runs an opening.
func (l *Live) Open(ctx context.Context, opening []spec.Step, observer Observer) (*Opened, error) {
	result, err := Run(ctx, l, opening, l.Trial.Cell.Allow, observer)
	e := l.Evidence(ctx, false)
	return &Opened{Live: l, Result: result, faults: e.Faults, omissions: e.Omissions}, err
}

// Resume takes the rest of a cell's steps. The result is that of all its steps, as if it had run the opening itself.
// The faults and omissions of the cells before it are not in its evidence.
func (o *Opened) Resume(ctx context.Context, cell spec.Cell, rest []spec.Step, observer Observer) (Result, error) {
	o.Trial.Cell, o.prerequisites.observer = cell, observer
	o.Trial.Update(func(e *evidence.Evidence) { e.Faults, e.Omissions = slices.Clone(o.faults), slices.Clone(o.omissions) })
	r := &runner{source: o.Live, allow: cell.Allow, observer: observer, result: o.Result}
	r.result.Findings, r.result.omissions = slices.Clone(r.result.Findings), slices.Clone(r.result.omissions)
	r.result.Acted = false
	return r.resume(ctx, rest)
}

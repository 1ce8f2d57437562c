package scenario

import (
	"context"
	"slices"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/fault"
	"github.com/seatrial/seatrial/internal/rescue"
)

// Opening returns the operations up to the first install, the expect step that judges it, and the tests that this asks for.
// It is empty for a program that does not judge its first install at once.
func (p Program) Opening() []Op {
	end := slices.IndexFunc(p.Ops, func(op Op) bool { return op.Install != nil }) + 2
	if end < 2 || end > len(p.Ops) || p.Ops[end-1].Expect == nil {
		return nil
	}
	for end < len(p.Ops) && len(p.Ops[end].IfDue) > 0 {
		end++
	}
	return p.Ops[:end]
}

// OnlyOpens reports whether the program has nothing but its opening.
func (p Program) OnlyOpens() bool { return len(p.Opening()) == len(p.Ops)+len(p.Finally) }

// Opened is what an opening has shown, before any further operation has touched the cluster.
type Opened struct {
	state
	omissions []evidence.Omission
}

// Open takes the operations of the opening, so that Run goes on from there. It reports false after a failure of the infrastructure.
func (x *Execution) Open(ctx context.Context) (Opened, bool) {
	x.Err = rescue.Do(func() error { return x.runUntil(ctx, len(x.Program.Opening())) })
	return Opened{state: x.state, omissions: x.Source.Omissions(ctx)}, x.Err == nil
}

// Settles returns the result of another program with the same opening, where that would take no further operation:
// the opening has failed, the program has no more, or its next is a fault with nothing to act on.
func (o Opened) Settles(p Program) (Result, bool) {
	s := o.state
	if !s.ended() && s.next < len(p.Ops) {
		next := p.Ops[s.next]
		if next.Inject == "" || !s.endsAt(next, fault.CheckTarget(next.Inject, s.Judged)) {
			return Result{}, false
		}
	}
	if len(p.Finally) > 0 && s.mayEnd() {
		return Result{}, false
	}
	return s.result(p, o.omissions), true
}

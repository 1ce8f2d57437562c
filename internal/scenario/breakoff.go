package scenario

import (
	"context"
	"fmt"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/trial"
)

// A tool runs the installer for one operation.
type tool func(install.Target) install.Outcome

// breakOff runs an operation once for each of its boundaries, and cuts the installer off there. So each run but the first is a
// user's next try. One that fails by itself is judged as any other. missed is set if the first run came to its end.
func (l *Live) breakOff(ctx context.Context, op evidence.Operation, next trial.Installation, run tool) (missed bool, err error) {
	target := l.Trial.Target()
	target.Interrupter = install.NewInterrupter(op.Action, next.Render)
	op.BreaksOff = true
	for first := true; ; first = false {
		var reached, failed bool
		err = l.operate(ctx, op, next, func() install.Outcome {
			outcome := run(target)
			var object evidence.Ref
			if object, reached = target.Interrupter.Reached(); !reached {
				failed = len(outcome.Errors) > 0 || ctx.Err() != nil
				return outcome
			}
			l.Trial.Update(func(e *evidence.Evidence) {
				e.BeginFault(evidence.BrokenOff(op.Action), fmt.Sprintf("the %s stopped before %s", op.Action, object))
				e.EndFault(evidence.BrokenOff(op.Action), "")
			})
			return install.Outcome{} // its errors are Seatrial's doing
		})
		if err != nil || !reached || !target.Interrupter.Rearm() {
			return err == nil && first && !reached && !failed, err
		}
	}
}

package scenario

import (
	"context"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/fault"
	"github.com/seatrial/seatrial/internal/install"
)

func init() { register("uninstall", (*Live).uninstall) }

func (l *Live) uninstall(ctx context.Context, step Op) error {
	t := l.Trial
	installed := t.Installed()
	t.Recorder.CollectLogs(ctx)
	op := evidence.Operation{Action: evidence.Uninstall}
	run := func(target install.Target) install.Outcome {
		if !step.Uninstall.InUse {
			if err := t.DeleteSmoke(ctx); err != nil {
				return install.Outcome{Errors: []string{err.Error()}}
			}
		}
		return installed.Package.Uninstall(ctx, target, installed.Render)
	}
	if !step.Uninstall.BreakOff {
		return l.operate(ctx, op, installed, func() install.Outcome { return run(t.Target()) })
	}
	missed, err := l.breakOff(ctx, op, installed, run)
	if missed {
		return &fault.NotApplicableError{Why: "the uninstall deletes nothing, so it cannot be broken off"}
	}
	return err
}

package scenario

import (
	"context"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/install"
)

func init() { register("uninstall", (*Live).uninstall) }

func (l *Live) uninstall(ctx context.Context, step Op) error {
	t, installed := l.Trial, l.Trial.Installed
	t.Recorder.CollectLogs(ctx)
	return l.operate(ctx, evidence.Operation{Action: evidence.Uninstall}, installed, func() install.Outcome {
		if !step.Uninstall.InUse {
			if err := t.DeleteSmoke(ctx); err != nil {
				return install.Outcome{Errors: []string{err.Error()}}
			}
		}
		return installed.Package.Uninstall(ctx, t.Target, installed.Render)
	})
}

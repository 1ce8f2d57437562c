package scenario

import (
	"context"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/spec"
)

// What an uninstall does depends on the add-on's hooks and finalizers, and on the cluster's controllers.
func init() {
	register("uninstall", action{needs: []evidence.Capability{evidence.RunsPods}, do: (*Live).uninstall})
}

func (l *Live) uninstall(ctx context.Context, step spec.Step) error {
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

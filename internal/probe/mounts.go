package probe

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/rescue"
)

// refreshMounts has the kubelet bring a changed Secret into a new pod that does not serve yet, by annotating the pod.
// The kubelet would do so within 90 s, but a program that writes its own certificate looks for it at doubling intervals,
// and may so outlast any deadline: https://github.com/open-policy-agent/cert-controller/blob/v0.16.0/pkg/rotator/rotator.go
// It is done only after an install. In an upgrade, that delay is part of the outage which users see.
// silent says that a webhook or an APIService does not answer, so that a Ready pod may be waiting too.
func (p *Prober) refreshMounts(ctx context.Context, e *evidence.Evidence, silent bool) {
	op := e.Latest()
	for _, pod := range e.Pods {
		installed := op.Action == evidence.Install && pod.Role == evidence.RoleAddon && pod.Created.After(op.Start) && pod.Live()
		if !installed || !pod.SecretChanged.After(p.refreshed[pod.Ref]) || pod.Ready && !silent {
			continue
		}
		p.refreshed[pod.Ref] = pod.SecretChanged
		patch := fmt.Sprintf(`{"metadata": {"annotations": {"seatrial.dev/secret-changed": %q}}}`, pod.SecretChanged.Format(time.RFC3339Nano))
		_ = p.trial.Objects.Patch(ctx, e, pod.Ref, patch) // where a webhook refuses it, the kubelet takes its usual time
	}
}

func (c *Check) refreshMounts(ctx context.Context, e *evidence.Evidence) error {
	c.prober.refreshMounts(ctx, e, slices.ContainsFunc(c.facts.Answers, func(a evidence.Answer) bool { return !a.OK() }))
	return nil
}

// WhileInstallerWaits does between two expect steps what cannot wait for the next, until stop is called.
func (p *Prober) WhileInstallerWaits(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() {
		// It ends only with ctx. A panic here would come again in the next step, which reports it.
		_ = rescue.Do(func() error {
			return wait.PollUntilContextCancel(ctx, 2*time.Second, false, func(ctx context.Context) (bool, error) {
				p.refreshMounts(ctx, p.trial.Evidence(ctx), false)
				return false, nil
			})
		})
	})
	return func() { cancel(); running.Wait() }
}

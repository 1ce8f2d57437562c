package probe

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/seatrial/seatrial/internal/evidence"
)

// refreshMounts has the kubelet bring a changed Secret into a new pod that does not serve yet, by annotating the pod.
// The kubelet would do so within 90 s, but a program that writes its own certificate looks for it at doubling intervals,
// and may so outlast any deadline: https://github.com/open-policy-agent/cert-controller/blob/v0.16.0/pkg/rotator/rotator.go
// It is done only after an install. In an upgrade, that delay is part of the outage which users see.
func (c *Check) refreshMounts(ctx context.Context, e *evidence.Evidence) error {
	op := e.Latest()
	silent := slices.ContainsFunc(c.facts.Answers, func(a evidence.Answer) bool { return !a.OK() })
	for _, p := range e.Pods {
		key := "mounts of " + p.Ref.String()
		installed := op.Action == evidence.Install && p.Role == evidence.RoleAddon && p.Created.After(op.Start) && p.Live()
		if !installed || !p.SecretChanged.After(c.tried[key]) || p.Ready && !silent {
			continue
		}
		c.tried[key] = time.Now()
		patch := fmt.Sprintf(`{"metadata": {"annotations": {"seatrial.dev/secret-changed": %q}}}`, p.SecretChanged.Format(time.RFC3339Nano))
		_ = c.trial.Objects.Patch(ctx, e, p.Ref, patch) // where a webhook refuses it, the kubelet takes its usual time
	}
	return nil
}

package trial

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

// SmokeWorkload is the one for the release that is installed, or nil.
func (t *Trial) SmokeWorkload() *spec.Smoke { return t.installed.Package.Release.Smoke }

// ClearSmoke deletes the smoke objects, the last first, and does not wait.
// It returns the first object that is not gone yet, or else the first remaining pod that counts, and the reason.
func (t *Trial) ClearSmoke(ctx context.Context, e *evidence.Evidence, counts func(evidence.Pod) bool) (evidence.Ref, error) {
	for _, o := range slices.Backward(t.smoke) {
		if err := t.Objects.Delete(ctx, o); err != nil {
			return o.Ref(), err
		}
		t.smoke = t.smoke[:len(t.smoke)-1]
	}
	for _, p := range e.Pods {
		if p.Role == evidence.RoleSmoke && !p.Gone && counts(p) {
			return p.Ref, errors.New("it has outlived its workload")
		}
	}
	return evidence.Ref{}, nil
}

// DeleteSmoke waits until the smoke workload and all its pods are gone. Its error names what would not go.
func (t *Trial) DeleteSmoke(ctx context.Context) error {
	var stuck evidence.Ref
	var reason error
	// Whatever ends the wait, reason says whether something is left.
	_, _ = t.Await(ctx, func(e *evidence.Evidence) bool {
		stuck, reason = t.ClearSmoke(ctx, e, func(evidence.Pod) bool { return true })
		return reason == nil
	})
	if reason != nil {
		return fmt.Errorf("the smoke workload's %s cannot be deleted: %w", stuck, reason)
	}
	return nil
}

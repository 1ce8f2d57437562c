package probe

import (
	"context"
	"slices"

	"github.com/seatrial/seatrial/internal/evidence"
)

func noHelmTestDue(e *evidence.Evidence) bool { return !e.Addon.HelmTestDue }

// scheduleHelmTest leaves the chart's tests until a step in which no fault is in force.
func (c *Check) scheduleHelmTest(_ context.Context, e *evidence.Evidence) error {
	faulty := slices.ContainsFunc(e.Faults, func(f evidence.Fault) bool { return f.End.IsZero() })
	if e.Addon.HelmTestDue && !faulty {
		c.schedule(evidence.HelmTest)
	}
	return nil
}

// schedule asks for a test to run after this step. It cannot run sooner, because all that appears during a test counts as the test's.
func (c *Check) schedule(kind evidence.TestKind) {
	if !slices.Contains(c.facts.Due, kind) {
		c.facts.Due = append(slices.Clip(c.facts.Due), kind)
	}
}

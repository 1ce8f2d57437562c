package scenario

import (
	"slices"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

// This file adds the steps that a scenario implies without naming them.

// awaitReadiness returns the wait that goes between a step that puts a release in and the tests that come straight after it.
// A run step that an expect follows may be what the add-on needs in order to come up, so it does not wait.
func awaitReadiness(step spec.Step, rest []spec.Step) []spec.Step {
	putsIn := step.Install != nil && !step.Install.Withhold || step.Upgrade != nil || step.Rollback != nil
	if !putsIn || len(rest) == 0 || !rest[0].Tests() {
		return nil
	}
	if i := slices.IndexFunc(rest, func(s spec.Step) bool { return s.Run == nil }); i >= 0 && rest[i].Expect != nil {
		return nil
	}
	return []spec.Step{{Expect: &spec.Expect{Checks: []spec.Check{spec.CheckReady}}, Implied: true}}
}

// dueTests returns the tests that an expect step has left until all its checks hold, and the step that judges them.
// That step looks at the add-on again, so that a crash which a test brings about is named as the cause.
func dueTests(step spec.Step, due []evidence.TestKind, rest []spec.Step) (steps []spec.Step) {
	namedNext := len(rest) > 0 && rest[0].Test != nil
	if slices.Contains(due, evidence.HelmTest) && !namedNext {
		steps = append(steps, spec.Step{Test: &spec.Test{}, Implied: true})
	}
	if slices.Contains(due, evidence.SmokeCommand) {
		steps = append(steps, spec.Step{Run: &spec.Command{}, Implied: true})
	}
	if len(steps) == 0 {
		return nil
	}
	again := slices.DeleteFunc(slices.Clone(step.Expect.Checks), func(c spec.Check) bool {
		return c != spec.CheckReady && c != spec.CheckStable
	})
	return append(steps, spec.Step{Expect: &spec.Expect{Checks: again, Within: step.Expect.Within}, Continue: step.Continue, Implied: true})
}

// judgedLater reports whether a later expect step judges what an action has done.
// A scenario's own test is judged at once, since the expect after it may take long and cannot save it.
func judgedLater(step spec.Step, rest []spec.Step) bool {
	if step.Tests() {
		return step.Implied
	}
	return len(rest) > 0 && rest[0].Expect != nil
}

package diagnose

import (
	"testing"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

func TestAllowIsNoProof(t *testing.T) {
	everything := allowed("", cause.IDs()...)
	cut := func(e *evidence.Evidence) { latest(e).Cut = true }
	refusedDrain := func(e *evidence.Evidence) {
		e.Faults = []evidence.Fault{{Kind: spec.NodeDrained, Targets: []evidence.Ref{server}, Refusal: "it would violate the disruption budget"}}
	}
	play(t, map[string]scene{
		"a chart that does not render": {changes: with(failingWith(evidence.Failure{Kind: evidence.TemplateError, Message: "boom"})), allow: everything, want: "invalid-document"},
		"an upgrade that failed":       {changes: with(then(evidence.Upgrade), failing("timed out")), allow: everything, want: "install-failed"},
		"an uninstall that failed":     {changes: with(then(evidence.Uninstall), failing("timed out")), allow: everything, want: "uninstall-stuck"},
		"an install that was cut":      {changes: with(serverDown, cut), allow: everything, want: "install-failed ~not-ready"},
		"a fault that was refused":     {changes: with(refusedDrain), allow: everything, want: "expectation-unmet"},
		"a smoke object that was refused": {
			changes: with(requesting(evidence.Request{Purpose: evidence.ForSmoke, Error: "no"})), allow: everything, want: "expectation-unmet",
		},
		"an apply step that was refused": {
			changes: with(requesting(evidence.Request{Purpose: evidence.ForApplied, Error: "no"})), allow: everything, want: "expectation-unmet",
		},
		"a webhook that was never called": {
			changes: with(serverDown, checking(spec.CheckReady, spec.CheckWebhooks)), allow: everything, want: "not-ready",
		},
		"a workload that holds up no check": {changes: with(serverDown, checking(spec.CheckReady)), allow: everything, want: "~not-ready"},
	})
}

func TestAnAllowedFindingMakesNoOtherWorse(t *testing.T) {
	unstable := func(e *evidence.Evidence) {
		latest(e).Unstable = []evidence.Difference{{Object: server, Paths: []string{"spec"}}}
	}
	down, excuse := with(serverDown, checking(spec.CheckReady)), allowed("", cause.NotReady)
	renamed := referringTo(evidence.Field{Path: "subjects[0].name", Value: "usual"})
	play(t, map[string]scene{
		"a render that broke it":      {changes: append(down, unstable), want: "render-unstable"},
		"a render beside the allowed": {changes: append(down, unstable), allow: excuse, want: "~render-unstable ~not-ready"},
		"a name that broke it":        {changes: append(down, renamed), want: "hardcoded-name"},
		"a name beside the allowed":   {changes: append(down, renamed), allow: excuse, want: "~hardcoded-name ~not-ready"},
	})
}

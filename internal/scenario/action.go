package scenario

import (
	"context"
	"strings"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

// An action carries out one kind of step. Each registers itself in its own file, under the step's key.
type action struct {
	needs []evidence.Capability
	// describe names the step in progress lines and on the timeline. Without it, the key does.
	describe func(spec.Step) string
	do       func(*Live, context.Context, spec.Step) error
}

var actions = map[string]action{}

func register(key string, a action) { actions[key] = a }

func describe(step spec.Step) string {
	if step.Expect != nil {
		var checks []string
		for _, check := range step.Expect.Checks {
			checks = append(checks, string(check))
		}
		const installed = "ready, stable, objects, smoke, unrelated, webhooks, apiservices, services"
		return strings.TrimSpace("expect " + strings.Replace(strings.Join(checks, ", "), installed, string(spec.CheckInstalled), 1))
	}
	if a := actions[step.Action()]; a.describe != nil {
		return a.describe(step)
	}
	return step.Action()
}

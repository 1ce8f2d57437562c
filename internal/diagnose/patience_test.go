package diagnose

import (
	"testing"
	"time"

	"github.com/seatrial/seatrial/internal/evidence"
)

func TestPatience(t *testing.T) {
	beforeDeadline := func(e *evidence.Evidence) { e.Check.Deadline = e.Now.Add(time.Minute) }
	justBegun := func(e *evidence.Evidence) { e.Check.Start = e.Now }
	notRefused := requesting(evidence.Request{Purpose: evidence.ForRefused})
	working := func(owner string) change {
		return func(e *evidence.Evidence) { e.Pods[0].RunsOnce, e.Pods[0].Owner.Kind = true, owner }
	}
	play(t, map[string]scene{
		"a policy that was just set up": {changes: with(noNodes, beforeDeadline, justBegun, notRefused), want: "expectation-unmet?"},
		"one that has had its time":     {changes: with(noNodes, beforeDeadline, notRefused), want: "expectation-unmet"},
		"while a Job is at work":        {changes: with(beforeDeadline, notRefused, working("Job")), want: "expectation-unmet?"},
		"while a CronJob is":            {changes: with(beforeDeadline, notRefused, working("CronJob")), want: "expectation-unmet"},
	})
}

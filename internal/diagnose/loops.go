package diagnose

import (
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
)

const (
	// loopSpell is how long something must have gone on, after all else has settled, to be a loop.
	loopSpell = 15 * time.Second
	// fewestRetries is how often an error must have been logged to count as repeating.
	fewestRetries = 3
	// longestBackoff is the longest pause after which another attempt is waited for.
	longestBackoff = 45 * time.Second
	// logLag is how old the last reading of a log can be.
	logLag = 8 * time.Second
)

// loops finds an operator that does not come to rest: it keeps writing to one object, or keeps failing to reconcile one.
func loops(j *judgement) {
	// While something is wrong, an operator is right to keep trying.
	troubled := slices.ContainsFunc(j.Findings, func(f Finding) bool { return !f.Warning || f.Cause == cause.ResourceNotReady })
	if troubled || j.inFault() || j.Addon.NotUnderTest {
		return
	}
	changes := []time.Time{j.Progress, j.Check.Start}
	for _, c := range j.Check.Customs {
		changes = append(changes, c.Changed)
	}
	settled := slices.MaxFunc(changes, time.Time.Compare)
	for _, call := range j.Rewrites {
		j.judgeRewrite(call, settled)
	}
	for _, retry := range j.Check.Retries {
		j.judgeRetry(retry, settled)
	}
}

func (j *judgement) judgeRewrite(call evidence.Call, settled time.Time) {
	workload, _ := j.RunsAs(call)
	object := call.Resource + " " + path.Join(call.Namespace, call.Name)
	lasted := call.Last.Sub(call.First)
	// Where the resources never stop changing, the loop is what changes them.
	endless := j.expired() && lasted >= handover
	if lasted < loopSpell || call.Last.Sub(settled) < loopSpell && !endless {
		if !j.expired() {
			j.wait(fmt.Sprintf("%s has to stop writing to %s", workload, object))
		}
		return
	}
	j.add(Finding{
		Cause: cause.ReconcileLoop, Object: workload, Details: []string{call.Resource},
		Message:  fmt.Sprintf("It keeps writing to %s, although nothing else changes.", object),
		Evidence: []Line{{"audit", fmt.Sprintf("%s %s: %d times in %s", call.Verb, call.Path, call.Count, lasted.Round(time.Second))}},
		Hint:     "write only what differs from the object that is there, and put no time or counter into what wakes the controller",
	}.in(j.document(workload)))
}

func (j *judgement) judgeRetry(retry evidence.Retry, settled time.Time) {
	// A controller doubles its pause after each failure, so an error that does not come again by then has healed.
	next := 2 * retry.Pause
	switch {
	case retry.Count < fewestRetries || j.Now.Sub(retry.Last) > next+logLag:
	case retry.Last.Sub(settled) >= loopSpell:
		j.add(Finding{
			Cause: cause.ReconcileLoop, Warning: true, Object: retry.Workload, Details: []string{"reconciler error"},
			Message:  "A reconciler error still repeats, although all else has settled.",
			Evidence: []Line{{"log", retry.Line}},
			Hint:     "mend the error, and report it in the resource's status, where users look for it",
		}.in(j.document(retry.Workload)))
	case next <= longestBackoff && !j.expired():
		j.wait(fmt.Sprintf("a reconciler error of %s has to heal", retry.Workload))
	}
}

package diagnose

import (
	"slices"
	"time"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

// final reports whether a finding can no longer heal.
func (j *judgement) final(f Finding) bool {
	nothingCanChange := !j.Can(spec.RunsPods) && !f.healsWithoutPods
	switch {
	case f.undecided:
		return false
	case f.patience == 0 || nothingCanChange || j.expired():
		return true
	case !j.Check.Hold.IsZero() && !f.is(cause.FailedCall):
		return true // what has to hold throughout may not fail once
	case f.patience == forever && j.allowing(f) != nil:
		return j.quietFor(quietSpell, f.since) // its healing would not change the verdict
	}
	return f.patience != forever && j.quietFor(f.patience, f.since)
}

// expired reports whether the step's deadline has passed. The time that the pods' own probes allow them comes on top.
func (j *judgement) expired() bool {
	var allowance time.Duration
	for _, p := range j.addonPods() {
		for _, c := range p.Containers {
			allowance = max(allowance, c.TimeToReady)
		}
	}
	if j.Up() {
		allowance = 0
	}
	overdue := !j.Check.Deadline.IsZero() && j.Now.After(j.Check.Deadline.Add(allowance))
	// On a slow host, pods may still be starting at the deadline.
	return overdue && j.Now.Sub(j.Progress) > shortestWatch
}

// quietFor reports whether nothing that could heal a finding has happened for d, and none of the add-on's Jobs is at work.
func (j *judgement) quietFor(d time.Duration, since time.Time) bool {
	working := slices.ContainsFunc(j.Pods, func(p evidence.Pod) bool {
		setsUp := p.Role == evidence.RoleAddon && p.RunsOnce && p.Owner.Kind != "CronJob"
		return setsUp && p.Live() && p.Phase == "Running" && p.Ready
	})
	changes := []time.Time{since, j.Progress, j.Latest().Start}
	// An operation is only cut short after such a quiet spell, so the check after it does not start the count again.
	if !j.Latest().Cut {
		changes = append(changes, j.Check.Start)
	}
	return !working && j.Now.Sub(slices.MaxFunc(changes, time.Time.Compare)) >= d
}

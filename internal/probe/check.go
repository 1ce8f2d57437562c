package probe

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/rescue"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/trial"
)

// A probe that is costly or has failed is repeated less often the longer that its step lasts, within these bounds.
const (
	shortestInterval = 1500 * time.Millisecond
	longestInterval  = 8 * time.Second
)

// A Check runs the probes of one expect step, round after round.
type Check struct {
	prober *Prober
	trial  *trial.Trial
	step   spec.Expect
	probes []probe
	facts  evidence.Check
	// name starts the names of the objects that this step creates, and created lists them.
	name    string
	created []trial.Object
	// round is when the last round began, and tried when each costly probe last ran.
	round time.Time
	tried map[string]time.Time
	// requests holds the last attempt at each request, in the order of keys.
	requests map[string]evidence.Request
	keys     []string
	smoke    smokeRun
	customs  customs
	// served is set once the add-on has been fit to be given work.
	served bool
}

func newCheck(p *Prober, step spec.Expect, e *evidence.Evidence) *Check {
	c := &Check{
		prober: p, trial: p.trial, step: step, name: fmt.Sprintf("%s-%d", evidence.ProbePrefix, p.steps),
		facts: evidence.Check{Names: slices.Clone(step.Checks), Start: e.Now, Deadline: e.Now.Add(cmp.Or(step.Within, p.trial.Target().Timeout))},
		round: e.Now, tried: map[string]time.Time{}, requests: map[string]evidence.Request{},
	}
	if !e.Addon.NotUnderTest {
		c.facts.Watch = p.trial.Cell.Watch
	}
	return c
}

// holdFor sets the time throughout which the step's checks must hold. The deadline counts from its end.
func (c *Check) holdFor(step spec.Expect, e *evidence.Evidence) {
	var longest time.Duration
	for _, w := range e.Webhooks {
		longest = max(longest, w.Timeout)
	}
	if hold := step.Throughout + time.Duration(step.WebhookTimeouts)*longest; hold > 0 {
		c.facts.Hold = c.facts.Start.Add(hold)
		c.facts.Deadline = c.facts.Deadline.Add(hold)
	}
}

// Probe runs one round. serving says that the judge has found the add-on fit to be given work. An error is the infrastructure's.
func (c *Check) Probe(ctx context.Context, serving bool) error {
	e := c.trial.Evidence(ctx)
	if c.trial.Cluster.Mirror.Busy() {
		// The time that an image takes to arrive is not the add-on's.
		c.facts.Deadline = c.facts.Deadline.Add(time.Since(c.round))
	}
	c.round = time.Now()
	c.served = c.served || serving || !c.facts.Has(spec.CheckReady)
	c.facts.Lookups = nil
	c.facts.Pending = nil
	broken := e.Latest().Failed() && e.Latest().Withheld == ""
	for _, p := range c.probes {
		switch {
		case p.run == nil:
		case broken && !p.explains || p.whenServing && !c.served:
			if c.hasWork(p, e) {
				c.facts.Pending = append(c.facts.Pending, p.what)
			}
		default:
			if err := p.run(c, ctx, e); err != nil {
				return err
			}
		}
	}
	c.publish()
	return ctx.Err()
}

// hasWork reports whether a probe that has not run would have asked anything.
func (c *Check) hasWork(p probe, e *evidence.Evidence) bool {
	if slices.Contains(p.checks, spec.CheckSmoke) {
		return c.trial.SmokeWorkload() != nil
	}
	return p.whenServing && (!p.optional || p.waived == nil || !p.waived(e))
}

// publish puts a copy of the facts into the evidence, which is read while the next round goes on.
func (c *Check) publish() {
	facts := c.facts
	facts.Answers = slices.Clone(facts.Answers)
	facts.Runs = slices.Clone(facts.Runs)
	facts.Dials = slices.Clone(facts.Dials)
	for _, key := range c.keys {
		facts.Requests = append(facts.Requests, c.requests[key])
	}
	c.trial.Update(func(e *evidence.Evidence) { e.Check = facts })
}

// due reports whether a costly probe may run again, and if so notes that it has.
func (c *Check) due(probe string) bool {
	interval := min(max(time.Since(c.facts.Start)/5, shortestInterval), longestInterval)
	// What is judged at the deadline, or has to hold throughout, must be fresh.
	if !c.facts.Hold.IsZero() || time.Until(c.facts.Deadline) < longestInterval {
		interval = shortestInterval
	}
	if time.Since(c.tried[probe]) < interval {
		return false
	}
	c.tried[probe] = time.Now()
	return true
}

// note records the latest attempt at a request.
func (c *Check) note(key string, request evidence.Request) {
	first, known := c.requests[key]
	if !known {
		c.keys = append(c.keys, key)
		first.Since = time.Now()
	}
	request.Since = first.Since
	c.requests[key] = request
}

// Close deletes what the step's probes created, as far as the add-on lets it. The smoke workload stays.
func (c *Check) Close(ctx context.Context) {
	c.rememberState(ctx)
	for _, what := range c.facts.Pending {
		c.trial.Omit(evidence.Omission{What: what, Why: "the add-on was not fit for it"})
	}
	for _, o := range c.created {
		_ = c.trial.Objects.Delete(ctx, o) // what stays goes with the cluster's reset
	}
}

// inParallel runs work for each index at once, because each request may have to wait for a timeout.
func inParallel(count int, work func(i int) error) error {
	var group errgroup.Group
	group.SetLimit(16)
	for i := range count {
		group.Go(func() error { return rescue.Do(func() error { return work(i) }) })
	}
	return group.Wait()
}

package step

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

// A probe that is costly or has failed is repeated less often the longer that its step lasts, within these bounds.
const (
	shortestInterval = 1500 * time.Millisecond
	longestInterval  = 8 * time.Second
)

// A Checker runs the probes of one expect step, round after round.
type Checker struct {
	*Actor
	step  spec.Expect
	check evidence.Check
	// name starts the names of the objects that this step creates, and created lists them.
	name    string
	created []object
	// tried is when each costly probe last ran.
	tried map[string]time.Time
	// attempts holds each request under a key of its own, in the order of keys.
	attempts map[string]evidence.Request
	keys     []string
	smoking  smokeRun
	// ownPods is set until the add-on's pods have been tried on a podless cluster.
	ownPods bool
}

// Expect begins an expect step.
func (a *Actor) Expect(ctx context.Context, step spec.Expect) (*Checker, error) {
	if err := a.Rewatch(); err != nil {
		return nil, err
	}
	a.probes++
	ownPods := a.cluster.Podless && (slices.Contains(step.Checks, spec.CheckReady) || slices.Contains(step.Checks, spec.CheckEveryday))
	if a.cluster.Podless {
		step = a.withoutPods(ctx, step)
	}
	c := &Checker{
		Actor: a, step: step, ownPods: ownPods, name: fmt.Sprintf("%s-%d", evidence.ProbePrefix, a.probes),
		check: evidence.Check{Names: step.Checks, Start: time.Now()},
		tried: map[string]time.Time{}, attempts: map[string]evidence.Request{},
	}
	var longest time.Duration
	for _, w := range a.Evidence(ctx).Webhooks {
		longest = max(longest, w.Timeout)
	}
	hold := step.Throughout + time.Duration(step.WebhookTimeouts)*longest
	if hold > 0 {
		c.check.Hold = c.check.Start.Add(hold)
	}
	c.check.Deadline = c.check.Start.Add(hold + cmp.Or(step.Within, a.target.Timeout))
	for i, refusal := range a.refused {
		c.note(fmt.Sprint("applied ", i), refusal)
	}
	a.refused = nil
	return c, nil
}

// Probe runs one round. serving says that the judge has found the add-on fit to be given work.
// An error is the lab's.
func (c *Checker) Probe(ctx context.Context, serving bool) error {
	e := c.Evidence(ctx)
	if c.cluster.Mirror.Busy() {
		// The time that an image takes to arrive is not the add-on's.
		c.check.Deadline = c.check.Deadline.Add(time.Since(cmp.Or(c.tried["round"], time.Now())))
	}
	c.tried["round"] = time.Now()
	c.check.Lookups = nil
	if !e.Latest().Failed() || e.Latest().Withheld != "" {
		if err := c.probe(ctx, e, serving || !c.check.Has(spec.CheckReady)); err != nil {
			return err
		}
	}
	c.check.Requests = nil
	for _, key := range c.keys {
		c.check.Requests = append(c.check.Requests, c.attempts[key])
	}
	c.update(func(e *evidence.Evidence) {
		e.Check = c.check
		e.Check.Answers, e.Check.Runs = slices.Clone(c.check.Answers), slices.Clone(c.check.Runs)
	})
	return ctx.Err()
}

func (c *Checker) probe(ctx context.Context, e *evidence.Evidence, serving bool) error {
	has := c.check.Has
	if c.ownPods {
		c.ownPods = false
		c.tryOwnPods(ctx, e)
	}
	if has(spec.CheckObjects) {
		c.lookUp(ctx, e, c.installed.Release.Expect, e.Addon.Namespace, false)
	}
	c.lookUp(ctx, e, c.step.Objects, e.Addon.Namespace, false)
	if has(spec.CheckWebhooks) {
		if err := c.callWebhooks(ctx, e); err != nil {
			return err
		}
	}
	if has(spec.CheckAPIServices) || has(spec.CheckRemoved) {
		c.callAPIServices(ctx, e)
	}
	if has(spec.CheckUpgraded) && !c.smoking.begun {
		c.compareWithBefore(ctx, e)
	}
	if has(spec.CheckRemoved) {
		if err := c.findRemains(ctx, e); err != nil {
			return err
		}
	}
	if has(spec.CheckEveryday) || has(spec.CheckRemoved) {
		c.everyday(ctx, e, has(spec.CheckEveryday))
	}
	if has(spec.CheckUnrelated) && serving {
		c.createAll(ctx, []object{c.ordinary(e, "Pod", cluster.UnrelatedNamespace)}, true, false)
	}
	if has(spec.CheckSmoke) && (serving || c.smoking.begun) {
		c.runSmoke(ctx, e)
	}
	if serving {
		c.ownRequests(ctx, e)
	}
	return nil
}

// due reports whether a costly probe may run again, and if so notes that it has.
func (c *Checker) due(probe string) bool {
	interval := min(max(time.Since(c.check.Start)/5, shortestInterval), longestInterval)
	// What is judged at the deadline, or has to hold throughout, must be fresh.
	if !c.check.Hold.IsZero() || time.Until(c.check.Deadline) < longestInterval {
		interval = shortestInterval
	}
	if time.Since(c.tried[probe]) < interval {
		return false
	}
	c.tried[probe] = time.Now()
	return true
}

// note records the latest attempt at a request.
func (c *Checker) note(key string, request evidence.Request) {
	first, known := c.attempts[key]
	if !known {
		c.keys, first.Since = append(c.keys, key), time.Now()
	}
	request.Since = first.Since
	c.attempts[key] = request
}

// Close deletes what the step's probes created, as far as the add-on lets it. The smoke workload stays.
func (c *Checker) Close(ctx context.Context) {
	if c.check.Has(spec.CheckSmoke) && c.smokeWorkload() != nil && !c.smoking.begun {
		c.skip("the smoke workload: the add-on was not fit for it")
	}
	if len(c.step.Accepted)+len(c.step.Refused) > 0 && c.tried["accepted 0"].IsZero() && c.tried["refused 0"].IsZero() {
		c.skip("the scenario's own requests: the add-on was not fit for them")
	}
	for _, w := range c.Evidence(ctx).Workloads {
		if c.furnished && w.Namespace != c.target.Namespace {
			c.skip(fmt.Sprintf("%s: it is outside %s, the namespace that the scenario set up", w.Ref, c.target.Namespace))
		}
	}
	for _, o := range c.created {
		c.remove(ctx, o)
	}
}

package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

const (
	// The judge is asked when something changes, but no more often than fastest, and at least every slowest for the clock's sake.
	fastest = 400 * time.Millisecond
	slowest = time.Second
	// longestOvertime ends a step that is still undecided long after its deadline.
	longestOvertime = 20 * time.Minute
)

// act runs an action, and stops Helm or kubectl as soon as they wait for what cannot happen.
func (t *trial) act(ctx context.Context, s spec.Step, withheld string) error {
	action, cut := context.WithCancel(ctx)
	defer cut()
	done := make(chan error, 1)
	go func() { done <- t.actor.Do(action, s, withheld) }()
	for {
		select {
		case err := <-done:
			return errors.Join(err, ctx.Err())
		case <-time.After(slowest):
		}
		if e := t.actor.Evidence(ctx); e.Latest().Running() {
			if result := diagnose.Judge(e, t.allow); result.Hopeless || result.Trouble != "" || t.cluster.AuditError() != nil {
				cut()
			}
		}
	}
}

// expect probes and judges until waiting would change nothing. That has to be so twice running,
// because a probe may only start once the judge has found the add-on fit for it.
func (t *trial) expect(ctx context.Context, expect spec.Expect) (diagnose.Result, error) {
	checker, err := t.actor.Expect(ctx, expect)
	if err != nil {
		return diagnose.Result{}, err
	}
	defer checker.Close(ctx)
	var last diagnose.Result
	var lastEvidence *evidence.Evidence
	said, saidAt := "", time.Now()
	for first := true; ; first = false {
		if err := errors.Join(checker.Probe(ctx, last.Serving), t.cluster.AuditError()); err != nil {
			return last, err
		}
		confirming := !first && last.Settled()
		if confirming {
			t.actor.CollectLogs(ctx)
		}
		e := t.actor.Evidence(ctx)
		result := diagnose.Judge(e, t.allow)
		if confirming && last.Failed() && !e.Check.Hold.IsZero() && !result.Failed() {
			result, e = last, lastEvidence // it had to hold throughout, so healing is no help
		}
		if confirming && result.Settled() && (last.Serving || !result.Serving) {
			if !slices.ContainsFunc(t.findings, func(f diagnose.Finding) bool { return !f.Warning }) {
				t.judged = e
			}
			return result, ctx.Err()
		}
		if last, lastEvidence = result, e; result.Settled() {
			continue
		}
		if e.Now.After(e.Check.Deadline.Add(longestOvertime)) {
			return result, fmt.Errorf("still undecided %s after the deadline: %s", longestOvertime, awaited(result))
		}
		if what := awaited(result); what != said && time.Since(saidAt) > 10*time.Second {
			said, saidAt = what, time.Now()
			t.progress(t.label + "wait: " + what)
		}
		t.pause(ctx)
	}
}

func (t *trial) pause(ctx context.Context) {
	tick := time.After(slowest)
	select {
	case <-ctx.Done():
	case <-time.After(fastest):
	}
	select {
	case <-ctx.Done():
	case <-tick:
	case <-t.actor.Changed():
	}
}

// awaited names the first thing that a step waits for.
func awaited(result diagnose.Result) string {
	for _, f := range result.Findings {
		if !f.Final {
			return fmt.Sprintf("%s shows %s, which may still heal", f.Object, f.Cause)
		}
	}
	return result.Waiting[0]
}

func describe(s spec.Step) string {
	switch {
	case s.Install != nil && s.Install.Release == "previous":
		return "install the release before"
	case s.Install != nil:
		return "install"
	case s.Upgrade != nil:
		return "upgrade"
	case s.Rollback != nil:
		return "roll back"
	case s.Uninstall != nil:
		return "uninstall"
	case s.Apply != nil:
		return "apply"
	case s.Inject != "":
		return "inject " + string(s.Inject)
	case s.Heal != "":
		return "heal " + string(s.Heal)
	}
	var checks []string
	for _, check := range s.Expect.Checks {
		checks = append(checks, string(check))
	}
	const installed = "ready, stable, objects, smoke, unrelated, webhooks, apiservices, services"
	return strings.TrimSpace("expect " + strings.Replace(strings.Join(checks, ", "), installed, string(spec.CheckInstalled), 1))
}

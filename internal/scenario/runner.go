// Package scenario takes an add-on through the steps of a scenario, and asks the judge as the evidence grows.
// The loops know only a Source, so a test can replay a recorded cell through them on the clock of testing/synctest.
package scenario

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/fault"
	"github.com/seatrial/seatrial/internal/rescue"
	"github.com/seatrial/seatrial/internal/spec"
)

// A Source carries out steps and supplies the evidence. Its errors are the lab's: what the add-on does wrong is evidence.
type Source interface {
	// Prepare does what must be done before a step and is not the add-on's, such as installing its prerequisites.
	Prepare(context.Context, spec.Step) error
	// Act carries out any step but an expect. Evidence may be called while it does.
	Act(context.Context, spec.Step) error
	Expect(context.Context, spec.Expect) (Probes, error)
	// Evidence returns all that is known now. With logs, the containers' logs are read first.
	Evidence(ctx context.Context, logs bool) *evidence.Evidence
	// Omissions lists what steps and probes have left out, once the steps are over.
	Omissions(context.Context) []evidence.Omission
	// Changed signals that there may be new evidence.
	Changed() <-chan struct{}
	// Err says why the evidence can no longer be trusted, and Ping also asks the API server whether it is well.
	Err() error
	Ping(context.Context) error
}

// Probes are those of one expect step.
type Probes interface {
	// Probe runs one round. serving says that the judge has found the add-on fit to be given work.
	Probe(ctx context.Context, serving bool) error
	Close(context.Context)
}

// An Observer follows the steps.
type Observer interface {
	Progress(what string)
	StepDone(name string, start, end time.Time)
}

// A Result is what a scenario's steps have shown.
type Result struct {
	Findings     []diagnose.Finding
	NotExercised []string
	// Unfinished is set where a failure left an operation, a check or a later step undone.
	Unfinished bool
	// Judged is the evidence behind the first failure, or else that of the last judgement.
	Judged *evidence.Evidence
	// Acted is set once a step has begun that had something to act on.
	Acted bool

	omissions []evidence.Omission
	// stopped is set where a step has ended the scenario, and last where that was the last step anyway.
	stopped, last bool
}

// Complete reports whether no step has ended the scenario.
func (r Result) Complete() bool { return !r.stopped }

// Failed reports whether any finding is an error.
func (r Result) Failed() bool {
	return slices.ContainsFunc(r.Findings, func(f diagnose.Finding) bool { return !f.Warning })
}

type runner struct {
	source   Source
	allow    []spec.Exception
	observer Observer

	result Result
	// due has the tests that the last expect step has asked for.
	due []evidence.TestKind
}

// Run takes the steps in order, until one fails. Even with an error, the result holds what was found before it.
func Run(ctx context.Context, source Source, steps []spec.Step, allow []spec.Exception, observer Observer) (Result, error) {
	r := &runner{source: source, allow: allow, observer: observer}
	return r.resume(ctx, steps)
}

// resume adds steps to those that the result holds already.
func (r *runner) resume(ctx context.Context, steps []spec.Step) (_ Result, err error) {
	if !r.result.stopped {
		err = rescue.Do(func() error { return r.run(ctx, steps) })
	} else if r.result.last {
		r.stop(steps)
	}
	r.result.NotExercised = notExercised(slices.Concat(r.result.omissions, r.source.Omissions(ctx)))
	return r.result, err
}

// stop ends the scenario after a failure. rest are the steps that are left undone.
func (r *runner) stop(rest []spec.Step) {
	if r.result.stopped, r.result.last = true, len(rest) == 0; len(rest) > 0 {
		r.result.Unfinished = true
		r.omit(evidence.Omission{What: stepsFrom(rest[0])})
	}
}

func (r *runner) omit(o evidence.Omission) { r.result.omissions = append(r.result.omissions, o) }

func (r *runner) run(ctx context.Context, steps []spec.Step) error {
	for len(steps) > 0 {
		step := steps[0]
		rest := slices.Concat(awaitReadiness(step, steps[1:]), steps[1:])
		if err := r.source.Prepare(ctx, step); err != nil {
			return err
		}
		name, began := describe(step), time.Now()
		r.observer.Progress(name)
		judgement, err := r.take(ctx, step, judgedLater(step, rest))
		r.observer.StepDone(name, began, time.Now())
		incapable, isIncapable := errors.AsType[*evidence.IncapableError](err)
		_, hasNoTarget := errors.AsType[*fault.NotApplicableError](err)
		r.result.Acted = r.result.Acted || !isIncapable && !hasNoTarget
		if isIncapable {
			r.result.stopped = true
			r.omit(evidence.Omission{What: stepsFrom(step), Why: "they need " + needs[incapable.Lacks]})
			return nil
		} else if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if err := r.keep(ctx, judgement); err != nil {
			return err
		}
		if judgement.Failed() && (!step.Continue || judgement.Blocked()) {
			r.stop(rest)
			return nil
		}
		steps = slices.Concat(r.testsAfter(step, judgement, rest), rest)
	}
	return nil
}

// testsAfter returns the project's own tests that follow a step. After a failure they would prove nothing.
func (r *runner) testsAfter(step spec.Step, judgement diagnose.Result, rest []spec.Step) []spec.Step {
	if step.Expect == nil {
		return nil
	}
	tests := dueTests(step, r.due, rest)
	if !judgement.Failed() {
		return tests
	}
	for _, test := range tests {
		if test.Tests() {
			r.omit(evidence.Omission{What: describe(test), Why: "the checks before it failed"})
		}
	}
	return nil
}

func stepsFrom(step spec.Step) string {
	return fmt.Sprintf("the scenario's steps from %q on", describe(step))
}

// take carries out one step. What an action has done is judged by the expect step after it, or else at once.
func (r *runner) take(ctx context.Context, step spec.Step, later bool) (diagnose.Result, error) {
	if step.Expect != nil {
		return r.expect(ctx, *step.Expect)
	}
	if err := r.act(ctx, step); err != nil || later {
		return diagnose.Result{}, err
	}
	return r.expect(ctx, spec.Expect{})
}

// keep adds a step's findings to the result. Where they are not the add-on's fault, it returns an error instead.
func (r *runner) keep(ctx context.Context, judgement diagnose.Result) error {
	if judgement.Trouble != "" {
		return errors.New(judgement.Trouble)
	}
	if judgement.Failed() {
		if err := r.source.Ping(ctx); err != nil {
			return err
		}
		if err := diagnose.SetupError(r.result.Judged, judgement); err != nil {
			return err
		}
	}
	r.result.Unfinished = r.result.Unfinished || judgement.Unfinished
	for _, what := range judgement.NotExercised {
		r.omit(evidence.Omission{What: what})
	}
	for _, f := range judgement.Findings {
		known := slices.ContainsFunc(r.result.Findings, func(g diagnose.Finding) bool {
			return g.Cause == f.Cause && g.Object == f.Object && g.Warning == f.Warning
		})
		if !known {
			r.result.Findings = append(r.result.Findings, f)
		}
	}
	return nil
}

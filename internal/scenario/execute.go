// Package scenario compiles a cell into a program, and executes that: it takes the add-on through the operations,
// and asks the judge as the evidence grows. The executor knows only a Source, so a test can replay a recorded cell
// through it on the clock of testing/synctest.
package scenario

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/fault"
	"github.com/seatrial/seatrial/internal/rescue"
	"github.com/seatrial/seatrial/internal/spec"
)

// A Source carries out operations and supplies the evidence. Its errors are the infrastructure's: what the add-on does wrong is evidence.
type Source interface {
	// Require installs the prerequisite that an operation names, unless it is in already.
	Require(context.Context, Op) error
	// Act carries out any other operation but an expect. Evidence may be called while it does.
	Act(context.Context, Op) error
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

// A Result is what a program has shown.
type Result struct {
	diagnose.Outcome
	// Judged is the evidence behind the first failure, or else that of the last judgement.
	Judged *evidence.Evidence
}

// A state is how far a program has come. It holds nothing of the cluster.
type state struct {
	Result
	// next is the index of the first operation that has not been taken.
	next int
	// stopped is set once a failure has ended the program, and cut once the cluster has turned out not to be capable of the rest.
	stopped, cut bool
}

// An Execution is one program on one source.
type Execution struct {
	Program  Program
	Source   Source
	Observer Observer

	state
	// due has the tests that the last expect step has asked for.
	due []evidence.TestKind
}

// Run takes the operations in order, until one fails. Even with an error, the result holds what was found before it.
func (x *Execution) Run(ctx context.Context) Result {
	x.Err = rescue.Do(func() error {
		if err := x.runUntil(ctx, len(x.Program.Ops)); err != nil || !x.mayEnd() {
			return cmp.Or(x.Err, err)
		}
		for _, op := range x.Program.Finally {
			if err := x.take(ctx, op); err != nil {
				return err
			}
		}
		return nil
	})
	return x.result(x.Program, x.Source.Omissions(ctx))
}

func (x *Execution) runUntil(ctx context.Context, end int) error {
	for x.next < end && !x.ended() {
		op := x.Program.Ops[x.next]
		x.next++
		var err error
		switch {
		case op.Key == prerequisiteKey:
			err = x.Source.Require(ctx, op)
		case len(op.IfDue) == 0 || x.isDue(op):
			err = x.take(ctx, op)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (x *Execution) isDue(op Op) bool {
	return slices.ContainsFunc(op.IfDue, func(kind evidence.TestKind) bool { return slices.Contains(x.due, kind) })
}

// take carries out one operation, and notes what has come of it.
func (x *Execution) take(ctx context.Context, op Op) error {
	began := time.Now()
	x.Observer.Progress(op.Name)
	judgement, err := x.perform(ctx, op)
	x.Observer.StepDone(op.Name, began, time.Now())
	if x.endsAt(op, err) {
		return nil
	} else if err != nil {
		return fmt.Errorf("%s: %w", op.Name, err)
	}
	if err := x.keep(ctx, judgement); err != nil || !judgement.Failed() {
		return err
	}
	x.dropDueTests()
	x.stopped = !op.Continue || judgement.Blocked()
	return nil
}

func (x *Execution) perform(ctx context.Context, op Op) (diagnose.Result, error) {
	if op.Expect != nil {
		return x.expect(ctx, *op.Expect)
	}
	err := x.act(ctx, op)
	if failed, ok := errors.AsType[*prerequisiteError](err); ok {
		x.Judged = failed.result.Judged
		return diagnose.Result{Findings: failed.result.Findings, Unfinished: true}, nil
	}
	if err != nil || !op.JudgedAtOnce {
		return diagnose.Result{}, err
	}
	return x.expect(ctx, spec.Expect{})
}

// dropDueTests leaves out the project's own tests after a failure, where they would prove nothing.
func (x *Execution) dropDueTests() {
	for _, op := range x.Program.Ops[x.next:] {
		if len(op.IfDue) == 0 {
			break
		}
		if op.Expect == nil && x.isDue(op) {
			x.omit(evidence.Omission{What: op.Name, Why: "the checks before it failed"})
		}
	}
	x.due = nil
}

// keep adds a step's findings to the result. Where they are not the add-on's fault, it returns an error instead.
func (x *Execution) keep(ctx context.Context, judgement diagnose.Result) error {
	if judgement.Trouble != "" {
		return errors.New(judgement.Trouble)
	}
	if judgement.Failed() {
		if err := x.Source.Ping(ctx); err != nil {
			return err
		}
		if err := diagnose.SetupError(x.Judged, judgement); err != nil {
			return err
		}
	}
	x.Unfinished = x.Unfinished || judgement.Unfinished
	x.Watched = max(x.Watched, judgement.Watched)
	x.Kept = slices.Concat(x.Kept, judgement.Kept)
	for _, what := range judgement.NotExercised {
		x.omit(evidence.Omission{What: what})
	}
	x.Findings = withNew(x.Findings, judgement.Findings)
	return nil
}

// withNew adds to the findings of earlier steps those that are other defects. One that has grown takes the place of its part.
func withNew(earlier, found []diagnose.Finding) []diagnose.Finding {
	within := func(part, whole diagnose.Finding) bool {
		return part.Cause == whole.Cause && part.Warning == whole.Warning && part.Identity(strings.Clone).Within(whole.Identity(strings.Clone))
	}
	all := slices.Clone(earlier)
	for _, f := range found {
		if slices.ContainsFunc(earlier, func(g diagnose.Finding) bool { return within(f, g) }) {
			continue
		}
		// One step names each object, though several may have the same generated name.
		switch i := slices.IndexFunc(all, func(g diagnose.Finding) bool { return g.Object == f.Object && (within(g, f) || within(f, g)) }); {
		case i < 0:
			all = append(all, f)
		case !within(f, all[i]):
			all[i] = f
		}
	}
	return all
}

func (s *state) ended() bool { return s.Err != nil || s.stopped || s.cut || s.NotApplicable != "" }

// mayEnd reports whether the program's final operations are to be taken.
func (s *state) mayEnd() bool { return s.Err == nil && !s.Failed() && s.NotApplicable == "" }

// endsAt reports whether an operation's error says that there is nothing more to do, and notes why.
func (s *state) endsAt(op Op, err error) bool {
	if incapable, ok := errors.AsType[*spec.IncapableError](err); ok {
		s.cut = true
		s.omit(beyond(op, incapable.Lacks))
		return true
	}
	idle, ok := errors.AsType[*fault.NotApplicableError](err)
	if ok {
		s.NotApplicable = idle.Why
	}
	return ok
}

func (s *state) omit(o evidence.Omission) { s.Omissions = append(slices.Clip(s.Omissions), o) }

// result adds to what a program has shown the part of it that was left undone, and the source's omissions.
func (s state) result(p Program, omissions []evidence.Omission) Result {
	rest := p.Ops[s.next:]
	undone := slices.IndexFunc(rest, func(op Op) bool { return len(op.IfDue) == 0 && op.Key != prerequisiteKey })
	switch {
	case s.stopped && undone >= 0:
		s.Unfinished = true
		s.omit(evidence.Omission{What: stepsFrom(rest[undone])})
	case s.Err == nil && !s.cut && s.NotApplicable == "":
		s.Unfinished = s.Unfinished || s.stopped && len(p.Omitted) > 0
		s.Omissions = slices.Concat(s.Omissions, p.Omitted)
	}
	s.Omissions = slices.Concat(s.Omissions, omissions)
	return s.Result
}

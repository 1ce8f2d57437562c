package scenario

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/trial"
)

const helmTest = "helm test"

func init() { register("test", (*Live).helmTest) }

// helmTestFollows reports whether the chart's tests are to run after an operation.
func (l *Live) helmTestFollows(op evidence.Operation, next trial.Installation) bool {
	_, isHelm := next.Render.Installer.(install.Tester)
	putsIn := op.Action == evidence.Install && op.Withheld == "" || op.Action == evidence.Upgrade && !op.Again
	hasTests := slices.ContainsFunc(next.Render.Documents, func(d install.Document) bool { return d.IsHook("test", "test-success") })
	return isHelm && putsIn && hasTests && l.Trial.UnderTest(next.Package) && !next.Package.Release.SkipHelmTest
}

// helmTest runs those tests of the installed release that can run on this cluster.
func (l *Live) helmTest(ctx context.Context, step Op) error {
	t := l.Trial
	t.Update(func(e *evidence.Evidence) { e.Addon.HelmTestDue = false })
	tester, isHelm := t.Installed().Render.Installer.(install.Tester)
	switch {
	case !isHelm:
		t.Omit(evidence.Omission{What: helmTest, Why: "Helm did not install the add-on"})
		return nil
	case !t.Cluster.Can(spec.RunsPods):
		t.Omit(evidence.Omission{What: helmTest, Lacks: spec.RunsPods})
		return nil
	case t.Evidence(ctx).Latest().Failed():
		t.Omit(evidence.Omission{What: helmTest, Why: "the release did not go in"})
		return nil
	}
	documents, err := install.Tests(ctx, t.Target(), tester)
	if err != nil {
		return fmt.Errorf("read the release's tests: %w", err)
	}
	if len(documents) == 0 {
		t.Omit(evidence.Omission{What: helmTest, Why: "the chart has no tests"})
		return nil
	}
	run := &helmTestRun{Trial: t, tester: tester, timeout: cmp.Or(step.Test.Timeout, t.Target().Timeout)}
	run.prepare(ctx, documents, l.place(ctx, install.Render{Documents: documents}))
	return t.AsTest(ctx, func() error {
		test, err := run.all(ctx)
		l.prober.NoteTest(test)
		return err
	})
}

// A helmTestRun is one test step.
type helmTestRun struct {
	*trial.Trial
	tester  install.Tester
	timeout time.Duration
	// own lists the objects that only tests use, and tests those that run a pod and have not been left out.
	own   []trial.Object
	tests []evidence.Ref
	// except has the names of the tests that cannot run here.
	except []string
}

func (r *helmTestRun) prepare(ctx context.Context, documents []install.Document, placed []evidence.Document) {
	e := r.Evidence(ctx)
	for i, d := range documents {
		ref := placed[i].Ref
		if d.Object == nil {
			continue // Helm says what is wrong with it
		}
		sharedWithRelease := slices.ContainsFunc(e.Latest().Documents, func(d evidence.Document) bool { return d.Ref == ref && !d.Test() })
		if resource, served := e.Served.Kind(d.APIVersion, d.Kind); served && !sharedWithRelease {
			o := trial.Object{Unstructured: d.Object.DeepCopy(), Resource: resource}
			o.SetNamespace(ref.Namespace)
			r.Owners.Claim(evidence.RoleTest, ref)
			r.own = append(r.own, o)
		}
		r.Redactor.LearnObject(d.Object.Object)
		if len(d.Images) == 0 {
			continue
		}
		r.tests = append(r.tests, ref)
		if why := r.TestObstacle(ctx, d, ref.Namespace); why != "" {
			r.leaveOut(ref, why)
		}
	}
}

func (r *helmTestRun) leaveOut(test evidence.Ref, why string) {
	r.Omit(evidence.Omission{What: "the test " + test.String(), Why: why, Test: test})
	r.except = append(r.except, test.Name)
	r.tests = slices.DeleteFunc(slices.Clone(r.tests), func(ref evidence.Ref) bool { return ref.Name == test.Name })
}

// all starts over without a test whose registry turns out to be out of reach.
// The objects of a run that failed stay for the user to look at, until the next one.
func (r *helmTestRun) all(ctx context.Context) (evidence.Test, error) {
	for {
		if err := r.clear(ctx); err != nil {
			return evidence.Test{}, err
		}
		test, stuck := r.once(ctx)
		switch {
		case stuck.Unreachable:
			r.leaveOut(stuck.Object, stuck.Reason)
		case test.Error == "":
			return test, r.clear(ctx)
		default:
			r.Recorder.CollectLogs(ctx)
			return test, nil
		}
	}
}

// once runs Helm, and stops it as soon as it waits for what cannot happen.
func (r *helmTestRun) once(ctx context.Context) (evidence.Test, diagnose.StuckTest) {
	test := evidence.Test{Kind: evidence.HelmTest, Start: time.Now(), Timeout: r.timeout, Hooks: r.tests}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	target := r.Target()
	// Helm deletes a test that has failed straight away, if its policy says so.
	target.Timeout = r.timeout
	target.OnFailedWait = func() { r.Recorder.CollectLogs(ctx) }
	done := make(chan install.Outcome, 1)
	go func(except []string) { done <- install.Test(ctx, target, r.tester, except) }(slices.Clone(r.except))
	for {
		select {
		case outcome := <-done:
			test.Error = strings.Join(outcome.Errors, "; ")
			test.TimedOut = outcome.TimedOut
			test.EndedOn = endedOn(outcome)
			return test, diagnose.StuckTest{}
		case <-time.After(slowest):
		}
		if stuck, found := diagnose.FindStuckTest(r.Evidence(ctx), test); found {
			test.Error = "Helm was stopped, because " + stuck.Reason
			test.EndedOn = stuck.Object
			return test, stuck
		}
	}
}

// endedOn names the object that Helm waited for in vain, or else the last one that the API server refused to create.
func endedOn(outcome install.Outcome) (ref evidence.Ref) {
	for _, failure := range outcome.Failures {
		if failure.Kind == evidence.Unfinished {
			return failure.Object
		}
	}
	for _, response := range outcome.Responses {
		if !response.Warning && response.Method != http.MethodDelete && len(outcome.Errors) > 0 {
			ref = response.Object
		}
	}
	return ref
}

// clear deletes the tests' objects. Helm leaves them behind, where they could be in the way of the next run.
func (r *helmTestRun) clear(ctx context.Context) error {
	var errs []error
	for _, o := range r.own {
		errs = append(errs, r.CheckChangeable(ctx, o))
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	// One that will not go is no reason to stop: it belongs to the tests, and Helm says so if it is in the way.
	_, err := r.Await(ctx, func(*evidence.Evidence) bool {
		left := slices.DeleteFunc(slices.Clone(r.own), func(o trial.Object) bool { return r.Objects.Delete(ctx, o) == nil })
		return len(left) == 0
	})
	return err
}

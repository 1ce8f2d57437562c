package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
)

const (
	// testAttempts is how often a test that Kubernetes starts again may fail.
	testAttempts = 3
	// testStartPatience is how long a test's container may lack a Secret or a ConfigMap, which the add-on may yet make.
	testStartPatience = 20 * time.Second
)

// failedTests finds a command of the user's, or a run of `helm test`, that did not succeed.
func failedTests(j *judgement) {
	for _, test := range j.Check.Tests {
		switch {
		case test.Error == "":
		case test.Kind == evidence.HelmTest:
			j.failedHelmTest(test)
		case test.Kind == evidence.GoCheck:
			j.add(Finding{
				Cause: cause.CheckFailed, Object: j.release(), lacksProof: true,
				Message: "A Go check of the suite failed.", Evidence: []Line{{"check", test.Error}}, Hint: "fix the add-on or the check",
			})
		default:
			j.add(failedCommand(test))
		}
	}
}

func failedCommand(test evidence.Test) Finding {
	subject := "The scenario's command"
	if test.Kind == evidence.SmokeCommand {
		subject = "The smoke's command"
	}
	f := Finding{
		Cause: cause.TestFailed, Object: evidence.Ref{Kind: "Command", Name: test.Program}, nonspecific: true, lacksProof: true,
		Message: fmt.Sprintf("%s failed (%s).", subject, test.Error),
		Hint:    fmt.Sprintf("read logs/%s in the cell's evidence, and fix the add-on or the command", test.Log),
	}
	f.Details = []string{fmt.Sprintf("run %d of %s: %s", test.Repeats+1, test.Command, test.Error)}
	if test.TimedOut {
		f.Message = fmt.Sprintf("%s was still running after %s, and was stopped.", subject, test.Timeout)
		f.Hint = fmt.Sprintf("read in logs/%s what it waited for, or raise its `timeout` if it is only slow", test.Log)
	}
	f.Evidence = labelled("output", test.Output)
	return f
}

func (j *judgement) failedHelmTest(test evidence.Test) {
	f := Finding{
		Cause: cause.TestFailed, Object: test.EndedOn, nonspecific: true, Message: "This test of `helm test` failed.",
		Hint: "read the test's log, and fix the add-on or the test; `helmTest: false` leaves all the chart's tests out",
	}
	if test.TimedOut {
		f.Message = fmt.Sprintf("This test of `helm test` had not succeeded after %s.", test.Timeout)
	}
	if f.Object.Name == "" {
		f.Object = j.release()
		f.Message = "`helm test` ended with an error."
	}
	pods := testPods(j.Evidence, test)
	for _, p := range pods {
		if p.Owner == f.Object {
			f.Evidence = state(p)
		}
	}
	f.Evidence = slices.Concat(f.Evidence, j.events(f.Object), []Line{{"error", test.Error}})
	j.add(f.in(j.document(f.Object)))
	for _, hook := range test.Hooks {
		if hook != f.Object && !slices.ContainsFunc(pods, func(p evidence.Pod) bool { return p.Owner == hook }) {
			j.skip(fmt.Sprintf("the test %s: `helm test` stops at the first failure", hook))
		}
	}
}

// testPods lists the pods of one run of `helm test`, the oldest first.
func testPods(e *evidence.Evidence, test evidence.Test) []evidence.Pod {
	pods := lists.Filter(e.Pods, func(p evidence.Pod) bool {
		return slices.Contains(test.Hooks, p.Owner) && !p.Created.Before(test.Start)
	})
	slices.SortStableFunc(pods, func(a, b evidence.Pod) int { return a.Created.Compare(b.Created) })
	return pods
}

// A StuckTest is a test that Helm would wait for in vain.
type StuckTest struct {
	Object evidence.Ref
	Reason string
	// Unreachable is set where the node cannot reach the registry of the test's image, which is no fault of the test.
	Unreachable bool
}

// FindStuckTest looks for the reason to stop a run of `helm test` that is in progress.
func FindStuckTest(e *evidence.Evidence, test evidence.Test) (StuckTest, bool) {
	j := &judgement{Evidence: e}
	failures := map[evidence.Ref]int{}
	for _, p := range testPods(e, test) {
		if p.Failed {
			failures[p.Owner]++
		}
		if failures[p.Owner] >= testAttempts {
			return StuckTest{Object: p.Owner, Reason: fmt.Sprintf("%d of its pods have failed", testAttempts)}, true
		}
		for _, c := range p.Containers {
			if stuck, ok := j.stuckContainer(p, c); ok && p.Live() {
				return stuck, true
			}
		}
	}
	return StuckTest{}, false
}

func (j *judgement) stuckContainer(p evidence.Pod, c evidence.Container) (StuckTest, bool) {
	stuck := StuckTest{Object: p.Owner, Reason: fmt.Sprintf("its container %s cannot start: %s", c.Name, c.Waiting)}
	switch reason, _, _ := strings.Cut(c.Waiting, ":"); reason {
	case "InvalidImageName", "ErrImageNeverPull":
		return stuck, true
	case "CreateContainerConfigError":
		return stuck, j.Now.Sub(p.Created) > testStartPatience
	case "ErrImagePull", "ImagePullBackOff":
		failure := j.pullFailure(p, c)
		stuck.Unreachable = failure != "" && !refusedPull.MatchString(failure)
		return stuck, true
	}
	stuck.Reason = fmt.Sprintf("its container %s has exited %s", c.Name, times(len(c.Exits)))
	return stuck, len(c.Exits) >= testAttempts && !c.Done
}

// testMade speaks of the pods that a command of the user's has left running, and that do not work. They may be broken on purpose.
func testMade(j *judgement) {
	for _, p := range j.Pods {
		if p.Role != evidence.RoleTest || !p.Live() || p.Phase == "Succeeded" || j.isHook(p.Owner) {
			continue
		}
		exited := slices.ContainsFunc(p.Containers, func(c evidence.Container) bool {
			return len(c.Exits) > 0 && !c.Done && (c.Running.IsZero() || j.justStarted(c))
		})
		looping := slices.ContainsFunc(p.Containers, func(c evidence.Container) bool { return len(c.Exits) > 1 })
		switch {
		case exited && looping:
			j.add(Finding{
				Cause: cause.Crashloop, Warning: true, Object: p.Owner, Evidence: state(p),
				Message: "It was made while a test or a run step ran, and its pod keeps exiting.",
				Hint:    "fix what its log shows, or let the command delete what it has broken on purpose",
			})
		case exited || !p.Ready:
			j.skip(fmt.Sprintf("%s: it was made while a test or a run step ran, and has not come up", p.Owner))
		}
	}
}

// Package diagnose is the one judge: a pure function from evidence to findings.
// rules.go lists the rules. Each says what it sees and how long that may take to heal.
// patience.go decides when a finding is final, allow.go applies exceptions, and link.go finds the root causes.
package diagnose

import (
	"fmt"
	"slices"
	"time"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

// A Result is the judgement of one moment.
type Result struct {
	// Findings has the root causes first and the warnings last.
	Findings []Finding
	// Waiting lists what has to be watched for longer before it can be judged.
	Waiting      []string
	NotExercised []string
	// Watched is how long all the add-on's containers have stayed up, and WatchLeft how much longer they have to.
	Watched, WatchLeft time.Duration
	// Kept lists what an uninstall has left by design.
	Kept []string
	// Trouble says how the host, the cluster or a download failed. The findings then prove nothing.
	Trouble string
	// Serving is set once the add-on is fit to be given work.
	Serving bool
	// Unfinished is set where the operation has failed, or a probe has not run.
	Unfinished bool
	// Hopeless is set when an operation in progress waits for something that will not happen.
	Hopeless bool
}

// Settled reports whether waiting would change nothing.
func (r Result) Settled() bool {
	return r.Trouble != "" || len(r.Waiting) == 0 && !slices.ContainsFunc(r.Findings, func(f Finding) bool { return !f.Final })
}

// Failed reports whether there is an error that can no longer heal.
func (r Result) Failed() bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Final && !f.Warning })
}

// Blocked reports whether the cluster is in no state for further steps.
func (r Result) Blocked() bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Final && !f.Warning && f.blocks })
}

type judgement struct {
	*evidence.Evidence
	Result
	// untried is set while a webhook or an APIService has yet to be called.
	untried bool
	// uncallable lists the workloads whose being down has kept a webhook or an APIService from being called.
	uncallable []evidence.Ref
	allow      []spec.Exception
}

// Judge turns evidence into findings. A finding that allow matches becomes a warning, unless the cell would then prove nothing.
func Judge(e *evidence.Evidence, allow []spec.Exception) Result {
	j := &judgement{Evidence: e, allow: allow}
	for _, r := range schedule {
		if r.applies(e) {
			r.run(j)
		}
	}
	if j.Now.Before(j.Check.Hold) {
		j.wait("all has to hold for " + j.Check.Hold.Sub(j.Check.Start).Round(time.Second).String())
	}
	j.unexplainedFailure()
	j.unmadeChecks()
	for i := range j.Findings {
		j.settle(&j.Findings[i])
	}
	j.stopWaiting()
	op := e.Latest()
	unfit := slices.ContainsFunc(j.Findings, func(f Finding) bool { return !f.Warning && f.unfit })
	j.Serving = !j.untried && !op.Failed() && !unfit
	j.Findings = link(j.Findings)
	if e.Addon.NotUnderTest {
		j.Findings = slices.DeleteFunc(j.Findings, Finding.harmless)
	}
	j.Hopeless = j.quietFor(10*time.Second, op.Start) && slices.ContainsFunc(j.Findings, j.holdsUp)
	j.Trouble = trouble(j)
	j.Unfinished = j.operationFailed() || len(j.Check.Pending) > 0
	return j.Result
}

// operationFailed reports whether the last operation failed, and was not meant to.
func (j *judgement) operationFailed() bool { return j.Latest().Failed() && !j.withheld() }

// unexplainedFailure makes sure that an operation which failed leaves an error, whatever else was found or allowed.
func (j *judgement) unexplainedFailure() {
	op := j.Latest()
	if !op.Cut && !j.operationFailed() || slices.ContainsFunc(j.Findings, j.fails) {
		return
	}
	f := Finding{
		Cause: cause.InstallFailed, Object: j.release(), blocks: true, lacksProof: true, Evidence: j.failedHooks(),
		Message: fmt.Sprintf("The %s ended with an error.", op.Action), Hint: "read the logs in the cell's evidence",
	}
	if op.Cut {
		f.Message = fmt.Sprintf("The %s was stopped, because it waited for something that could not come up.", op.Action)
	}
	j.add(f)
}

// settle says whether a finding is final, under which fault it was seen, and whether it is allowed.
func (j *judgement) settle(f *Finding) {
	timedOut := j.Latest().TimedOut && !j.withheld()
	f.Final = j.final(*f) || timedOut
	f.Context = j.context()
	f.generated = j.generatedName(f.Object)
	if entry := j.allowing(*f); entry != nil && f.Final {
		f.Warning = true
		f.Allowed = entry
	}
}

// stopWaiting drops what is still open once the step has failed for good.
// That is so after a failed operation, whose pods may never start, and in a step where all has to hold throughout.
func (j *judgement) stopWaiting() {
	throughout := !j.Check.Hold.IsZero()
	if !j.Failed() || !j.operationFailed() && !throughout {
		return
	}
	j.Waiting = nil
	j.Findings = slices.DeleteFunc(j.Findings, func(f Finding) bool {
		// Where only the wait was cut short, a container that keeps exiting may be a second defect.
		watched := j.Latest().Cut && f.Cause == cause.Crashloop
		return !f.Final && !watched
	})
}

// harmless reports whether a finding leaves the add-on working.
func (f Finding) harmless() bool {
	breaks := f.stops || f.blocks
	return f.Warning || !breaks && f.is(cause.HarmlessInPrerequisite)
}

// holdsUp reports whether a finding keeps the add-on's workloads from ever coming up.
func (j *judgement) holdsUp(f Finding) bool {
	return f.Final && !f.Warning && f.stops && !j.Up()
}

// context describes the fault in force, or else the one that the add-on is recovering from.
func (j *judgement) context() string {
	if len(j.Faults) == 0 {
		return ""
	}
	f := j.Faults[len(j.Faults)-1]
	if f.End.IsZero() {
		return "during " + string(f.Kind) + ": " + f.Effect
	}
	return "after " + string(f.Kind) + ": " + f.Effect
}

// removal is when the add-on was last removed, cleanly or not. What was created before then is stale.
func (j *judgement) removal() time.Time {
	var last time.Time
	for _, op := range j.Operations {
		if op.Action == evidence.Uninstall {
			last = op.Start
		}
	}
	for _, f := range j.Faults {
		if f.Kind.Traits().Removes && f.Start.After(last) {
			last = f.Start
		}
	}
	return last
}

// withheld reports whether the add-on is missing a prerequisite on purpose, and so may be broken.
func (j *judgement) withheld() bool { return j.Latest().Withheld != "" }

// judgesWorkloads reports whether the add-on's pods are expected to come up at this moment.
func (j *judgement) judgesWorkloads() bool {
	awaited := j.Check.Has(spec.CheckReady) || j.Latest().Running() || j.Latest().Failed()
	return awaited && !j.withheld()
}

func (j *judgement) add(f Finding)    { j.Findings = append(j.Findings, f) }
func (j *judgement) wait(what string) { j.Waiting = append(j.Waiting, what) }
func (j *judgement) skip(what string) { j.NotExercised = append(j.NotExercised, what) }

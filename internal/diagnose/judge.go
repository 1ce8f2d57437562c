// Package diagnose is the one judge: a pure function from evidence to findings.
// Each rule is a file. Rules say what they see and how long it may take to heal; patience.go and link.go do the rest.
package diagnose

import (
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
	// Trouble says how the lab failed. The findings are then worth nothing.
	Trouble string
	// Serving is set once the add-on is fit to be given work.
	Serving bool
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
}

// Judge turns evidence into findings. A finding that allow matches becomes a warning.
func Judge(e *evidence.Evidence, allow []spec.Exception) Result {
	j := &judgement{Evidence: e}
	for _, r := range schedule {
		if r.applies(e) {
			r.run(j)
		}
	}
	if j.Now.Before(j.Check.Hold) {
		j.wait("all has to hold for " + j.Check.Hold.Sub(j.Check.Start).Round(time.Second).String())
	}
	op := e.Latest()
	if op.Cut && !slices.ContainsFunc(j.Findings, func(f Finding) bool { return !f.Warning }) {
		j.add(Finding{
			Cause: cause.InstallFailed, Object: j.release(), blocks: true, Evidence: j.failedHooks(),
			Message: "The " + string(op.Action) + " was stopped, because it waited for something that could not come up.", Hint: "read the logs in the cell's evidence",
		})
	}
	for i := range j.Findings {
		f := &j.Findings[i]
		f.Final = j.final(*f) || op.TimedOut && !j.withheld()
		f.Context = j.context()
		if k := slices.IndexFunc(allow, func(a spec.Exception) bool { return a.Matches(f.Cause, f.Object.String()) }); k >= 0 && f.Final {
			f.Warning, f.Allowed = true, &allow[k]
		}
	}
	if j.Failed() && (op.Failed() && !j.withheld() || !j.Check.Hold.IsZero()) {
		// What is still starting in half an install says nothing about the add-on, and what has to hold throughout has failed now.
		// But where only the wait was cut short, a container that keeps exiting may be a second defect, and is watched to the end.
		j.Findings, j.Waiting = slices.DeleteFunc(j.Findings, func(f Finding) bool { return !f.Final && (!op.Cut || f.Cause != cause.Crashloop) }), nil
	}
	j.Serving = !j.untried && !op.Failed() && !slices.ContainsFunc(j.Findings, func(f Finding) bool { return !f.Warning && f.unfit })
	j.Findings = link(j.Findings)
	if e.Addon.Bystander {
		j.Findings = slices.DeleteFunc(j.Findings, Finding.harmless)
	}
	j.Hopeless = j.quietFor(10*time.Second, op.Start) && slices.ContainsFunc(j.Findings, j.holdsUp)
	j.Trouble = trouble(j)
	return j.Result
}

// harmless reports whether a finding leaves the add-on working.
func (f Finding) harmless() bool {
	return f.Warning || !f.stops && !f.blocks && cause.Is(f.Cause, cause.HarmlessInPrerequisite)
}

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
		if f.Kind == spec.NamespaceEmptied && f.Start.After(last) {
			last = f.Start
		}
	}
	return last
}

// withheld reports whether the add-on is missing a prerequisite on purpose, and so may be broken.
func (j *judgement) withheld() bool { return j.Latest().Withheld != "" }

// judgesWorkloads reports whether the add-on's pods are expected to come up at this moment.
func (j *judgement) judgesWorkloads() bool {
	return !j.withheld() && (j.Check.Has(spec.CheckReady) || j.Latest().Running() || j.Latest().Failed())
}

func (j *judgement) add(f Finding)    { j.Findings = append(j.Findings, f) }
func (j *judgement) wait(what string) { j.Waiting = append(j.Waiting, what) }
func (j *judgement) skip(what string) { j.NotExercised = append(j.NotExercised, what) }

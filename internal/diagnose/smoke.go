package diagnose

import (
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
)

// smokeWork finds a smoke workload whose pods started and did not do their work: one failed, keeps exiting or is not Ready.
func smokeWork(j *judgement) {
	for _, run := range j.Check.Runs {
		if run.Purpose != evidence.ForSmoke {
			continue
		}
		pods := lists.Filter(j.Pods, func(p evidence.Pod) bool { return asksFor(run, p) })
		for _, job := range j.SmokeJobs {
			j.judgeSmokeJob(job, run, pods)
		}
		for _, p := range pods {
			j.judgeSmokePod(p)
		}
	}
}

// smokeFailed reports whether smokeWork has found why a run has too few pods.
func (j *judgement) smokeFailed(run evidence.Run) bool {
	failedPod := slices.ContainsFunc(j.Pods, func(p evidence.Pod) bool {
		return asksFor(run, p) && (p.Failed || slices.ContainsFunc(p.Containers, keepsFailing))
	})
	failedJob := slices.ContainsFunc(j.SmokeJobs, func(w evidence.Workload) bool { return w.Failed && !w.Created.Before(run.Since) })
	return run.Purpose == evidence.ForSmoke && (failedPod || failedJob)
}

func failedSmoke(object evidence.Ref, message string, lines []Line) Finding {
	return Finding{
		Cause: cause.ExpectationUnmet, Object: object, nonspecific: true, lacksProof: true, Message: message, Evidence: lines,
		Hint: "read the smoke pod's log, and fix the add-on or the smoke workload",
	}
}

func (j *judgement) judgeSmokeJob(job evidence.Workload, run evidence.Run, pods []evidence.Pod) {
	if job.Created.Before(run.Since) {
		return
	}
	own := lists.Filter(pods, func(p evidence.Pod) bool { return p.Owner == job.Ref })
	switch {
	case job.Failed:
		lines := j.events(job.Ref)
		if len(own) > 0 {
			lines = slices.Concat(state(own[len(own)-1]), lines)
		}
		j.add(failedSmoke(job.Ref, fmt.Sprintf("This Job of the smoke workload failed (%s).", job.Status), lines))
	case !job.Ready && len(own) > 0 && !slices.ContainsFunc(own, sleeps):
		j.awaitEnd(job.Ref)
	}
}

func (j *judgement) judgeSmokePod(p evidence.Pod) {
	switch {
	case p.Failed:
		j.add(failedSmoke(p.Owner, fmt.Sprintf("The smoke workload's pod %s failed.", p.Name), state(p)))
	case !p.Live() || p.Phase == "Succeeded":
	case slices.ContainsFunc(p.Containers, keepsFailing):
		j.add(j.ofOperand(cause.Crashloop, failedSmoke(p.Owner, fmt.Sprintf("The smoke workload's pod %s keeps exiting.", p.Name), state(p))))
	case !p.Ran || sleeps(p):
	case p.RunsOnce:
		j.awaitEnd(p.Owner)
	case !p.Ready:
		f := failedSmoke(p.Owner, fmt.Sprintf("The smoke workload's pod %s does not become ready.", p.Name), state(p))
		f.Evidence = append(f.Evidence, j.events(p.Owner)...)
		f.patience = forever
		f.undecided = !j.expired()
		j.add(j.ofOperand(cause.NotReady, f))
	case slices.ContainsFunc(p.Containers, j.justStarted):
		j.wait(fmt.Sprintf("%s has to stay up for %s", p.Ref, shortestWatch))
	}
}

// ofOperand gives a finding about a workload that an operator has made the cause that it would have in the add-on's own.
func (j *judgement) ofOperand(id string, f Finding) Finding {
	if j.operand(f.Object) {
		f.Cause = id
		f.about = []evidence.Ref{f.Object}
	}
	return f
}

// awaitEnd waits for work that is still going on at the deadline no longer, since it may be meant never to end.
func (j *judgement) awaitEnd(work evidence.Ref) {
	if j.expired() {
		j.skip(fmt.Sprintf("the end of the smoke workload's %s: it was still running at the deadline", work))
	} else {
		j.wait(fmt.Sprintf("the smoke workload's %s has to end", work))
	}
}

// sleeps reports whether a pod's work is only to be running.
func sleeps(p evidence.Pod) bool {
	return !slices.ContainsFunc(p.Containers, func(c evidence.Container) bool { return !c.Init && !c.Sleeps })
}

// keepsFailing leaves a container that is restarted two tries, as it may be waiting for the add-on in that way.
func keepsFailing(c evidence.Container) bool {
	failures := lists.Filter(c.Exits, func(exit evidence.Exit) bool { return exit.Code != 0 })
	return len(failures) > 2 && !c.Done
}

func (j *judgement) justStarted(c evidence.Container) bool {
	return !c.Init && !c.Sleeps && j.Now.Sub(c.Running) < shortestWatch
}

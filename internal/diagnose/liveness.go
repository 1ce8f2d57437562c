package diagnose

import (
	"fmt"
	"slices"
	"time"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
)

const (
	// shortestFailing is how long a liveness probe must have failed to count as one that keeps failing.
	shortestFailing = 8 * time.Second
	// firstProbes is the time in which a probe may fail only because the program has yet to open its port.
	firstProbes = 10 * time.Second
)

// liveness finds liveness probes that keep failing on a Ready pod, before the kubelet has acted on them, and those that cannot be made.
func liveness(j *judgement) {
	if !j.watching() || j.excusedAt(j.Now) {
		return
	}
	for _, p := range j.addonPods() {
		for _, c := range p.Containers {
			asked := j.Check.LivenessOf(p, c)
			f := Finding{Object: p.Owner, Details: []string{c.Name}, Evidence: []Line{{"probe", asked.Error}}}.in(j.document(p.Owner))
			switch {
			case c.Done || p.Failed:
			case asked.Result == evidence.ProbeBroken:
				f.Cause = cause.NotReady
				f.Warning = true
				f.Message = fmt.Sprintf("The liveness probe of its container %s cannot be made, so the kubelet would never restart it.", c.Name)
				f.Hint = "let the probe name a program or a port that the container has"
				j.add(f)
			case j.keepsFailingLiveness(p, c):
				j.add(j.failingLiveness(f, p, c))
			case asked.Result.Failure() && p.Ready && !c.Running.IsZero():
				j.wait(fmt.Sprintf("the liveness probe of %s has to pass", p.Owner))
			}
		}
	}
}

func (j *judgement) failingLiveness(f Finding, p evidence.Pod, c evidence.Container) Finding {
	f.Cause = cause.Crashloop
	f.about = []evidence.Ref{p.Owner}
	f.needs = j.neededBy(p.Owner)
	f.Message = fmt.Sprintf("The liveness probe of its container %s keeps failing, so the kubelet restarts it again and again.", c.Name)
	f.Hint = "point the probe at what the program serves; if the program only needs longer, give it a startup probe"
	f.Evidence = slices.Concat(f.Evidence, listening(p), lastRun(c), j.events(p.Owner))
	// The probe may depend on another part, which has only just come up.
	failedSince := j.Check.LivenessOf(p, c).At.Sub(j.lastChangeBut(p.Owner)) >= shortestFailing
	f.undecided = !j.expired() && (!failedSince || !j.hadItsTime(p) || !j.idleBut(p.Owner))
	return f
}

// keepsFailingLiveness reports whether a container's liveness probe has failed for longer than a start explains.
// Where the container exits by itself, that is the defect.
func (j *judgement) keepsFailingLiveness(p evidence.Pod, c evidence.Container) bool {
	asked := j.Check.LivenessOf(p, c)
	if !asked.Result.Failure() || len(c.Exits) > 0 && !j.killedSince(p, c, time.Time{}) {
		return false
	}
	// A program that has not shown that it is up gets all the time that its probe allows.
	up := c.TimeToReady > 0 || asked.Result == evidence.ProbeNotFound ||
		asked.Result == evidence.ProbeRefused && c.Activity != nil && !c.Silent()
	allowed := c.TimeToKill
	switch {
	case len(c.Exits) > 0, c.TimeToReady > 0 && asked.Result == evidence.ProbeNotFound:
		allowed = 0
	case up:
		allowed = c.Grace
	}
	return asked.At.Sub(firstStart(c)) >= allowed && asked.At.Sub(asked.FailingSince) >= shortestFailing
}

// provedAlive reports whether a container's liveness probe is known to leave this run of it alone.
func (j *judgement) provedAlive(p evidence.Pod, c evidence.Container) bool {
	asked := j.Check.LivenessOf(p, c)
	// A failure from before Seatrial's first success is that of a program that was still starting.
	failedForKubelet := slices.ContainsFunc(j.Events, func(e evidence.Event) bool {
		return e.Object == p.Ref && e.LivenessFailed() && e.Last.After(c.Running.Add(firstProbes)) && e.Last.After(asked.PassingSince)
	})
	harmless := asked.Result == evidence.ProbePassed || asked.Result == evidence.ProbeBroken
	return harmless && asked.At.After(c.Running) && !failedForKubelet
}

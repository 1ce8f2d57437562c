package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

const (
	shortestWatch = 20 * time.Second
	// By its fifth exit a container has had over a minute of the kubelet's back-off in which to find its feet.
	hopelessExits = 5
)

// exits finds containers that are killed for their memory, that keep exiting, or that exited and then settled.
func exits(j *judgement) {
	watching := j.Check.Has(spec.CheckStable)
	if !watching && !j.judgesWorkloads() {
		return
	}
	for _, p := range j.Pods {
		if p.Role != evidence.RoleAddon || !p.Live() {
			continue
		}
		for _, c := range p.Containers {
			j.outOfMemory(p, c)
			if !p.RunsOnce {
				j.watch(p, c, watching)
			}
		}
	}
}

func (j *judgement) outOfMemory(p evidence.Pod, c evidence.Container) {
	if c.MemoryLimit != "" && slices.ContainsFunc(c.Exits, oomKilled) {
		j.add(Finding{
			Cause: cause.OutOfMemory, Object: p.Owner, about: []evidence.Ref{p.Owner}, unfit: true,
			Message:  fmt.Sprintf("Its container %s was killed for using more than its memory limit of %s.", c.Name, c.MemoryLimit),
			Evidence: lastRun(c), Hint: "raise the default limit above what the program needs",
		}.in(j.document(p.Owner)))
	}
}

// Under a tiny limit it is the runtime's own start-up that is killed.
func oomKilled(exit evidence.Exit) bool {
	return exit.Reason == "OOMKilled" || strings.Contains(exit.Message, "OOM-killed")
}

// During these faults the add-on cannot be expected to run.
var excusedFaults = []spec.Fault{spec.APIServerRestarted, evidence.PrerequisiteWithheld}

func (j *judgement) excused(exit evidence.Exit) bool {
	return j.During(exit.Finished, excusedFaults...)
}

// watch judges one container. It has settled once it has stayed up for the longest of 20 s,
// its liveness probe's time to kill, and twice its longest run that ended in an exit.
func (j *judgement) watch(p evidence.Pod, c evidence.Container, watching bool) {
	ended := slices.DeleteFunc(slices.Clone(c.Exits), j.excused)
	watch := max(shortestWatch, c.TimeToKill)
	for _, exit := range ended {
		watch = max(watch, 2*lifetime(exit))
	}
	running := !c.Running.IsZero()
	settled := c.Done || !c.Init && running && j.Now.Sub(c.Running) >= watch && !j.beingKilled(p, c)
	f := Finding{Object: p.Owner, about: []evidence.Ref{p.Owner}, Evidence: slices.Concat(lastRun(c), j.events(p.Owner))}.in(j.document(p.Owner))
	switch {
	case settled && len(ended) > 0:
		f.Cause, f.Warning = cause.Restarted, true
		f.Message = fmt.Sprintf("Its container %s exited %s, and then settled.", c.Name, times(len(ended)))
		f.Hint = "wait for what it needs instead of exiting"
		j.add(f)
	case settled:
	case len(ended) >= 2:
		f.Cause, f.unfit, f.needs = cause.Crashloop, true, j.neededBy(p.Owner)
		f.Message = fmt.Sprintf("Its container %s has exited %s and does not settle.", c.Name, times(len(ended)))
		if p.Ready {
			f.Message += " Its pod reads Ready all the same."
		}
		f.Hint = "mend what its log shows; a program that waits for something should retry and not exit"
		f.undecided = !j.hopeless(ended, running && !c.Init)
		j.add(f)
	case watching && !c.Init && (running || len(c.Exits) > 0 && c.Exits[len(c.Exits)-1].Finished.After(j.Now.Add(-time.Minute))):
		j.wait(fmt.Sprintf("%s has to stay up for %s", p.Owner, watch))
	}
}

// beingKilled reports whether the kubelet has begun to stop a container for a failed probe, which may take its whole grace period.
func (j *judgement) beingKilled(p evidence.Pod, c evidence.Container) bool {
	return slices.ContainsFunc(j.Events, func(e evidence.Event) bool {
		return e.Object == p.Ref && e.Reason == "Killing" && strings.HasPrefix(e.Message, "Container "+c.Name+" failed") && e.Last.After(c.Running.Add(2*time.Second))
	})
}

// hopeless reports whether a container that has exited twice or more has had its last chance to settle.
func (j *judgement) hopeless(ended []evidence.Exit, running bool) bool {
	if len(ended) >= hopelessExits || !j.Check.Hold.IsZero() && len(ended) >= 3 && j.Now.After(j.Check.Hold) {
		return true
	}
	// A run that is going on at the deadline may still be the one that lasts.
	return j.expired() && (!running || ended[len(ended)-1].Finished.After(j.Check.Deadline))
}

func times(n int) string {
	switch n {
	case 1:
		return "once"
	case 2:
		return "twice"
	}
	return fmt.Sprintf("%d times", n)
}

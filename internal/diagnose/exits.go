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
	// By its fifth exit, the kubelet's back-off has given a container over a minute to settle.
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
			Evidence: lastRun(c), Details: []string{c.Name}, Hint: "raise the default limit above what the program needs",
		}.in(j.document(p.Owner)))
	}
}

// oomKilled also reads the message: under a tiny limit, the runtime is killed before the container starts.
func oomKilled(exit evidence.Exit) bool {
	return exit.Reason == "OOMKilled" || strings.Contains(exit.Message, "OOM-killed")
}

// excusedAt reports whether a fault was in force under which the add-on cannot be expected to run.
func (j *judgement) excusedAt(t time.Time) bool {
	return j.WithoutAPI(t) || j.During(t, evidence.PrerequisiteWithheld)
}

func (j *judgement) excused(exit evidence.Exit) bool { return j.excusedAt(exit.Finished) }

// watch judges one container. It has settled once it has stayed up for the longest of 20 s,
// its liveness probe's time to kill, and twice its longest run that ended in an exit.
func (j *judgement) watch(p evidence.Pod, c evidence.Container, watching bool) {
	// An init container that has done its work does it again after a reboot.
	rerun := func(exit evidence.Exit) bool { return c.Init && exit.Code == 0 }
	ended := slices.DeleteFunc(slices.DeleteFunc(slices.Clone(c.Exits), j.excused), rerun)
	watch := max(shortestWatch, c.TimeToKill)
	for _, exit := range ended {
		watch = max(watch, 2*lifetime(exit))
	}
	running := !c.Init && !c.Running.IsZero()
	stayedUp := running && j.Now.Sub(c.Running) >= watch && !j.beingKilled(p, c)
	settled := c.Done || stayedUp
	if !settled && j.expired() && j.After(spec.NodeRebooted) {
		// What it did while the cluster came back was no passing trouble. The reboot's own kill has the reason Unknown.
		ended = slices.DeleteFunc(slices.Clone(c.Exits), func(exit evidence.Exit) bool { return exit.Reason == "Unknown" || rerun(exit) })
	}
	f := Finding{Object: p.Owner, Details: []string{c.Name}, about: []evidence.Ref{p.Owner}}.in(j.document(p.Owner))
	f.Evidence = slices.Concat(lastRun(c), j.events(p.Owner))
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
		f.Hint = "fix what its log shows; a program that waits for something should retry and not exit"
		f.undecided = !j.hopeless(ended, running)
		j.add(f)
	case watching && (running || j.restarting(c)):
		j.wait(fmt.Sprintf("%s has to stay up for %s", p.Owner, watch))
	}
}

// restarting reports whether a container has exited within the last minute, and so is about to be started again.
func (j *judgement) restarting(c evidence.Container) bool {
	return !c.Init && len(c.Exits) > 0 && j.Now.Sub(c.Exits[len(c.Exits)-1].Finished) < time.Minute
}

// beingKilled reports whether the kubelet has begun to stop a container for a failed probe, which may take its whole grace period.
func (j *judgement) beingKilled(p evidence.Pod, c evidence.Container) bool {
	return slices.ContainsFunc(j.Events, func(e evidence.Event) bool {
		failedProbe := e.Reason == "Killing" && strings.HasPrefix(e.Message, "Container "+c.Name+" failed")
		thisRun := e.Last.After(c.Running.Add(2 * time.Second))
		return e.Object == p.Ref && failedProbe && thisRun
	})
}

// hopeless reports whether a container that has exited twice or more has had its last chance to settle.
func (j *judgement) hopeless(ended []evidence.Exit, running bool) bool {
	holdOver := !j.Check.Hold.IsZero() && j.Now.After(j.Check.Hold)
	if len(ended) >= hopelessExits || holdOver && len(ended) >= 3 {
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

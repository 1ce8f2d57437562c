package diagnose

import (
	"cmp"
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
	// See https://github.com/kubernetes/kubernetes/blob/v1.34.0/pkg/kubelet/kubelet.go
	hopelessExits = 5
)

// exits finds containers that are killed for their memory, that keep exiting, or that exited and then settled.
func exits(j *judgement) {
	if !j.Check.Has(spec.CheckStable) && !j.judgesWorkloads() {
		return
	}
	watching := j.watching()
	var uptimes []time.Duration
	for _, p := range j.addonPods() {
		for _, c := range p.Containers {
			j.outOfMemory(p, c)
			// A Job is judged by its outcome, and so is any other pod that has ended.
			if p.OfJob() || p.RunsOnce && (c.Done || p.Failed) {
				continue
			}
			// A program may start one short-lived pod after the other.
			watch := j.watch(p, c)
			if watching && watch > 0 && (!p.RunsOnce || p.Created.Before(j.Check.Deadline)) {
				j.wait(fmt.Sprintf("%s has to stay up for %s", p.Owner, watch))
				j.WatchLeft = max(j.WatchLeft, c.Running.Add(watch).Sub(j.Now))
			}
			if !c.Init {
				uptimes = append(uptimes, j.Now.Sub(cmp.Or(c.Running, j.Now)))
			}
		}
	}
	if watching && len(uptimes) > 0 {
		j.Watched = slices.Min(uptimes)
	}
}

// watching reports whether containers have to stay up in this step. The release that an upgrade starts from only has to serve.
func (j *judgement) watching() bool {
	return j.Check.Has(spec.CheckStable) && (!j.Addon.NotUnderTest || j.Latest().Action == evidence.Rollback)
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

// timeToSettle is how long a container has to stay up. Only a sign of trouble makes that longer:
// an exit, or a liveness probe that is not known to pass.
func (j *judgement) timeToSettle(p evidence.Pod, c evidence.Container, ended []evidence.Exit) time.Duration {
	watch := shortestWatch
	if !j.provedAlive(p, c) {
		watch = max(watch, c.TimeToKill)
	}
	for _, exit := range ended {
		watch = max(watch, 2*lifetime(exit))
	}
	return watch
}

// crashloop words the finding for a container that keeps exiting.
func (j *judgement) crashloop(f Finding, p evidence.Pod, c evidence.Container, ended []evidence.Exit) Finding {
	f.Cause = cause.Crashloop
	f.unfit = true
	f.needs = j.neededBy(p.Owner)
	f.Message = fmt.Sprintf("Its container %s has exited %s and does not settle.", c.Name, times(len(ended)))
	if p.Ready {
		f.Message += " Its pod reads Ready all the same."
	}
	f.Hint = "fix what its log shows; a program that waits for something should retry and not exit"
	if ended[len(ended)-1].Reason == "StartError" {
		f.Message = fmt.Sprintf("Its container %s has failed to start %s, so its program never ran.", c.Name, times(len(ended)))
		f.Hint = "make its command, its user and its mounts fit the image, as the runtime's error says"
	}
	return f
}

// watch judges one container. It returns the time for which that has to stay up, or zero if no more watching would tell anything.
func (j *judgement) watch(p evidence.Pod, c evidence.Container) time.Duration {
	// An init container that has done its work does it again after a reboot.
	rerun := func(exit evidence.Exit) bool { return c.Init && exit.Code == 0 }
	ended := slices.DeleteFunc(slices.DeleteFunc(slices.Clone(c.Exits), j.excused), rerun)
	watch := j.timeToSettle(p, c, ended)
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
		f.Cause = cause.Restarted
		f.Warning = true
		f.Message = fmt.Sprintf("Its container %s exited %s, and then settled.", c.Name, times(len(ended)))
		f.Hint = "wait for what it needs instead of exiting"
		j.add(f)
	case settled:
	case len(ended) >= 2:
		f = j.crashloop(f, p, c, ended)
		f.undecided = !j.cannotRecover(p, ended, running)
		j.add(j.besideReplica(f, p, c))
	case j.keepsFailingLiveness(p, c):
	case running || j.restarting(c):
		return max(watch, j.Check.Watch)
	}
	if stayedUp && j.Now.Sub(c.Running) < j.Check.Watch {
		return j.Check.Watch
	}
	return 0
}

// restarting reports whether a container has exited within the last minute, and so is about to be started again.
func (j *judgement) restarting(c evidence.Container) bool {
	return !c.Init && len(c.Exits) > 0 && j.Now.Sub(c.Exits[len(c.Exits)-1].Finished) < time.Minute
}

// beingKilled reports whether the kubelet has begun to stop a container for a failed probe, which may take its whole grace period.
func (j *judgement) beingKilled(p evidence.Pod, c evidence.Container) bool {
	return j.killedSince(p, c, c.Running.Add(2*time.Second))
}

func (j *judgement) killedSince(p evidence.Pod, c evidence.Container, since time.Time) bool {
	return slices.ContainsFunc(j.Events, func(e evidence.Event) bool {
		failedProbe := e.Reason == "Killing" && strings.HasPrefix(e.Message, "Container "+c.Name+" failed")
		return e.Object == p.Ref && failedProbe && e.Last.After(since)
	})
}

// cannotRecover reports whether a container that has exited twice or more has had its last chance to settle.
func (j *judgement) cannotRecover(p evidence.Pod, ended []evidence.Exit, running bool) bool {
	holdOver := !j.Check.Hold.IsZero() && j.Now.After(j.Check.Hold)
	if len(ended) >= hopelessExits && !j.othersInGrace(p) || holdOver && len(ended) >= vainAttempts {
		return true
	}
	if !running && j.exitsInVain(ended) && j.abandoned(p) {
		return true
	}
	// A run that is going on at the deadline may still be the one that lasts.
	return j.expired() && (!running || ended[len(ended)-1].Finished.After(j.Check.Deadline))
}

// othersInGrace reports whether a pod of another workload is starting, within the time that its probes allow it.
func (j *judgement) othersInGrace(p evidence.Pod) bool {
	return slices.ContainsFunc(j.addonPods(), func(other evidence.Pod) bool {
		return other.Owner != p.Owner && !other.Ready && slices.ContainsFunc(other.Containers, func(c evidence.Container) bool {
			return len(c.Exits) == 0 && j.Now.Sub(c.Running) < c.Grace
		})
	})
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

// SharedHostNetwork is among the Details of a crashloop that comes from two replicas in one node's network.
const SharedHostNetwork = "hostNetwork"

// besideReplica sharpens the crashloop of a container that stays up in another replica with the same address.
// Only pods in their node's network share one.
func (j *judgement) besideReplica(f Finding, p evidence.Pod, c evidence.Container) Finding {
	for _, twin := range j.PodsOf(p.Owner) {
		staysUp := slices.ContainsFunc(twin.Containers, func(other evidence.Container) bool {
			return other.Name == c.Name && len(other.Exits) == 0 && !other.Running.IsZero()
		})
		if staysUp && twin.Live() && p.IP != "" && twin.IP == p.IP {
			f.Message += fmt.Sprintf(" It has hostNetwork, and shares the node %s with a replica that stays up.", p.Node)
			f.Hint = "keep the replicas on different nodes, with a required podAntiAffinity or by declaring the containerPort"
			f.Details = append(f.Details, SharedHostNetwork)
			break
		}
	}
	return f
}

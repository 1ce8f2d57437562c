package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
)

// This file decides whether anything of the add-on is still at work, and so whether waiting could mend a pod.

const (
	// quietSpell is how long nothing must have happened for a broken pod to be given up.
	quietSpell = 30 * time.Second
	// shortestLook is how long a container must have been seen to do nothing to count as idle.
	shortestLook = 9 * time.Second
	// silentStart is how long a Ready container that has ports, and listens on none, may be taken for one that is starting.
	silentStart = time.Minute
	// handover is how long a pod may wait for the lock of the one that it replaces.
	handover = 90 * time.Second
	// vainAttempts is how often a container or a Job must have failed, with nothing else at work, to be given up.
	vainAttempts = 3
)

// addonPods lists the add-on's pods that nobody has deleted.
func (j *judgement) addonPods() []evidence.Pod {
	return lists.Filter(j.Pods, func(p evidence.Pod) bool { return p.Role == evidence.RoleAddon && p.Live() })
}

// idleBut reports whether none of the add-on's pods is at work. It leaves out those of one workload.
func (j *judgement) idleBut(workload evidence.Ref) bool {
	return !slices.ContainsFunc(j.addonPods(), func(p evidence.Pod) bool { return p.Owner != workload && j.atWork(p) })
}

func (j *judgement) idle() bool { return j.idleBut(evidence.Ref{}) }

// atWork reports whether a pod may yet change something by itself.
func (j *judgement) atWork(p evidence.Pod) bool {
	if p.Failed || p.Owner.Kind == "CronJob" {
		return false
	}
	for _, c := range p.Containers {
		switch {
		case c.Done:
		case j.containerAtWork(p, c):
			return true
		case c.Init:
			return false // the others wait for it
		}
	}
	return false
}

func (j *judgement) containerAtWork(p evidence.Pod, c evidence.Container) bool {
	age := j.Now.Sub(c.Running)
	switch {
	case c.Running.IsZero():
		return len(c.Exits) < vainAttempts && j.obstacle(p, c) == ""
	case c.Init || p.RunsOnce || j.busy(c):
		return true
	case !p.Ready && !c.Ready:
		return age < c.Grace || j.misprobed(p, c) == ""
	}
	// Without a probe, being Ready says nothing.
	behindService := slices.ContainsFunc(j.Services, func(s evidence.Service) bool { return s.Selects(p.Namespace, p.Labels) })
	expected := behindService || len(c.Declared) > 0
	return c.Silent() && c.TimeToReady == 0 && expected && age < max(c.Grace, silentStart)
}

// busy reports whether a container has computed or opened a port just now, or has not been looked at for long enough to say.
func (j *judgement) busy(c evidence.Container) bool {
	return c.Activity != nil && (j.Now.Sub(c.Activity.Since) < shortestLook || j.Now.Sub(c.Activity.Busy) < shortestLook)
}

// cannotStart lists the kubelet's reasons for a container that nothing but another object or another spec would start.
var cannotStart = []string{"CreateContainerConfigError", "InvalidImageName", "ErrImageNeverPull"}

// obstacle quotes what keeps a container from being started at all.
func (j *judgement) obstacle(p evidence.Pod, c evidence.Container) string {
	reason, message, _ := strings.Cut(c.Waiting, ": ")
	if slices.Contains(cannotStart, reason) {
		return cmp.Or(message, reason)
	}
	started := slices.ContainsFunc(p.Containers, func(c evidence.Container) bool { return c.ImageID != "" })
	e := j.lastEvent(p.Ref, func(e evidence.Event) bool {
		absent := strings.HasSuffix(e.Message, " not found") || strings.Contains(e.Message, "references non-existent")
		return !started && e.Reason == "FailedMount" && absent
	})
	return e.Message
}

// misprobed says why the readiness probe of a container that has opened its ports cannot pass.
func (j *judgement) misprobed(p evidence.Pod, c evidence.Container) string {
	if c.Activity == nil || c.Silent() || c.Ready || c.ReadinessPort == 0 {
		return ""
	}
	if !p.Listens(c.ReadinessPort) {
		return fmt.Sprintf("its readiness probe asks port %d, and it listens on %s", c.ReadinessPort, socketsText(c.Activity.Sockets))
	}
	e := j.lastEvent(p.Ref, func(e evidence.Event) bool { return strings.HasPrefix(e.Message, "Readiness probe failed") })
	if strings.HasSuffix(e.Message, "statuscode: 404") {
		return "it does not know the path that its readiness probe asks"
	}
	return ""
}

// lastChange is when the add-on last got any further.
func (j *judgement) lastChange() time.Time { return j.lastChangeBut(evidence.Ref{}) }

// lastChangeBut leaves out that one workload has become Ready again.
func (j *judgement) lastChangeBut(workload evidence.Ref) time.Time {
	changes := []time.Time{j.Progress, j.Latest().Start}
	for _, p := range j.addonPods() {
		if p.Ready && !p.RunsOnce && p.Owner != workload {
			changes = append(changes, p.ReadySince)
		}
		for _, c := range p.Containers {
			if c.Activity != nil && len(c.Exits) == 0 {
				changes = append(changes, c.Activity.Busy)
			}
		}
	}
	return slices.MaxFunc(changes, time.Time.Compare)
}

// mayRecover reports whether a pod may be waiting for a Secret that is on its way to it, or for a cluster that is starved or had a fault.
func (j *judgement) mayRecover(p evidence.Pod) bool {
	starved := slices.ContainsFunc(j.Stalls, func(e evidence.Event) bool { return j.Now.Sub(e.Last) < quietSpell })
	return j.Now.Sub(p.SecretChanged) < certificatePatience || starved || len(j.Faults) > 0
}

// abandoned reports whether a broken pod has seen a quiet spell, and nothing is left that could mend it.
func (j *judgement) abandoned(p evidence.Pod) bool {
	return j.idle() && !j.mayRecover(p) && j.Now.Sub(j.lastChange()) >= quietSpell
}

// triedInVain reports whether there were enough failed attempts, and the last one began after all else had settled.
func (j *judgement) triedInVain(attempts int, last time.Time) bool {
	// Kubernetes cuts its times to whole seconds.
	return attempts >= vainAttempts && !last.Before(j.lastChange().Truncate(time.Second))
}

func (j *judgement) exitsInVain(exits []evidence.Exit) bool {
	return len(exits) > 0 && j.triedInVain(len(exits), exits[len(exits)-1].Finished.Add(-lifetime(exits[len(exits)-1])))
}

// hadItsTime reports whether a Ready pod has had a quiet spell in which to finish starting, and has stopped computing.
func (j *judgement) hadItsTime(p evidence.Pod) bool {
	spell := quietSpell
	if slices.ContainsFunc(j.Pods, func(other evidence.Pod) bool { return other.Owner == p.Owner && !other.Live() }) {
		spell = handover
	}
	return !j.mayRecover(p) && !slices.ContainsFunc(p.Containers, func(c evidence.Container) bool {
		return !c.Init && (j.Now.Sub(firstStart(c)) < spell || j.busy(c))
	})
}

// firstStart is when a container's first run began.
func firstStart(c evidence.Container) time.Time {
	if len(c.Exits) > 0 {
		return c.Exits[0].Started
	}
	return c.Running
}

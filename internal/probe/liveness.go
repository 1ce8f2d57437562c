package probe

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/internal/evidence"
)

// secondLook is the age at which a container's liveness probe is made again, shortly before the watch of it ends.
const secondLook = 16 * time.Second

// askLiveness makes the liveness probes of the add-on's Ready pods, which the kubelet may not get to for a minute.
func (c *Check) askLiveness(ctx context.Context, e *evidence.Evidence) error {
	var all []evidence.Liveness
	var due []int
	for _, p := range e.Pods {
		for _, container := range p.Containers {
			if p.Role != evidence.RoleAddon || !p.Live() || container.TimeToKill == 0 {
				continue
			}
			last := c.facts.LivenessOf(p, container)
			last.Pod = p.Ref
			last.Container = container.Name
			switch {
			case p.Ready && !container.Running.IsZero() && livenessDue(e, container, last):
				due = append(due, len(all))
			case last.Result == "":
				continue
			}
			all = append(all, last)
		}
	}
	err := inParallel(len(due), func(k int) error {
		c.askAgain(ctx, &all[due[k]])
		return nil
	})
	c.facts.Liveness = all
	if slices.ContainsFunc(all, func(l evidence.Liveness) bool { return l.Result.Failure() }) {
		c.trial.Recorder.Inspect(ctx)
	}
	return err
}

// livenessDue reports whether the last attempt no longer tells how a container is.
func livenessDue(e *evidence.Evidence, c evidence.Container, last evidence.Liveness) bool {
	late := c.Running.Add(secondLook)
	kubeletDisagrees := slices.ContainsFunc(e.Events, func(event evidence.Event) bool {
		return event.Object == last.Pod && event.LivenessFailed() && event.Last.After(last.At)
	})
	switch {
	case last.Result.Failure():
		return e.Now.Sub(last.At) >= shortestInterval
	case last.At.Before(c.Running), last.At.Before(late) && e.Now.After(late):
		return true
	case last.Result == evidence.ProbeUnknown:
		return e.Now.Sub(last.At) >= longestInterval
	}
	return kubeletDisagrees
}

func (c *Check) askAgain(ctx context.Context, l *evidence.Liveness) {
	l.Result = evidence.ProbeUnknown
	l.Error = ""
	if pod, err := c.trial.Cluster.Client.CoreV1().Pods(l.Pod.Namespace).Get(ctx, l.Pod.Name, metav1.GetOptions{}); err == nil {
		for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
			if container.Name == l.Container && askable(container.LivenessProbe) {
				l.Result, l.Error = kubeletProbe{c.trial.Cluster, pod, container}.run(ctx)
			}
		}
	}
	l.At = time.Now()
	since := func(first time.Time, goesOn bool) time.Time {
		if !goesOn {
			return time.Time{}
		}
		return cmp.Or(first, l.At)
	}
	l.FailingSince = since(l.FailingSince, l.Result.Failure())
	l.PassingSince = since(l.PassingSince, l.Result == evidence.ProbePassed)
}

// askable leaves to the kubelet a probe that goes to another host than the pod, or has a variable for the kubelet to expand.
func askable(probe *corev1.Probe) bool {
	switch {
	case probe == nil:
		return false
	case probe.Exec != nil:
		return !strings.Contains(strings.Join(probe.Exec.Command, " "), "$(")
	case probe.HTTPGet != nil:
		return probe.HTTPGet.Host == "" && !strings.Contains(probe.HTTPGet.Path, "$(")
	case probe.TCPSocket != nil:
		return probe.TCPSocket.Host == ""
	}
	return probe.GRPC != nil
}

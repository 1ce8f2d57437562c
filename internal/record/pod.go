package record

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/internal/evidence"
)

func (r *Recorder) readPod(o *object, u *unstructured.Unstructured) (string, error) {
	var pod corev1.Pod
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, &pod); err != nil {
		return "", err
	}
	was := cmp.Or(o.pod, &evidence.Pod{Preassigned: pod.Spec.NodeName != ""})
	is := &evidence.Pod{
		Ref: o.ref, Labels: pod.Labels, Controlled: o.owner != "", RunsOnce: pod.Spec.RestartPolicy != corev1.RestartPolicyAlways,
		Scheduler: pod.Spec.SchedulerName, Preassigned: was.Preassigned, Node: pod.Spec.NodeName, IP: pod.Status.PodIP,
		Phase: string(pod.Status.Phase), Message: pod.Status.Message, Created: o.seen, Deleted: was.Deleted,
	}
	if pod.DeletionTimestamp != nil && is.Live() {
		is.Deleted = time.Now()
	}
	for _, condition := range pod.Status.Conditions {
		is.Ready = is.Ready || condition.Type == corev1.PodReady && condition.Status == corev1.ConditionTrue
		if condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse {
			is.Message = cmp.Or(condition.Message, condition.Reason)
		}
	}
	statuses := slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
	state, exits := is.Phase, 0
	for i, spec := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		c := describe(spec, i < len(pod.Spec.InitContainers))
		if i < len(was.Containers) {
			before := was.Containers[i]
			c.Exits, c.Log, c.PreviousLog = before.Exits, before.Log, before.PreviousLog
		}
		if j := slices.IndexFunc(statuses, func(s corev1.ContainerStatus) bool { return s.Name == spec.Name }); j >= 0 {
			update(&c, statuses[j], is)
		}
		if reason, _, _ := strings.Cut(c.Waiting, ":"); reason != "" {
			state += ", " + c.Name + " " + reason
		}
		exits += len(c.Exits)
		is.Ran = was.Ran || is.Ran || is.Phase == "Succeeded" || is.Phase == "Running" && !c.Init && !c.Running.IsZero()
		is.Containers = append(is.Containers, c)
		o.intrusive = o.intrusive || spec.SecurityContext != nil && ptr.Deref(spec.SecurityContext.Privileged, false)
	}
	o.intrusive = o.intrusive || pod.Spec.HostPID || slices.ContainsFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.HostPath != nil })
	o.pod, o.workload = is, template(o.ref, pod.Labels, pod.Spec)

	if r.top(o).role != evidence.RoleCluster {
		// What a restart repeats is no progress.
		if exits == 0 && (is.Phase != was.Phase || is.Node != was.Node || is.Ready && !was.Ready) {
			r.progress = time.Now()
		}
		// A hook's pod is deleted as soon as it has ended, and its log with it.
		if is.RunsOnce && is.Phase != was.Phase && (is.Phase == "Succeeded" || is.Phase == "Failed") {
			go r.collect(r.ctx, o)
		}
	}
	return fmt.Sprintf("%s, ready %t, %d exits", state, is.Ready, exits), nil
}

func describe(spec corev1.Container, init bool) evidence.Container {
	c := evidence.Container{
		Name: spec.Name, Image: spec.Image,
		// An init container that is always restarted is a sidecar, and has to stay up like any other.
		Init:        init && ptr.Deref(spec.RestartPolicy, "") != corev1.ContainerRestartPolicyAlways,
		TimeToKill:  probeTime(spec.LivenessProbe),
		TimeToReady: probeTime(spec.StartupProbe) + probeTime(spec.ReadinessProbe),
	}
	if limit, ok := spec.Resources.Limits[corev1.ResourceMemory]; ok {
		c.MemoryLimit = limit.String()
	}
	for _, port := range spec.Ports {
		if port.Name != "" {
			if c.Ports == nil {
				c.Ports = map[string]int32{}
			}
			c.Ports[port.Name] = port.ContainerPort
		}
	}
	return c
}

// probeTime is how long a probe takes to give up on a container that never answers.
func probeTime(probe *corev1.Probe) time.Duration {
	if probe == nil {
		return 0
	}
	return time.Duration(probe.InitialDelaySeconds+probe.PeriodSeconds*probe.FailureThreshold+probe.TimeoutSeconds) * time.Second
}

func update(c *evidence.Container, status corev1.ContainerStatus, pod *evidence.Pod) {
	if running := status.State.Running; running != nil {
		c.Running = running.StartedAt.Time
	}
	if waiting := status.State.Waiting; waiting != nil {
		c.Waiting = strings.TrimSuffix(waiting.Reason+": "+waiting.Message, ": ")
	}
	ended := status.State.Terminated
	c.Done = ended != nil && ended.ExitCode == 0 && (c.Init || pod.RunsOnce)
	// A container that is stopped with its pod has not exited, and neither has one that has done its work.
	if !pod.Live() || c.Done && status.RestartCount == 0 {
		return
	}
	// The status shows only the last two runs, so the restart count says which of all runs they are.
	exits := slices.Clone(c.Exits)
	set := func(run int32, end *corev1.ContainerStateTerminated) {
		if end == nil || run < 0 {
			return
		}
		exit := evidence.Exit{Started: end.StartedAt.Time, Finished: end.FinishedAt.Time, Code: end.ExitCode, Reason: end.Reason, Message: end.Message}
		for len(exits) <= int(run) {
			exits = append(exits, exit)
		}
		exits[run] = exit
	}
	if status.State.Waiting != nil {
		set(status.RestartCount, status.LastTerminationState.Terminated)
	} else {
		set(status.RestartCount-1, status.LastTerminationState.Terminated)
	}
	if !c.Done {
		set(status.RestartCount, ended)
	}
	c.Exits = exits
}

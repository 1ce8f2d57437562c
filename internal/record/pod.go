package record

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/internal/evidence"
)

func (r *Recorder) readPod(o *object, u *unstructured.Unstructured) (string, error) {
	var pod corev1.Pod
	if err := part(u, &pod); err != nil {
		return "", err
	}
	was := cmp.Or(o.pod, &evidence.Pod{Preassigned: pod.Spec.NodeName != ""})
	is := &evidence.Pod{
		Ref: o.ref, Labels: pod.Labels, Controlled: o.owner != "", RunsOnce: pod.Spec.RestartPolicy != corev1.RestartPolicyAlways,
		Scheduler: pod.Spec.SchedulerName, Preassigned: was.Preassigned, Node: pod.Spec.NodeName, IP: pod.Status.PodIP,
		Phase: string(pod.Status.Phase), Message: pod.Status.Message, Created: o.seen, Deleted: was.Deleted, Subdomain: pod.Spec.Subdomain,
	}
	if pod.DeletionTimestamp != nil && is.Live() {
		is.Deleted = time.Now()
	}
	is.Failed = was.Failed || is.Live() && pod.Status.Phase == corev1.PodFailed
	for _, condition := range pod.Status.Conditions {
		is.Ready = is.Ready || condition.Type == corev1.PodReady && condition.Status == corev1.ConditionTrue
		if condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse {
			is.Message = cmp.Or(condition.Message, condition.Reason)
		}
	}
	if is.ReadySince = was.ReadySince; is.Ready && !was.Ready {
		is.ReadySince = time.Now()
	}
	r.readContainers(&pod, was, is)
	o.pod = is
	o.workload = template(o.ref, pod.Labels, pod.Spec)
	o.containerIDs = containerIDs(pod.Status)
	o.secrets = mountedSecrets(pod.Spec)
	o.intrusive = o.intrusive || intrusive(pod.Spec)
	if top := r.top(o); top.role != evidence.RoleCluster {
		r.noteProgress(o, top, was, is)
	}

	state := is.Phase
	for _, c := range is.Containers {
		if reason, _, _ := strings.Cut(c.Waiting, ":"); reason != "" {
			state += ", " + c.Name + " " + reason
		}
	}
	return fmt.Sprintf("%s, ready %t, %d exits", state, is.Ready, exitsOf(is)), nil
}

func (r *Recorder) readContainers(pod *corev1.Pod, was, is *evidence.Pod) {
	statuses := slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
	is.Ran = was.Ran || pod.Status.Phase == corev1.PodSucceeded
	for i, spec := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		c := describe(spec, i < len(pod.Spec.InitContainers))
		c.Sleeps = sleeps(spec, r.cluster.ProbeImage())
		if i < len(was.Containers) {
			before := was.Containers[i]
			c.Exits = before.Exits
			c.Log = before.Log
			c.PreviousLog = before.PreviousLog
		}
		if j := slices.IndexFunc(statuses, func(s corev1.ContainerStatus) bool { return s.Name == spec.Name }); j >= 0 {
			update(&c, statuses[j], is)
			if !ptr.Deref(statuses[j].Started, false) {
				c.Grace = max(c.Grace, probeTime(spec.StartupProbe))
			}
		}
		is.Ran = is.Ran || pod.Status.Phase == corev1.PodRunning && !c.Init && !c.Running.IsZero()
		is.Containers = append(is.Containers, c)
	}
}

// noteProgress notes a pod's first steps, and saves the log of one that may be deleted soon.
func (r *Recorder) noteProgress(o, top *object, was, is *evidence.Pod) {
	advanced := is.Phase != was.Phase || is.Node != was.Node || is.Ready && !was.Ready
	// Neither a restart, nor a Job's next attempt, nor a CronJob's next run brings the add-on any further.
	retry := is.Phase != "Succeeded" && r.failedBefore(o, top)
	if advanced && exitsOf(is) == 0 && !retry && top.ref.Kind != "CronJob" {
		r.progress = time.Now()
	}
	// A hook's pod is deleted as soon as it has ended, and a Job's when it has restarted too often.
	ended := is.Phase != was.Phase && (is.Phase == "Succeeded" || is.Phase == "Failed")
	if is.RunsOnce && (ended || exitsOf(is) > exitsOf(was)) {
		go r.collect(r.ctx, o)
	}
}

// failedBefore reports whether another pod of the same Job has failed.
func (r *Recorder) failedBefore(pod, top *object) bool {
	return top.ref.Kind == "Job" && r.has(func(o *object) bool { return o != pod && o.pod != nil && o.pod.Failed && r.top(o) == top })
}

func containerIDs(status corev1.PodStatus) map[string]string {
	ids := map[string]string{}
	for _, c := range slices.Concat(status.InitContainerStatuses, status.ContainerStatuses) {
		_, ids[c.Name], _ = strings.Cut(c.ContainerID, "://")
	}
	return ids
}

func exitsOf(p *evidence.Pod) (exits int) {
	for _, c := range p.Containers {
		exits += len(c.Exits)
	}
	return exits
}

// intrusive reports whether a pod could change its node.
func intrusive(pod corev1.PodSpec) bool {
	privileged := slices.ContainsFunc(slices.Concat(pod.InitContainers, pod.Containers), func(c corev1.Container) bool {
		return c.SecurityContext != nil && ptr.Deref(c.SecurityContext.Privileged, false)
	})
	return privileged || pod.HostPID || slices.ContainsFunc(pod.Volumes, func(v corev1.Volume) bool { return v.HostPath != nil })
}

// onlySleeps matches a command that is nothing but a sleep, alone or in a shell.
var onlySleeps = regexp.MustCompile(`^(?:\S*sh -c )?(?:exec )?(?:\S*/)?sleep \S+$`)

func sleeps(spec corev1.Container, probeImage string) bool {
	command := strings.Join(slices.Concat(spec.Command, spec.Args), " ")
	idleImage := spec.Image == probeImage || strings.Contains(spec.Image, "/pause:")
	return idleImage && command == "" || onlySleeps.MatchString(command)
}

func describe(spec corev1.Container, init bool) evidence.Container {
	c := evidence.Container{
		Name: spec.Name, Image: spec.Image, Ports: map[string]int32{},
		// An init container that is always restarted is a sidecar, and has to stay up like any other.
		Init:        init && ptr.Deref(spec.RestartPolicy, "") != corev1.ContainerRestartPolicyAlways,
		TimeToKill:  probeTime(spec.LivenessProbe),
		TimeToReady: probeTime(spec.StartupProbe) + probeTime(spec.ReadinessProbe),
	}
	if limit, ok := spec.Resources.Limits[corev1.ResourceMemory]; ok {
		c.MemoryLimit = limit.String()
	}
	for _, port := range spec.Ports {
		if port.Protocol != corev1.ProtocolUDP {
			c.Declared = append(c.Declared, port.ContainerPort)
		}
		if port.Name != "" {
			c.Ports[port.Name] = port.ContainerPort
		}
	}
	c.ReadinessPort = probePort(spec.ReadinessProbe, c.Ports)
	for _, probe := range []*corev1.Probe{spec.StartupProbe, spec.ReadinessProbe, spec.LivenessProbe} {
		if port := probePort(probe, c.Ports); port != 0 && !slices.Contains(c.Declared, port) {
			c.Declared = append(c.Declared, port)
		}
		if probe != nil {
			c.Grace = max(c.Grace, time.Duration(probe.InitialDelaySeconds)*time.Second)
		}
	}
	return c
}

// probePort is the port that a probe asks, or zero.
func probePort(probe *corev1.Probe, named map[string]int32) int32 {
	switch {
	case probe == nil:
	case probe.HTTPGet != nil:
		return cmp.Or(probe.HTTPGet.Port.IntVal, named[probe.HTTPGet.Port.StrVal])
	case probe.TCPSocket != nil:
		return cmp.Or(probe.TCPSocket.Port.IntVal, named[probe.TCPSocket.Port.StrVal])
	case probe.GRPC != nil:
		return probe.GRPC.Port
	}
	return 0
}

// probeTime is how long a probe takes to give up on a container that never answers.
func probeTime(probe *corev1.Probe) time.Duration {
	if probe == nil {
		return 0
	}
	return time.Duration(probe.InitialDelaySeconds+probe.PeriodSeconds*probe.FailureThreshold+probe.TimeoutSeconds) * time.Second
}

func update(c *evidence.Container, status corev1.ContainerStatus, pod *evidence.Pod) {
	c.ImageID = status.ImageID[strings.LastIndexByte(status.ImageID, '@')+1:]
	c.Ready = status.Ready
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
		exit := evidence.Exit{
			Started: end.StartedAt.Time, Finished: end.FinishedAt.Time, Code: end.ExitCode, Reason: end.Reason, Message: end.Message,
		}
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

package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/spec"
)

// trouble says how the host, the cluster or a download has failed, where that could account for the outcome.
func trouble(j *judgement) string {
	certain := cmp.Or(j.commandNotRun(), j.failedDownload(), j.undoneFault(), j.wrongBuild(), j.unsharedVolume(), j.exhaustedHost())
	if certain != "" {
		return certain
	}
	// Trouble in the cluster can only bring about symptoms: it makes no package invalid, and takes away no right.
	if !slices.ContainsFunc(j.Findings, func(f Finding) bool { return f.Final && !f.Warning && f.is(cause.Symptom) }) {
		return ""
	}
	if len(j.Troubles) > 0 {
		return j.Troubles[0]
	}
	noSandbox := func(e evidence.Event) bool { return e.Reason == "FailedCreatePodSandBox" && outOfResource(e.Message) }
	if e, ok := lists.Find(j.Events, noSandbox); ok {
		return exhaustion(e.Object, e.Message)
	}
	if p, ok := lists.Find(j.Pods, j.crowdedOut); ok {
		return fmt.Sprintf("the host is too small: no node has room for %s (%s); lower the requests of the add-on "+
			"or of its smoke workload, or give it a `cluster` with more nodes", p.Ref, p.Message)
	}
	if stall, ok := j.starved(); ok {
		return fmt.Sprintf("the host is too slow to judge by: probes of %s, which is not the add-on's, "+
			"timed out as the add-on's did; lower --parallel", stall.Object)
	}
	for _, p := range j.Pods {
		for _, c := range p.Containers {
			if why := j.nodeTrouble(p, c); why != "" {
				return why
			}
		}
	}
	return ""
}

func (j *judgement) failedDownload() string {
	for _, image := range j.Images {
		if image.Unreachable != "" {
			return fmt.Sprintf("image %s: %s", image.Name, image.Unreachable)
		}
	}
	for _, message := range j.Latest().Errors {
		// Helm itself fetches what a values.schema.json refers to.
		// See https://github.com/helm/helm/blob/v3.22.1/pkg/chartutil/jsonschema.go
		if strings.Contains(message, "HTTP request failed for") {
			return message
		}
	}
	return ""
}

// wrongBuild finds a pod that did not run the image which the report would name.
func (j *judgement) wrongBuild() string {
	op := j.Latest()
	if op.Running() || op.Failed() || op.Action == evidence.Uninstall {
		return ""
	}
	for _, p := range j.Pods {
		// A pod from before that has ended, or is an earlier smoke workload's, belongs to the release before.
		counts := p.Created.After(op.Start) || p.Role == evidence.RoleAddon && !p.RunsOnce
		if c, image, other := j.OtherBuild(p); other && counts && p.Live() && p.Role != evidence.RoleCluster {
			return fmt.Sprintf("the wrong build was tested: %s ran %s as %s, and not as %s (%s)",
				p.Ref, image.Name, c.ImageID, image.Digest, image.Origin)
		}
	}
	return ""
}

// undoneFault finds a workload that is up although the step relies on its being scaled down.
func (j *judgement) undoneFault() string {
	for _, fault := range j.Faults {
		inForce := fault.End.IsZero() && !j.Check.Start.Before(fault.Start)
		if fault.Kind != spec.AdmissionDown || !inForce {
			continue
		}
		for _, p := range j.Pods {
			if p.Ready && p.Live() && slices.Contains(fault.Targets, p.Owner) {
				return fmt.Sprintf("the fault admission-down did not hold: something scaled %s up again", p.Owner)
			}
		}
	}
	return ""
}

// outOfResource reports whether the runtime's error is that of a host with no keys, disk, files or processes left.
func outOfResource(message string) bool {
	errnos := []string{"disk quota exceeded", "no space left on device", "too many open files", "resource temporarily unavailable"}
	return slices.ContainsFunc(errnos, func(errno string) bool { return strings.Contains(message, errno) })
}

func exhaustion(pod evidence.Ref, message string) string {
	return fmt.Sprintf("the host has run out of a resource, so the node could not start %s; lower --parallel: %s", pod, message)
}

// exhaustedHost finds a container that the runtime could not start for want of a resource. Its restart would count against the add-on.
func (j *judgement) exhaustedHost() string {
	for _, p := range j.Pods {
		for _, c := range p.Containers {
			if exit, ok := lists.Find(c.Exits, func(e evidence.Exit) bool { return e.Reason == "StartError" && outOfResource(e.Message) }); ok {
				return exhaustion(p.Ref, exit.Message)
			}
		}
	}
	return ""
}

// nodeTrouble says how a container has suffered from its node.
func (j *judgement) nodeTrouble(p evidence.Pod, c evidence.Container) string {
	if failure := j.pullFailure(p, c); failure != "" && !refusedPull.MatchString(failure) {
		return fmt.Sprintf("the node of %s cannot reach a registry: %s", p.Ref, failure)
	}
	if len(c.Exits) == 0 {
		return ""
	}
	last := c.Exits[len(c.Exits)-1]
	cgroupRefused := last.Reason == "StartError" && strings.Contains(last.Message, "error setting cgroup config")
	switch {
	case p.Role == evidence.RoleCluster && !p.RunsOnce && !j.excused(last):
		return fmt.Sprintf("%s, which is not the add-on's, exited with code %d during the cell", p.Ref, last.Code)
	case cgroupRefused && !strings.Contains(last.Message, "memory"): // a memory limit that is too low is the add-on's
		return fmt.Sprintf("the node cannot start %s: %s", p.Ref, last.Message)
	case c.MemoryLimit == "" && slices.ContainsFunc(c.Exits, oomKilled):
		return fmt.Sprintf("the node ran out of memory and killed %s", p.Ref)
	}
	return ""
}

// crowdedOut reports whether a pod lacks only room on a node, which has the cores and the memory of the host.
// The add-on's first pod does not count: if that does not fit, nothing shows that its requests are reasonable.
func (j *judgement) crowdedOut(p evidence.Pod) bool {
	lacksRoom := strings.Contains(p.Message, "Insufficient cpu") || strings.Contains(p.Message, "Insufficient memory")
	reported := slices.ContainsFunc(j.Findings, func(f Finding) bool { return f.Cause == cause.Unschedulable && f.Final && !f.Warning })
	fitted := slices.ContainsFunc(j.Pods, func(other evidence.Pod) bool { return other.Owner == p.Owner && other.Node != "" })
	return p.Node == "" && p.Live() && lacksRoom && reported && (fitted || p.Role == evidence.RoleSmoke)
}

// starved finds a probe of the cluster's own that timed out within a minute of one of a failing workload.
func (j *judgement) starved() (evidence.Event, bool) {
	for _, e := range j.Events {
		failing := slices.ContainsFunc(j.Findings, func(f Finding) bool { return !f.Warning && f.Object == e.Owner })
		if !failing || !e.ProbeTimedOut() {
			continue
		}
		for _, stall := range j.Stalls {
			if stall.Last.Sub(e.Last).Abs() < time.Minute && !j.WithoutAPI(stall.Last) {
				return stall, true
			}
		}
	}
	return evidence.Event{}, false
}

package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

// trouble says how the lab has failed, where that could account for the outcome.
func trouble(j *judgement) string {
	for _, image := range j.Images {
		if image.Unreachable != "" {
			return fmt.Sprintf("image %s: %s", image.Name, image.Unreachable)
		}
	}
	for _, message := range j.Latest().Errors {
		// Helm itself fetches what a values.schema.json refers to.
		if strings.Contains(message, "HTTP request failed for") {
			return message
		}
	}
	for _, fault := range j.Faults {
		if fault.Kind != spec.AdmissionDown || !fault.End.IsZero() || j.Check.Start.Before(fault.Start) {
			continue
		}
		if i := slices.IndexFunc(j.Pods, func(p evidence.Pod) bool { return p.Ready && p.Live() && slices.Contains(fault.Targets, p.Owner) }); i >= 0 {
			return fmt.Sprintf("the fault admission-down did not hold: something scaled %s up again", j.Pods[i].Owner)
		}
	}
	// No trouble in the lab makes a package invalid or takes away a right.
	if !slices.ContainsFunc(j.Findings, func(f Finding) bool { return f.Final && !f.Warning && slices.Contains(symptoms, f.Cause) }) {
		return ""
	}
	if len(j.Troubles) > 0 {
		return j.Troubles[0]
	}
	if stall, ok := j.starved(); ok {
		return fmt.Sprintf("the host is too slow to judge by: probes of %s, which is not the add-on's, timed out as the add-on's did; lower --parallel", stall.Object)
	}
	for _, p := range j.Pods {
		for _, c := range p.Containers {
			switch n, failure := len(c.Exits), j.pullFailure(p, c); {
			case failure != "" && !refusedPull.MatchString(failure):
				return fmt.Sprintf("the node of %s cannot reach a registry: %s", p.Ref, failure)
			case n == 0:
			case p.Role == evidence.RoleCluster && !p.RunsOnce && !j.excused(c.Exits[n-1]):
				return fmt.Sprintf("%s, which is not the add-on's, exited with code %d during the cell", p.Ref, c.Exits[n-1].Code)
			case c.Exits[n-1].Reason == "StartError" && strings.Contains(c.Exits[n-1].Message, "error setting cgroup config") && !strings.Contains(c.Exits[n-1].Message, "memory"):
				return fmt.Sprintf("the node cannot start %s: %s", p.Ref, c.Exits[n-1].Message)
			case c.MemoryLimit == "" && slices.ContainsFunc(c.Exits, oomKilled):
				return fmt.Sprintf("the node ran out of memory and killed %s", p.Ref)
			}
		}
	}
	return ""
}

// starved finds a probe of the cluster's own that timed out within a minute of one of a failing workload.
func (j *judgement) starved() (evidence.Event, bool) {
	for _, e := range j.Events {
		if !e.ProbeTimedOut() || !slices.ContainsFunc(j.Findings, func(f Finding) bool { return !f.Warning && f.Object == e.Owner }) {
			continue
		}
		for _, stall := range j.Stalls {
			if stall.Last.Sub(e.Last).Abs() < time.Minute && !j.During(stall.Last, spec.APIServerRestarted) {
				return stall, true
			}
		}
	}
	return evidence.Event{}, false
}

package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
)

// readiness finds workloads that are not ready and Jobs that have not succeeded, and says what holds each back.
func readiness(j *judgement) {
	if !j.judgesWorkloads() {
		return
	}
	for _, w := range j.Workloads {
		if w.Ready {
			continue
		}
		if f, known := j.podsRefused(w.Ref, w.Refusal); known {
			// The object that it lacks, or the webhook in its way, may be a moment behind.
			f.patience = 30 * time.Second
			if f.Cause == cause.PolicyRejected {
				f.patience = 5 * time.Second
			}
			j.add(f)
			continue
		}
		j.add(j.notReady(w))
	}
}

// podsRefused explains why a workload's pods were not admitted. It reports false for a refusal that it does not know.
func (j *judgement) podsRefused(workload evidence.Ref, refusal string) (Finding, bool) {
	f, known := j.refused(workload, refusal)
	if f.Object == workload {
		f.Message = "Its pods cannot be created. " + f.Message
	}
	return f, known
}

func (j *judgement) notReady(w evidence.Workload) Finding {
	f := Finding{
		Cause: cause.NotReady, Object: w.Ref, about: []evidence.Ref{w.Ref}, unfit: true, patience: forever, starting: true,
		Message: fmt.Sprintf("It does not become ready (%s).", w.Status),
		Hint:    "mend what the evidence shows, or raise `timeout` if it only needs longer",
	}.in(j.document(w.Ref))
	if w.Kind == "Job" {
		f.Message = fmt.Sprintf("It does not succeed (%s).", w.Status)
	}
	if w.Failed {
		f.patience = 0
	}
	pods := slices.DeleteFunc(j.PodsOf(w.Ref), func(p evidence.Pod) bool { return !p.Live() || p.Ready && !p.RunsOnce })
	if len(pods) > 0 {
		p := slices.MaxFunc(pods, func(a, b evidence.Pod) int { return a.Created.Compare(b.Created) })
		f.Evidence = state(p)
		f.Details = waitingContainers(p)
		if p.Node == "" {
			f = unbound(f, p)
		} else {
			f = j.stuck(f, p)
		}
	}
	if len(pods) == 0 && w.Failed {
		f.Evidence = j.failedHooks()
	}
	f.Evidence = append(f.Evidence, j.events(w.Ref)...)
	f.needs = j.neededBy(w.Ref)
	return f
}

// stuck says what holds a pod back, where that is plain, and gives it up once nothing is left that could mend it.
func (j *judgement) stuck(f Finding, p evidence.Pod) Finding {
	cannotRecover := j.jobFailsInVain(p)
	for _, c := range p.Containers {
		if obstacle := j.obstacle(p, c); obstacle != "" && c.Running.IsZero() && !c.Done {
			f.Message = fmt.Sprintf("Its container %s cannot be started: %s.", c.Name, obstacle)
			f.starting = false
			f.Hint = "mend what the message names; an object that users have to supply goes under `requires`"
			// The kubelet doubles its pause between two attempts to mount a volume.
			cannotRecover = j.Now.Sub(j.lastChange()) > j.lastChange().Sub(p.Created)
			break
		}
		if why := j.misprobed(p, c); why != "" {
			f.Message = fmt.Sprintf("Its container %s does not become ready: %s.", c.Name, why)
			f.starting = false
			f.Hint = "point the readiness probe at what the program serves, on the pod's address"
			cannotRecover = true
			break
		}
	}
	if cannotRecover && j.abandoned(p) {
		f.patience = 0
	}
	return f
}

// jobFailsInVain reports whether a pod is the last of several attempts of a Job that have all failed.
func (j *judgement) jobFailsInVain(last evidence.Pod) bool {
	failed := slices.DeleteFunc(j.PodsOf(last.Owner), func(p evidence.Pod) bool { return !p.Failed })
	return last.OfJob() && (last.Failed && j.triedInVain(len(failed), last.Created) ||
		slices.ContainsFunc(last.Containers, func(c evidence.Container) bool { return !c.Done && j.exitsInVain(c.Exits) }))
}

// waitingContainers lists the containers that cannot be set up. One that waits only between two runs is not among them.
func waitingContainers(p evidence.Pod) (names []string) {
	for _, c := range p.Containers {
		if strings.HasPrefix(c.Waiting, "CreateContainerConfigError") {
			names = append(names, c.Name+": "+c.Waiting)
		}
	}
	return names
}

// unbound turns a finding into one about a pod that has no node.
func unbound(f Finding, p evidence.Pod) Finding {
	f.Cause = cause.Unschedulable
	f.since = p.Created
	f.patience = 90 * time.Second
	f.Message = fmt.Sprintf("The scheduler %s never bound its pod, and gave no reason.", p.Scheduler)
	f.Hint = "check that a scheduler of that name runs, and read its log"
	if p.Message != "" {
		f.Message = fmt.Sprintf("The scheduler %s does not bind its pod: %s", p.Scheduler, p.Message)
		f.starting = false
		f.Hint = "relax what the pod asks of a node, or give the add-on a `cluster` that has it"
	}
	return f
}

// neededBy lists the parts of the add-on that a workload's logs and events show it to be waiting for.
func (j *judgement) neededBy(workload evidence.Ref) []evidence.Ref {
	var needs []evidence.Ref
	if w, ok := j.webhookQuoted(j.quotes(workload)); ok {
		needs = j.backends(w.Service)
	}
	// A Secret that cannot be mounted is usually created by a Job.
	cannotMount := slices.ContainsFunc(j.warnings(workload), func(e evidence.Event) bool { return e.Reason == "FailedMount" })
	for _, w := range j.Workloads {
		if cannotMount && w.Kind == "Job" && !w.Ready {
			needs = append(needs, w.Ref)
		}
	}
	if slices.Contains(needs, workload) {
		return nil
	}
	return needs
}

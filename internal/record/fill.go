package record

import (
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/internal/evidence"
)

// add puts an object into the evidence, if it belongs there.
func (r *Recorder) add(e *evidence.Evidence, o *object) {
	top := r.top(o)
	if o.pod != nil {
		r.addPod(e, o, top)
		return
	}
	// A Job that has failed counts, even if it has been cleaned up since.
	if o.gone && (o.workload == nil || !o.workload.Failed || o.seen.Before(e.Latest().Start)) {
		return
	}
	e.Served = append(e.Served, o.defines...)
	if o.trouble != "" && !r.cluster.Borrowed {
		e.Troubles = append(e.Troubles, o.trouble)
	}
	if top.role != evidence.RoleAddon {
		return
	}
	e.Webhooks = append(e.Webhooks, o.webhooks...)
	switch {
	case o.workload != nil && top == o && (o.ref.Kind != "ReplicaSet" || o.owner == ""):
		workload := *o.workload
		// A workload's status lags behind its pods.
		if ready := r.readyPods(o); workload.Ready && !o.deleted && ready < workload.Replicas {
			workload.Ready, workload.Status = false, fmt.Sprintf("Ready: %d/%d", ready, workload.Replicas)
		}
		if !workload.Ready {
			workload.Refusal = r.refusal(o)
		}
		e.Workloads = append(e.Workloads, workload)
	case o.service != nil:
		service := *o.service
		for _, other := range r.objects {
			service.Foreign = service.Foreign || other.pod != nil && r.top(other).role == evidence.RoleCluster && service.Selects(other.ref.Namespace, other.pod.Labels)
		}
		e.Services = append(e.Services, service)
	case o.apiService != nil:
		e.APIServices = append(e.APIServices, *o.apiService)
	}
}

func (r *Recorder) addPod(e *evidence.Evidence, o, top *object) {
	pod := *o.pod
	pod.Role, pod.Owner, pod.Gone, pod.Containers = top.role, top.ref, o.gone, slices.Clone(pod.Containers)
	if pod.Role == evidence.RoleCluster {
		// Of the cluster's own pods, only one that has exited during the cell is of interest, and none of a user's own.
		if r.cluster.Borrowed && o.initial && o.ref.Namespace != "kube-system" || !slices.ContainsFunc(pod.Containers, func(c evidence.Container) bool {
			return len(c.Exits) > 0 && c.Exits[len(c.Exits)-1].Finished.After(r.started)
		}) {
			return
		}
	}
	e.Pods = append(e.Pods, pod)
	if pod.Role == evidence.RoleAddon && top == o && pod.Live() {
		e.Workloads = append(e.Workloads, evidence.Workload{
			Ref: o.ref, Ready: pod.Phase == "Succeeded" || pod.Ready, Failed: pod.Phase == "Failed", Status: o.state,
			Labels: pod.Labels, Ports: o.workload.Ports, ServiceAccount: o.workload.ServiceAccount,
		})
	}
}

func (r *Recorder) readyPods(workload *object) (n int64) {
	for _, o := range r.objects {
		if o.pod != nil && o.pod.Ready && o.pod.Live() && r.top(o) == workload {
			n++
		}
	}
	return n
}

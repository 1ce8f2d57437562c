package record

import (
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

// add puts an object into the evidence, if it belongs there.
func (r *Recorder) add(e *evidence.Evidence, o *object) {
	top := r.top(o)
	switch {
	case o.pod != nil:
		r.addPod(e, o, top)
		return
	case o.workload != nil:
		if o == top {
			r.addWorkload(e, o)
		}
		return
	case o.gone:
		e.Withdrawn = append(e.Withdrawn, o.defines...)
		return
	}
	e.Served = append(e.Served, o.defines...)
	// The nodes of a user's cluster may have troubles of their own.
	if o.trouble != "" && e.Can(spec.Disposable) {
		e.Troubles = append(e.Troubles, o.trouble)
	}
	if top.role != evidence.RoleAddon {
		return
	}
	e.Webhooks = append(e.Webhooks, o.webhooks...)
	switch {
	case o.service != nil:
		e.Services = append(e.Services, r.serviceOf(o))
	case o.apiService != nil:
		e.APIServices = append(e.APIServices, *o.apiService)
	case o.claim != nil && !o.deleted:
		e.Claims = append(e.Claims, *o.claim)
	}
}

func (r *Recorder) serviceOf(o *object) evidence.Service {
	service := *o.service
	service.Foreign = r.has(func(other *object) bool {
		return other.pod != nil && r.top(other).role == evidence.RoleCluster && service.Selects(other.ref.Namespace, other.pod.Labels)
	})
	return service
}

func (r *Recorder) addWorkload(e *evidence.Evidence, o *object) {
	workload := *o.workload
	// A Job that has failed counts, even if it has been cleaned up since.
	failedNow := workload.Failed && !o.seen.Before(e.Latest().Start)
	if o.role == evidence.RoleSmoke && o.ref.Kind == "Job" && (!o.gone || failedNow) {
		e.SmokeJobs = append(e.SmokeJobs, workload)
	}
	// Whatever owns a ReplicaSet keeps the older ones, without replicas.
	superseded := o.ref.Kind == "ReplicaSet" && o.owner != "" && workload.Idle
	if o.role != evidence.RoleAddon || o.gone && !failedNow || superseded {
		return
	}
	// A workload's status lags behind its pods.
	if ready := r.readyPods(o); workload.Ready && !o.deleted && !workload.Windows && ready < workload.Replicas {
		workload.Ready = false
		workload.Status = fmt.Sprintf("Ready: %d/%d", ready, workload.Replicas)
	}
	if !workload.Ready || o.ref.Kind == "CronJob" {
		workload.Refusal = r.refusal(o)
	}
	if o.ref.Kind == "CronJob" {
		workload.Runs = r.runs(o)
	}
	e.Workloads = append(e.Workloads, workload)
}

func (r *Recorder) runs(cronJob *object) (jobs []evidence.Workload) {
	for _, job := range r.sorted() {
		if job.ref.Kind == "Job" && r.top(job) == cronJob {
			jobs = append(jobs, *job.workload)
		}
	}
	return jobs
}

func (r *Recorder) addPod(e *evidence.Evidence, o, top *object) {
	pod := *o.pod
	pod.Role = top.role
	pod.Owner = top.ref
	pod.Gone = o.gone
	pod.Containers = slices.Clone(pod.Containers)
	if pod.Role == evidence.RoleCluster && !r.showsTrouble(o) {
		return
	}
	pod.SecretChanged = r.secretChanged(o)
	for i, c := range pod.Containers {
		pod.Containers[i].Activity = o.activity(c.Name)
	}
	if !o.workload.Windows {
		e.Pods = append(e.Pods, pod)
	}
	if pod.Role == evidence.RoleAddon && top == o && pod.Live() {
		bare := *o.workload
		bare.Ready = pod.Phase == "Succeeded" || pod.Ready || bare.Windows
		bare.Failed = pod.Failed
		bare.Status = o.state
		e.Workloads = append(e.Workloads, bare)
	}
}

// showsTrouble reports whether one of the cluster's own pods has exited during the cell. A user's own pods never count.
func (r *Recorder) showsTrouble(o *object) bool {
	if !r.cluster.Can(spec.Disposable) && o.initial && o.ref.Namespace != "kube-system" {
		return false
	}
	return slices.ContainsFunc(o.pod.Containers, func(c evidence.Container) bool {
		return len(c.Exits) > 0 && c.Exits[len(c.Exits)-1].Finished.After(r.started)
	})
}

func (r *Recorder) readyPods(workload *object) (n int64) {
	for _, o := range r.objects {
		if o.pod != nil && o.pod.Ready && o.pod.Live() && r.top(o) == workload {
			n++
		}
	}
	return n
}

// absentServices lists the Services that documents name as hosts and that the cluster does not have, whoever's they would be.
func (r *Recorder) absentServices(documents []evidence.Document) (absent []evidence.Ref) {
	for _, d := range documents {
		for _, host := range d.Hosts {
			if service := d.ServiceOf(host); service.Name != "" && !slices.Contains(absent, service) {
				absent = append(absent, service)
			}
		}
	}
	return slices.DeleteFunc(absent, func(service evidence.Ref) bool {
		return r.has(func(o *object) bool { return o.ref == service && !o.gone })
	})
}

// isExtension reports whether a CRD or an APIService brings a resource.
func (r *Recorder) isExtension(resource evidence.Resource) bool {
	return r.has(func(o *object) bool { return o.defines.Has(resource.APIVersion, resource.Name) })
}

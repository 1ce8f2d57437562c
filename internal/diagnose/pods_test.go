package diagnose

import (
	"testing"

	"github.com/seatrial/seatrial/internal/evidence"
)

func TestAPassCoversEveryPod(t *testing.T) {
	bare := func(e *evidence.Evidence) {
		e.Pods[0].Owner = e.Pods[0].Ref
		e.Pods[0].RunsOnce = true
		e.Workloads[0].Ref = e.Pods[0].Ref
	}
	done := container(func(c *evidence.Container) { c.Done = true })
	byCommand := func(change func(*evidence.Pod)) fact {
		return neighbour(func(p *evidence.Pod) { p.Role = evidence.RoleTest; change(p) })
	}
	exiting := func(p *evidence.Pod) {
		p.Containers[0] = evidence.Container{Exits: make([]evidence.Exit, 2)}
	}
	scaledToZero := func(e *evidence.Evidence) {
		e.Workloads[0].Idle = true
		e.Pods = nil
	}
	hookRan := func(e *evidence.Evidence) {
		job := evidence.Ref{Group: "batch", Kind: "Job", Namespace: "home", Name: "migrate"}
		e.Served = append(e.Served, evidence.Resource{APIVersion: "batch/v1", Kind: "Job"})
		shipping(evidence.Document{Ref: job, APIVersion: "batch/v1", Hooks: []string{"pre-install"}})(e)
		workload(evidence.Workload{Ref: job})(e)
		pod := runningPod(job, evidence.RoleAddon, 60)
		pod.Phase = "Succeeded"
		e.Pods = append(e.Pods, pod)
	}
	try(t, map[string]trial{
		"a bare pod that has just started": {facts(aged(5), bare), "waits", "stay up"},
		"one that keeps exiting":           {facts(bare, exited(48, 35, 12)), "crashloop", ""},
		"one that succeeded at last":       {facts(bare, exited(48), done), "", ""},

		"a command's workload that works":     {facts(byCommand(func(*evidence.Pod) {})), "", ""},
		"one that keeps exiting, of its own":  {facts(byCommand(exiting)), "~crashloop", "run step"},
		"one that has not come up":            {facts(byCommand(func(p *evidence.Pod) { p.Ready = false })), "omits", "store"},
		"a package of which nothing ran":      {facts(scaledToZero), "never-ran", "No workload of the package ran"},
		"one of which only a hook ran":        {facts(scaledToZero, hookRan), "never-ran", ""},
		"one whose CronJob has yet to run":    {facts(scaledToZero, workload(evidence.Workload{Ref: nightly})), "~never-ran", ""},
		"a package that has no workload":      {facts(func(e *evidence.Evidence) { e.Workloads, e.Pods = nil, nil }), "", ""},
		"a prerequisite of which nothing ran": {facts(scaledToZero, func(e *evidence.Evidence) { e.Addon.NotUnderTest = true }), "", ""},
	})
}

func TestEveryServiceHasALiveEndpoint(t *testing.T) {
	other := map[string]string{"app": "other"}
	ref := evidence.Ref{Kind: "Service", Namespace: "home", Name: "other"}
	serviceFor := func(w evidence.Workload, headless bool) fact {
		return func(e *evidence.Evidence) {
			w.Namespace, w.Name, w.Labels = "home", "other", other
			workload(w)(e)
			e.Services = append(e.Services, evidence.Service{Ref: ref, Selector: other, Headless: headless})
		}
	}
	job := evidence.Workload{Ref: evidence.Ref{Group: "batch", Kind: "Job"}}
	idle := evidence.Workload{Ref: evidence.Ref{Group: "apps", Kind: "Deployment"}, Idle: true}
	noSelector := func(e *evidence.Evidence) {
		e.Services = append(e.Services, evidence.Service{Ref: ref, TCP: []int32{80}, Targets: map[int32]string{80: "8080"}})
	}
	unbacked := func(e *evidence.Evidence) { e.Check.Unbacked = []evidence.Ref{ref} }
	refusedWorkload := func(e *evidence.Evidence) {
		e.Services = []evidence.Service{{Ref: ref, Selector: e.Pods[0].Labels}}
		e.Operations[0].Documents[0].Images = []string{"app:1"}
		failing(`Deployment.apps "web" is invalid: spec.replicas: Invalid value`)(e)
		noNodes(e)
		e.Workloads = nil
	}
	try(t, map[string]trial{
		"only a Job that has ended":         {facts(serviceFor(job, false)), "dangling-service", "have ended"},
		"the names of a Job's pods":         {facts(serviceFor(job, true)), "omits", "endpoints of Service home/other"},
		"a CronJob between its runs":        {facts(serviceFor(evidence.Workload{Ref: nightly}, false)), "omits", ""},
		"a part that is turned off":         {facts(serviceFor(idle, false)), "omits ~never-ran", ""},
		"no selector, and given endpoints":  {facts(noSelector, listensOn("[::]:8080")), "", ""},
		"no selector, for users to fill in": {facts(noSelector, unbacked, listensOn("[::]:9090")), "omits", "no selector"},
		"a selector that was lost":          {facts(noSelector, unbacked, listensOn("[::]:8080")), "dangling-service", "give it a selector"},
		"a workload that was refused":       {facts(refusedWorkload), "field-rejected", ""},
	})
}

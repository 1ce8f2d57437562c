package diagnose

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

// services finds Services that have no endpoint, and will get none. The rule "ports" connects to those that there are.
func services(j *judgement) {
	for _, s := range j.Services {
		f := Finding{Cause: cause.DanglingService, Object: s.Ref, about: []evidence.Ref{s.Ref}, patience: quietSpell}.in(j.document(s.Ref))
		// A program may label the pod that is to serve, as for a leader.
		labelled := slices.ContainsFunc(j.Pods, func(p evidence.Pod) bool {
			return p.Live() && p.Phase != "Succeeded" && !p.Failed && s.Selects(p.Namespace, p.Labels)
		})
		switch behind := j.Behind(s.Ref); {
		case slices.Contains(j.Check.Unbacked, s.Ref):
			j.unbacked(f, s)
		case len(s.Selector) == 0 || s.Foreign:
		case len(behind) > 0:
			j.unknownPorts(f, s, behind)
			if !labelled && j.Can(spec.RunsPods) {
				j.unserving(f, s, behind)
			}
		case !labelled && !j.lacksWorkload(s.Namespace):
			j.selectsNothing(f, s)
		}
	}
}

// lacksWorkload reports whether a failed operation has left out a workload, whose pods a Service may be meant for.
func (j *judgement) lacksWorkload(namespace string) bool {
	return j.Latest().Failed() && slices.ContainsFunc(j.Latest().Documents, func(d evidence.Document) bool {
		made := slices.ContainsFunc(j.Workloads, func(w evidence.Workload) bool { return w.Ref == d.Ref })
		return d.Namespace == namespace && len(d.Images) > 0 && len(d.Hooks) == 0 && !made
	})
}

// unbacked judges a Service with no selector and no endpoint. It may be for users to fill in, unless a pod beside it has its port.
func (j *judgement) unbacked(f Finding, s evidence.Service) {
	for _, p := range j.addonPods() {
		serves := slices.ContainsFunc(s.TCP, func(port int32) bool {
			target := s.TargetPort(port, p)
			return p.Listens(target) || declares(p, target)
		})
		if serves && p.Namespace == s.Namespace && !j.selected(p) {
			f.Message = fmt.Sprintf("It has no selector, and nothing has given it an endpoint. %s has its port, and no Service.", p.Owner)
			f.Hint = "give it a selector that matches those pods"
			f.Evidence = []Line{{"labels", fmt.Sprintf("%s: %s", p.Owner, labels.Set(p.Labels))}}
			f.undecided = !j.idle() && !j.expired()
			j.add(f)
			return
		}
	}
	j.skip(fmt.Sprintf("the endpoints of %s: it has no selector, and nothing has given it any", s.Ref))
}

// selected reports whether a Service with an address of its own leads to a pod.
func (j *judgement) selected(p evidence.Pod) bool {
	return slices.ContainsFunc(j.Services, func(s evidence.Service) bool { return !s.Headless && s.Selects(p.Namespace, p.Labels) })
}

// unserving judges a Service whose workloads have no pod at this moment.
func (j *judgement) unserving(f Finding, s evidence.Service, behind []evidence.Workload) {
	switch {
	case slices.ContainsFunc(behind, func(w evidence.Workload) bool { return !w.Ready }):
		// That is the workload's finding.
	case s.Headless || slices.ContainsFunc(behind, func(w evidence.Workload) bool { return w.Idle || w.Windows || w.Kind == "CronJob" }):
		j.skip(fmt.Sprintf("the endpoints of %s: %s has no pod here", s.Ref, behind[0].Ref))
	case !slices.ContainsFunc(behind, func(w evidence.Workload) bool { return w.Serves() }):
		f.Message = fmt.Sprintf("It selects only the pods of %s, which have ended, so it has no endpoints.", behind[0].Ref)
		f.Hint = "give it the labels of the pods that keep running"
		f.Evidence = []Line{{"selector", labels.Set(s.Selector).String()}}
		j.add(f)
	}
}

func (j *judgement) selectsNothing(f Finding, s evidence.Service) {
	f.Message = "Its selector matches no pod, so it has no endpoints."
	f.Hint = "give the Service and the pods the same labels"
	f.Evidence = []Line{{"selector", labels.Set(s.Selector).String()}}
	for _, w := range j.Workloads {
		if w.Namespace == s.Namespace && !w.RunsOnce() {
			f.Evidence = append(f.Evidence, Line{"labels", fmt.Sprintf("%s: %s", w.Ref, labels.Set(w.Labels))})
		}
	}
	switch {
	case !j.Can(spec.RunsPods) && j.meantForOthers(s):
		j.skip(fmt.Sprintf("the endpoints of %s, whose pods would not be the add-on's", s.Ref))
		return
	case !j.Can(spec.RunsPods):
		f.Warning = true
		f.Message = "Its selector matches no workload of the package. Unless a program makes its pods, it has no endpoints."
	case !j.Up():
		// An operator that is not up yet may still make the pods.
		f.patience = forever
		for _, w := range j.Workloads {
			waitsForIt := slices.ContainsFunc(j.quotes(w.Ref), func(q Line) bool { return strings.Contains(q.Text, s.Name) })
			if !w.Ready && waitsForIt {
				f.about = append(f.about, w.Ref)
			}
		}
	}
	j.add(f)
}

// clusterPods are the names by which Kubernetes' own pods are labelled.
var clusterPods = []string{"etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "kube-proxy", "kube-dns", "coredns"}

// meantForOthers reports whether a Service is in a namespace that the add-on does not run in, or names the cluster's own pods.
func (j *judgement) meantForOthers(s evidence.Service) bool {
	hasWorkload := slices.ContainsFunc(j.Workloads, func(w evidence.Workload) bool { return w.Namespace == s.Namespace })
	if !hasWorkload && s.Namespace != j.Addon.Namespace {
		return true
	}
	values := slices.Collect(maps.Values(s.Selector))
	return s.Namespace == "kube-system" && slices.ContainsFunc(values, func(v string) bool { return slices.Contains(clusterPods, v) })
}

// unknownPorts finds the target ports whose names no container behind the Service has.
func (j *judgement) unknownPorts(f Finding, s evidence.Service, behind []evidence.Workload) {
	var unknown []string
	for _, target := range slices.Sorted(maps.Values(s.Targets)) {
		_, notNumber := strconv.Atoi(target)
		declared := slices.ContainsFunc(behind, func(w evidence.Workload) bool { return slices.Contains(w.Ports, target) })
		if notNumber != nil && !declared {
			unknown = append(unknown, target)
		}
	}
	if len(unknown) == 0 {
		return
	}
	f.Details = unknown
	f.Warning = len(unknown) < len(s.Targets) // its other ports work
	f.Message = fmt.Sprintf("No container behind it has a port named %s, so that port has no endpoints.", some(unknown))
	f.Evidence = []Line{{"pods", behind[0].String()}}
	f.Hint = "name the container's port as the Service's targetPort does"
	j.add(f)
}

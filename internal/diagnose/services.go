package diagnose

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
)

// services finds Services that can never have an endpoint. One without a selector has its endpoints set by a program.
func services(j *judgement) {
	for _, s := range j.Services {
		if len(s.Selector) == 0 || s.Foreign {
			continue
		}
		f := Finding{Cause: cause.DanglingService, Object: s.Ref, about: []evidence.Ref{s.Ref}, patience: 30 * time.Second}.in(j.document(s.Ref))
		// A program may label the pod that is to serve, as for a leader.
		labelled := slices.ContainsFunc(j.Pods, func(p evidence.Pod) bool { return p.Live() && s.Selects(p.Namespace, p.Labels) })
		if behind := j.Behind(s.Ref); len(behind) > 0 {
			j.unknownPorts(f, s, behind)
		} else if !labelled {
			j.selectsNothing(f, s)
		}
	}
}

func (j *judgement) selectsNothing(f Finding, s evidence.Service) {
	f.Message, f.Hint = "Its selector matches no pod, so it has no endpoints.", "give the Service and the pods the same labels"
	f.Evidence = []Line{{"selector", labels.Set(s.Selector).String()}}
	for _, w := range j.Workloads {
		if w.Namespace == s.Namespace && !w.RunsOnce() {
			f.Evidence = append(f.Evidence, Line{"labels", fmt.Sprintf("%s: %s", w.Ref, labels.Set(w.Labels))})
		}
	}
	switch {
	case !j.Can(evidence.RunsPods) && j.meantForOthers(s):
		j.skip(fmt.Sprintf("the endpoints of %s, whose pods would not be the add-on's", s.Ref))
		return
	case !j.Can(evidence.RunsPods):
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
	f.Evidence, f.Hint = []Line{{"pods", behind[0].String()}}, "name the container's port as the Service's targetPort does"
	j.add(f)
}

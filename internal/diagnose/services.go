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
	"github.com/seatrial/seatrial/internal/spec"
)

// services finds Services that can never have an endpoint. One with no selector is somebody's to fill.
func services(j *judgement) {
	if !j.Check.Has(spec.CheckServices) {
		return
	}
	for _, s := range j.Services {
		if len(s.Selector) == 0 || s.Foreign {
			continue
		}
		f := Finding{Cause: cause.DanglingService, Object: s.Ref, about: []evidence.Ref{s.Ref}, patience: 30 * time.Second}.in(j.document(s.Ref))
		behind := j.Behind(s.Ref)
		// A program may label the pod that is to serve, as for a leader.
		labelled := slices.ContainsFunc(j.Pods, func(p evidence.Pod) bool { return p.Live() && s.Selects(p.Namespace, p.Labels) })
		if len(behind) == 0 && !labelled {
			f.Message, f.Hint = "Its selector matches no pod, so it has no endpoints.", "give the Service and the pods the same labels"
			f.Evidence = []string{"selector: " + labels.Set(s.Selector).String()}
			for _, w := range j.Workloads {
				if w.Namespace == s.Namespace && w.Kind != "Job" {
					f.Evidence = append(f.Evidence, fmt.Sprintf("labels: %s: %s", w.Ref, labels.Set(w.Labels)))
				}
			}
			if j.Podless {
				f.Warning, f.Message = true, "Its selector matches no workload of the package. Unless a program makes its pods, it has no endpoints."
			} else if !j.Up() {
				// An operator that is not up yet may still make the pods. A workload that complains of the Service may be waiting for it.
				f.patience = forever
				for _, w := range j.Workloads {
					if !w.Ready && strings.Contains(j.notReady(w).text(), s.Name) {
						f.about = append(f.about, w.Ref)
					}
				}
			}
			j.add(f)
			continue
		}
		var unknown []string
		for _, target := range slices.Sorted(maps.Values(s.Targets)) {
			if _, err := strconv.Atoi(target); err != nil && !slices.ContainsFunc(behind, func(w evidence.Workload) bool { return slices.Contains(w.Ports, target) }) {
				unknown = append(unknown, target)
			}
		}
		if len(behind) > 0 && len(unknown) > 0 {
			// With other ports that work, it is not useless.
			f.Warning = len(unknown) < len(s.Targets)
			f.Message = fmt.Sprintf("No container behind it has a port named %s, so that port has no endpoints.", some(unknown))
			f.Evidence, f.Hint = []string{"pods: " + behind[0].String()}, "name the container's port as the Service's targetPort does"
			j.add(f)
		}
	}
}

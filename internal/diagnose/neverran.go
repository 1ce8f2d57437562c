package diagnose

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
)

// neverRan finds workloads that read as ready although no pod has run what they describe.
func neverRan(j *judgement) {
	if !j.judgesWorkloads() || j.Latest().Failed() {
		return
	}
	for _, w := range j.Workloads {
		if !w.Ready || w.Windows || w.Kind == "Pod" {
			continue
		}
		f := Finding{Cause: cause.NeverRan, Warning: true, Object: w.Ref}.in(j.document(w.Ref))
		ran := slices.DeleteFunc(slices.Clone(j.Pods), func(p evidence.Pod) bool { return p.Owner != w.Ref || !p.Ran })
		// A webhook may rewrite the images of a new pod, so any pod from after the operation counts.
		current := slices.ContainsFunc(ran, func(p evidence.Pod) bool { return p.Runs(w.Images) || p.Created.After(j.Latest().Start) })
		switch {
		case current:
			continue
		case w.Idle && w.Kind == "DaemonSet":
			f.Message = "No node matches it, so none of its pods ran."
			f.Hint = "correct what it asks of a node, or give the add-on a `cluster` that has it"
			f.Evidence = []Line{{"nodeSelector", cmp.Or(labels.Set(w.NodeSelector).String(), "none; see its affinity and tolerations")}}
		case w.Idle && w.RunsOnce():
			f.Message, f.Hint = "It is suspended, so none of its pods ran.", "add a variant whose values turn it on"
		case w.Idle:
			f.Message, f.Hint = "It has no replicas, so none of its pods ran.", "add a variant whose values give it a replica"
		case len(ran) > 0 && !w.RunsOnce():
			f.Message, f.Hint = "Its pods still run the images of the release before.", "let its rollout go on: it is paused, or has a partition"
		default:
			continue
		}
		if len(f.Evidence) == 0 {
			f.Evidence = []Line{{"images", some(slices.Compact(slices.Sorted(maps.Values(w.Images))))}}
		}
		j.add(f)
	}
}

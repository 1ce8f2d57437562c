package diagnose

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/spec"
)

// neverRan finds workloads that read as ready although no pod has run what they describe.
func neverRan(j *judgement) {
	if !j.judgesWorkloads() || j.Latest().Failed() {
		return
	}
	nothingRuns := j.nothingRuns()
	for _, w := range j.Workloads {
		if !w.Ready || w.Windows && !nothingRuns || w.Kind == "Pod" && !w.Windows {
			continue
		}
		f, unrun := j.unrun(w)
		if !unrun {
			continue
		}
		if nothingRuns && !j.isHook(w.Ref) {
			f.Message = "No workload of the package ran. " + f.Message
			f.Warning = false
			f.patience = shortestWatch // a prerequisite or the smoke workload may yet wake it
		}
		j.add(f)
	}
}

// unrun words the warning for a workload, unless a pod has run what it describes or may yet do so.
func (j *judgement) unrun(w evidence.Workload) (Finding, bool) {
	f := Finding{Cause: cause.NeverRan, Warning: true, Object: w.Ref}.in(j.document(w.Ref))
	f.Evidence = []Line{{"images", some(slices.Compact(slices.Sorted(maps.Values(w.Images))))}}
	ran := lists.Filter(j.Pods, func(p evidence.Pod) bool { return p.Owner == w.Ref && p.Ran })
	// A webhook may rewrite the images of a new pod, so any pod from after the operation counts.
	current := slices.ContainsFunc(ran, func(p evidence.Pod) bool { return p.Runs(w.Images) || p.Created.After(j.Latest().Start) })
	switch {
	case current:
	case w.Windows:
		f.Message = "Its pods run only on Windows."
		f.Hint = "test it on a cluster that has such nodes, or add an `allow` entry"
	case w.Idle && w.Kind == "DaemonSet":
		f.Message = "No node matches it, so none of its pods ran."
		f.Hint = "correct what it asks of a node, or give the add-on a `cluster` that has it"
		f.Evidence = []Line{{"nodeSelector", cmp.Or(labels.Set(w.NodeSelector).String(), "none; see its affinity and tolerations")}}
	case w.Idle && w.RunsOnce():
		f.Message = "It is suspended, so none of its pods ran."
		f.Hint = "add a variant whose values turn it on"
	case w.Idle:
		f.Message = "It has no replicas, so none of its pods ran."
		f.Hint = "add a variant whose values give it a replica"
	case len(ran) > 0 && !w.RunsOnce():
		f.Message = "Its pods still run the images of the release before."
		f.Hint = "let its rollout go on: it is paused, or has a partition"
	}
	return f, f.Message != ""
}

// nothingRuns reports whether the package has workloads besides its hooks, and none of them has run or asks for a pod that could.
func (j *judgement) nothingRuns() bool {
	own := lists.Filter(j.Workloads, func(w evidence.Workload) bool { return !j.isHook(w.Ref) })
	mayRun := slices.ContainsFunc(own, func(w evidence.Workload) bool { return !w.Idle && !w.Windows })
	ran := slices.ContainsFunc(j.Pods, func(p evidence.Pod) bool { return p.Role == evidence.RoleAddon && p.Ran && !j.isHook(p.Owner) })
	return j.Can(spec.RunsPods) && !j.Addon.NotUnderTest && !j.Latest().Running() && len(own) > 0 && !mayRun && !ran
}

func (j *judgement) isHook(ref evidence.Ref) bool { return len(j.document(ref).Hooks) > 0 }

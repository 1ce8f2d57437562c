package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
)

// These kinds do nothing by being there.
var inert = []string{
	"ConfigMap", "Secret", "ServiceAccount", "Role", "RoleBinding", "Job", "Pod", "PersistentVolumeClaim", "Service", "Endpoints", "EndpointSlice", "NetworkPolicy",
}

// remains finds what an uninstall left behind, or cannot get rid of.
func remains(j *judgement) {
	if j.Latest().Failed() {
		return
	}
	for _, r := range j.Check.Remains {
		switch {
		case !r.Deleted.IsZero():
			j.terminating(r)
		case j.keptByConvention(r) || r.Dependent:
		case r.Orphan:
			// The garbage collector learns of new kinds only every 30 s.
			f := j.leftover(r)
			f.Warning, f.patience = false, forever
			j.add(f)
		default:
			j.add(j.leftover(r))
		}
	}
}

func (j *judgement) keptByConvention(r evidence.Remain) bool {
	// The cluster puts these into each namespace.
	furniture := r.Kind == "ServiceAccount" && r.Name == "default" || r.Kind == "ConfigMap" && r.Name == "kube-root-ca.crt" ||
		r.Kind == "Secret" && strings.HasPrefix(r.Name, "default-token-")
	// A prerequisite or the control plane may take a lock at any time.
	return furniture || r.Keep || r.Custom || r.Kind == "CustomResourceDefinition" || r.Lock && !r.ByAddon ||
		r.Kind == "Namespace" && r.Name == j.Addon.Namespace || r.Kind == "APIService" && !slices.ContainsFunc(j.APIServices, func(s evidence.APIService) bool { return s.Ref == r.Ref })
}

func (j *judgement) leftover(r evidence.Remain) Finding {
	f := Finding{
		Cause: cause.Leftover, Object: r.Ref, patience: 10 * time.Second,
		Message:  fmt.Sprintf("It is still there after the uninstall. It was made by %s.", r.Creator),
		Evidence: []string{"creator: " + r.Creator},
		Hint:     "give it an owner that the uninstall deletes, or remove it in a pre-delete hook",
	}
	if d := j.document(r.Ref); len(d.Hooks) > 0 {
		f = f.in(d)
		f.Message, f.Hint = "It is still there after the uninstall. It is a Helm hook, and Helm does not delete those with the release.", "add hook-succeeded to its helm.sh/hook-delete-policy"
	}
	running := slices.ContainsFunc(j.Workloads, func(w evidence.Workload) bool {
		return w.Ref == r.Ref && w.Kind == "Pod" && !strings.HasPrefix(w.Status, "Succeeded")
	})
	// A claim keeps its volume, as a StatefulSet's does by design.
	if r.Lock || r.Kind == "PersistentVolume" || r.Namespace == j.Addon.Namespace && slices.Contains(inert, r.Kind) && !running {
		f.Warning, f.patience = true, 0
	}
	return f
}

func (j *judgement) terminating(r evidence.Remain) {
	f := Finding{
		Cause: cause.UninstallStuck, Object: r.Ref, blocks: true, patience: 45 * time.Second, since: r.Deleted,
		Message: "Its deletion does not finish.",
		Hint:    "clear the finalizers in a pre-delete hook, while the controller still runs, or keep the CRD out of the uninstall",
	}
	own := slices.DeleteFunc(slices.Clone(r.Finalizers), func(name string) bool { return name == "customresourcecleanup.apiextensions.k8s.io" })
	if len(own) > 0 {
		f.Message = fmt.Sprintf("Its deletion waits for the finalizer %s, and nothing is left to clear it.", some(own))
		same := evidence.Ref{Kind: anyFinalizer.Kind, Name: some(own)}
		f.Evidence, f.about = []string{"finalizers: " + some(r.Finalizers)}, []evidence.Ref{anyFinalizer, same}
		// One finalizer is one defect, however many objects it holds.
		if slices.ContainsFunc(j.Findings, func(g Finding) bool { return slices.Contains(g.about, same) }) {
			f.needs = []evidence.Ref{same}
		}
	} else {
		// A CRD or a namespace waits for what is in it, and a namespace for discovery too.
		f.patience, f.needs = forever, []evidence.Ref{anyFinalizer}
		for _, s := range j.APIServices {
			f.needs = append(f.needs, s.Service)
		}
		f.blocks = !strings.HasPrefix(r.Name, evidence.ProbePrefix)
	}
	j.add(f)
}

// anyFinalizer links a container of objects that is stuck to the objects that hold it.
var anyFinalizer = evidence.Ref{Kind: "finalizer"}

package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
)

var (
	// inert lists the kinds whose objects have no effect when they are left in a namespace of the add-on's.
	inert = []string{
		"ConfigMap", "Secret", "ServiceAccount", "Role", "RoleBinding", "Job", "Pod", "PersistentVolumeClaim",
		"Service", "Endpoints", "EndpointSlice", "NetworkPolicy",
	}
	// stateful lists the built-in kinds whose deletion can destroy data or keys.
	stateful = []string{
		"Secret", "PersistentVolumeClaim", "PersistentVolume", "StatefulSet", "Namespace", "VolumeSnapshot", "VolumeSnapshotContent",
	}
)

// leftovers finds what an uninstall left behind, or cannot get rid of.
func leftovers(j *judgement) {
	if j.Latest().Failed() {
		return
	}
	for _, r := range j.Check.Remains {
		switch {
		case !j.answersFor(r):
		case !r.Deleted.IsZero():
			j.add(j.terminating(r))
		case j.runsForKeptResource(r):
			f := j.leftover(r)
			f.Message = fmt.Sprintf("It still runs after the uninstall, because the %s that owns it is left.", r.Owners[0].Kind)
			f.Hint = "delete that resource in a pre-delete hook, while its controller still runs; if it is meant to stay, add an `allow` entry"
			j.add(f)
		case goesWithAnother(r):
		case !orphaned(r) && j.keptByDesign(r) != "":
			j.Kept = append(j.Kept, r.String()+": "+j.keptByDesign(r))
		case j.keptByConvention(r):
		case r.Claim.Name != "" && j.document(r.Ref).Kind == "":
			// A volume goes with its claim, in the provisioner's own time.
		case orphaned(r):
			// The garbage collector learns of new kinds only every 30 s.
			f := j.leftover(r)
			f.Warning = false
			f.patience = forever
			j.add(f)
		default:
			j.add(j.leftover(r))
		}
	}
}

// answersFor reports whether the add-on is to blame for an object's being there, and not the smoke workload or the cluster.
func (j *judgement) answersFor(r evidence.Leftover) bool {
	deleted := !r.Deleted.IsZero()
	replacement := slices.ContainsFunc(r.Owners, func(o evidence.Owner) bool { return o.Controller && o.Existed && o.Present })
	switch {
	case r.Role == evidence.RoleTest:
		return false
	case r.Role == evidence.RoleProbe && !r.ByAddon:
		return deleted
	case r.Role == evidence.RoleSmoke && deleted && len(r.Finalizers) > 0:
		return true
	case r.Role == evidence.RoleSmoke:
		// What the add-on made for a workload that is still there belongs to that workload.
		return r.ByAddon && !j.Check.SmokeKept && len(r.Owners) == 0
	case r.ByAddon:
		return true
	case replacement:
		return false // such as a pod of the cluster's that was made anew
	}
	return r.Role == evidence.RoleAddon && (r.Kind != "Lease" || r.Account.Name != "")
}

// stillRuns reports whether an object is a workload with a pod that has not ended.
func (j *judgement) stillRuns(r evidence.Leftover) bool {
	return slices.ContainsFunc(j.PodsOf(r.Ref), func(p evidence.Pod) bool { return p.Live() && p.Phase == "Running" })
}

// runsForKeptResource reports whether a workload runs on under a custom resource that no user has made or asked to keep.
func (j *judgement) runsForKeptResource(r evidence.Leftover) bool {
	return len(r.Owners) > 0 && !r.Keep && !j.Check.SmokeKept && j.stillRuns(r) &&
		slices.ContainsFunc(j.Check.Remains, func(owner evidence.Leftover) bool {
			return owner.Kind == r.Owners[0].Kind && owner.Custom && owner.Role == evidence.RoleAddon && !owner.Keep &&
				owner.Deleted.IsZero() && len(owner.Owners) == 0
		})
}

// goesWithAnother reports whether an object is only there because another one is, which is judged in its place.
func goesWithAnother(r evidence.Leftover) bool {
	// Endpoints go with their Service without being owned by it.
	if r.Kind == "Endpoints" && !r.Leader {
		return true
	}
	return slices.ContainsFunc(r.Owners, func(o evidence.Owner) bool {
		keptByConvention := o.Kind == "Namespace" || o.Kind == "CustomResourceDefinition"
		return o.Present && !o.Existed && !keptByConvention
	})
}

func orphaned(r evidence.Leftover) bool {
	return len(r.Owners) > 0 && !slices.ContainsFunc(r.Owners, func(o evidence.Owner) bool { return o.Present })
}

func isLock(r evidence.Leftover) bool { return r.Kind == "Lease" || r.Leader }

func creator(r evidence.Leftover) string {
	if r.Account.Name != "" {
		return r.Account.String()
	}
	return cmp.Or(r.Manager, "an unknown client")
}

// keptByDesign says why an object stays that no maintainer would remove, or returns "".
func (j *judgement) keptByDesign(r evidence.Leftover) string {
	claim := slices.IndexFunc(j.Check.Remains, func(other evidence.Leftover) bool { return other.Ref == r.Claim && other.Deleted.IsZero() })
	switch {
	case r.StatefulSet.Name != "":
		return "a claim of " + r.StatefulSet.String()
	case claim >= 0 && j.keptByDesign(j.Check.Remains[claim]) != "":
		return "the volume of " + r.Claim.String()
	case isLock(r) && r.ByAddon:
		return "the lock of a leader election"
	case r.Issued:
		return "a certificate, which its issuer leaves"
	case r.Kind == "Secret" && j.document(r.Ref).Kind == "" && j.atHome(r.Ref):
		return "keys or credentials that the add-on has made, which the next install can take up"
	case r.Expires:
		return "a Job that will expire"
	case r.Keep && r.Kind != "CustomResourceDefinition":
		return "it is marked helm.sh/resource-policy: keep"
	}
	return ""
}

// keptByConvention reports whether users expect an object to outlive an uninstall.
func (j *judgement) keptByConvention(r evidence.Leftover) bool {
	switch r.Kind {
	case "CustomResourceDefinition":
		return true
	case "Namespace":
		return r.Keep || r.Name == j.Addon.Namespace
	case "APIService":
		// The API server registers one for the group of each CRD.
		return r.Keep || !slices.ContainsFunc(j.APIServices, func(s evidence.APIService) bool { return s.Ref == r.Ref })
	}
	// A prerequisite or the control plane may take a lock at any time.
	foreignLock := isLock(r) && !r.ByAddon
	return r.Keep || r.Custom || foreignLock || inEveryNamespace(r.Ref)
}

// inEveryNamespace reports whether Kubernetes itself puts an object into each namespace.
func inEveryNamespace(r evidence.Ref) bool {
	return r.Kind == "ServiceAccount" && r.Name == "default" ||
		r.Kind == "ConfigMap" && r.Name == "kube-root-ca.crt" ||
		r.Kind == "Secret" && strings.HasPrefix(r.Name, "default-token-")
}

func (j *judgement) leftover(r evidence.Leftover) Finding {
	f := Finding{
		Cause: cause.Leftover, Object: r.Ref, patience: 10 * time.Second,
		Message:  fmt.Sprintf("It is still there after the uninstall. It was made by %s.", creator(r)),
		Evidence: []Line{{"creator", creator(r)}},
		Hint:     "if it is meant to stay, add an `allow` entry; if it holds nothing that users need, give it an owner in the release",
	}
	if d := j.document(r.Ref); len(d.Hooks) > 0 {
		f = f.in(d)
		f.common = j.release()
		f.Message = "It is still there after the uninstall. It is a Helm hook, and Helm does not delete those with the release."
		f.Hint = "if only hooks use it, add hook-succeeded to its helm.sh/hook-delete-policy; if it is meant to stay, add an `allow` entry"
	}
	// What another project's kind holds is unknown.
	if slices.Contains(stateful, r.Kind) || !j.builtIn(r.Group) {
		f.Hint = "it may hold data or keys, so leave it to the user: say in the uninstall guide that it stays, and add an `allow` entry"
	}
	running := r.Kind == "Pod" && !slices.ContainsFunc(j.Pods, func(p evidence.Pod) bool { return p.Ref == r.Ref && p.Phase == "Succeeded" })
	idle := j.atHome(r.Ref) && slices.Contains(inert, r.Kind) && !running && !j.stillRuns(r)
	if idle || r.Kind == "PersistentVolume" {
		f.Warning = true
		f.patience = 0
	}
	return f
}

// atHome reports whether an object is in the release's namespace, or in one where its pods ran.
func (j *judgement) atHome(ref evidence.Ref) bool {
	return ref.Namespace == j.Addon.Namespace || j.runsIn(ref.Namespace)
}

// terminating words the finding for an object whose deletion has begun and does not end.
func (j *judgement) terminating(r evidence.Leftover) Finding {
	f := Finding{Cause: cause.UninstallStuck, Object: r.Ref, blocks: true, patience: 45 * time.Second, since: r.Deleted}
	own := slices.DeleteFunc(slices.Clone(r.Finalizers), func(name string) bool { return name == crdFinalizer })
	if len(own) == 0 {
		// A CRD or a namespace waits for what is in it, and a namespace for discovery too.
		f.Message = "Its deletion does not finish."
		f.Hint = "look for an object in it that has a finalizer, or an APIService that is down"
		f.patience = forever
		f.needs = []evidence.Ref{anyFinalizer}
		for _, s := range j.APIServices {
			f.needs = append(f.needs, s.Service)
		}
		f.blocks = !strings.HasPrefix(r.Name, evidence.ProbePrefix)
		return f
	}
	f.Message = fmt.Sprintf("Its deletion waits for the finalizer %s, and nothing is left to clear it.", some(own))
	f.Hint = "let the controller release its finalizers before it is removed; " +
		"to keep users' objects out of the uninstall, mark their CRD helm.sh/resource-policy: keep"
	if slices.Contains(own, claimFinalizer) {
		f.Message = fmt.Sprintf("Its deletion waits for the finalizer %s, because a pod still uses it.", claimFinalizer)
		f.Hint = "stop that pod with the release; to keep the claim's data, mark it helm.sh/resource-policy: keep"
	}
	f.Details = own
	same := evidence.Ref{Kind: anyFinalizer.Kind, Name: some(own)}
	f.Evidence = []Line{{"finalizers", some(r.Finalizers)}}
	f.about = []evidence.Ref{anyFinalizer, same}
	// One finalizer is one defect, however many objects it holds.
	if slices.ContainsFunc(j.Findings, func(g Finding) bool { return slices.Contains(g.about, same) }) {
		f.needs = []evidence.Ref{same}
	}
	return f
}

// Kubernetes' own finalizers.
const (
	crdFinalizer   = "customresourcecleanup.apiextensions.k8s.io"
	claimFinalizer = "kubernetes.io/pvc-protection"
)

// anyFinalizer links a CRD or a namespace that is stuck to the objects that hold it up.
var anyFinalizer = evidence.Ref{Kind: "finalizer"}

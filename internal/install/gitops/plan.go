package gitops

import (
	"cmp"
	"maps"
	"slices"

	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/lists"
)

// A slot is a wave of a phase.
type slot struct {
	phase string
	wave  int
}

func (s slot) compare(other slot) int {
	byPhase := cmp.Compare(slices.Index(syncPhases, s.phase), slices.Index(syncPhases, other.phase))
	return cmp.Or(byPhase, cmp.Compare(s.wave, other.wave))
}

// A wave is what a sync does at once: it prunes, and then it applies.
type wave struct {
	slot
	prune, apply []install.Document
}

// kindOrder is the order of kinds within a wave. All other kinds come after these.
// See https://github.com/argoproj/argo-cd/blob/v3.5.1/gitops-engine/pkg/sync/sync_tasks.go
var kindOrder = []string{
	"Namespace", "NetworkPolicy", "ResourceQuota", "LimitRange", "PodSecurityPolicy", "PodDisruptionBudget", "ServiceAccount",
	"Secret", "ConfigMap", "StorageClass", "PersistentVolume", "PersistentVolumeClaim", "CustomResourceDefinition",
	"ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding", "Service", "DaemonSet", "Pod", "ReplicationController",
	"ReplicaSet", "Deployment", "HorizontalPodAutoscaler", "StatefulSet", "Job", "CronJob", "IngressClass", "Ingress", "APIService",
}

// plan returns the waves of a sync in their order. namespace is the Application's.
func plan(render install.Render, namespace string) (waves []wave) {
	applied, pruned := map[slot][]install.Document{}, map[slot][]install.Document{}
	for _, d := range render.Documents {
		for _, at := range slotsOf(d) {
			at = aheadOfUsers(d, at, render.Documents, namespace)
			applied[at] = append(applied[at], d)
		}
	}
	prunable := lists.Filter(extraneous(render, namespace), func(d install.Document) bool { return !hasOption(d, "Prune=false") })
	numbers, last := waveNumbers(prunable), slices.Max(append(waveNumbers(slices.Concat(render.Documents, prunable)), 0))
	for _, d := range prunable {
		// Objects go in the reverse order of their waves.
		at := slot{inSync, numbers[len(numbers)-1-slices.Index(numbers, waveOf(d))]}
		if hasOption(d, "PruneLast=true") {
			at.wave = last + 1
		}
		pruned[at] = append(pruned[at], d)
	}
	slots := slices.AppendSeq(slices.Collect(maps.Keys(applied)), maps.Keys(pruned))
	slices.SortFunc(slots, slot.compare)
	return lists.Map(slices.Compact(slots), func(at slot) wave { return wave{slot: at, prune: pruned[at], apply: byKind(applied[at])} })
}

// slotsOf returns where the annotations of a document put it in a sync.
func slotsOf(d install.Document) []slot {
	if len(d.Hooks) == 0 {
		return []slot{{inSync, waveOf(d)}}
	}
	return lists.Map(among(d.Hooks, syncPhases...), func(phase string) slot { return slot{phase, waveOf(d)} })
}

// aheadOfUsers moves a Namespace or a CRD up to the first wave that needs it.
// See https://github.com/argoproj/argo-cd/blob/v3.5.1/gitops-engine/pkg/sync/sync_tasks.go
func aheadOfUsers(d install.Document, at slot, all []install.Document, namespace string) slot {
	if !isNamespace(d) && !isCRD(d) {
		return at
	}
	slots := []slot{at}
	for _, user := range all {
		inside := isNamespace(d) && !isNamespace(user) && cmp.Or(user.Namespace, namespace) == d.Name
		if inside || defines(d, user) {
			slots = append(slots, slotsOf(user)...)
		}
	}
	return slices.MinFunc(slots, slot.compare)
}

// byKind sorts the documents of a wave by kind, and then by name.
func byKind(documents []install.Document) []install.Document {
	crds := lists.Filter(documents, isCRD)
	rank := func(d install.Document) int {
		// A custom kind can have the name of a built-in one.
		custom := slices.ContainsFunc(crds, func(crd install.Document) bool { return defines(crd, d) })
		if i := slices.Index(kindOrder, d.Kind); i >= 0 && !custom {
			return i
		}
		return len(kindOrder)
	}
	return slices.SortedStableFunc(slices.Values(documents), func(a, b install.Document) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Name, b.Name))
	})
}

// waveNumbers lists the waves that the documents are in, from the first to the last.
func waveNumbers(documents []install.Document) []int {
	return lists.Sorted(lists.Map(documents, waveOf))
}

// extraneous lists the objects of the sync before that the render no longer has. Argo CD does not track CRDs.
// See https://github.com/argoproj/argo-cd/blob/v3.5.1/reposerver/repository/repository.go
func extraneous(render install.Render, namespace string) []install.Document {
	rendered := placesOf(render.Documents, namespace)
	return lists.Filter(Resources(render.Replaces), func(d install.Document) bool {
		_, stays := rendered[objectOf(d, namespace)]
		return !isCRD(d) && !stays
	})
}

package versions

import (
	"strings"

	"github.com/seatrial/seatrial/internal/lists"
)

// A Removal is the end of an API version in Kubernetes.
type Removal struct {
	APIVersion string
	// kind starts the kind and the resource's name, in lower case. Empty stands for the rest of the version.
	kind string
	// Minor is the first that does not serve it.
	Minor int
	// Successor, if there is one, is served from the minor Since.
	Successor string
	Since     int
}

// RemovalOf finds the removal of a kind or a resource at an API version.
func RemovalOf(apiVersion, kindOrResource string) (Removal, bool) {
	return findRemoval(kindOrResource, func(r Removal) bool { return r.APIVersion == apiVersion })
}

// ServedSince returns the first minor that serves a kind or a resource at an API version that replaced another, or else 0.
func ServedSince(apiVersion, kindOrResource string) int {
	removal, _ := findRemoval(kindOrResource, func(r Removal) bool { return r.Successor == apiVersion })
	return removal.Since
}

func findRemoval(kindOrResource string, match func(Removal) bool) (Removal, bool) {
	return lists.Find(removals, func(r Removal) bool { return match(r) && strings.HasPrefix(strings.ToLower(kindOrResource), r.kind) })
}

// removals words findings and suggests a range of versions. Whether an API is served is always the cluster's answer.
var removals = []Removal{
	{"extensions/v1beta1", "ingress", 22, "networking.k8s.io/v1", 19},
	{"extensions/v1beta1", "networkpolic", 16, "networking.k8s.io/v1", 8},
	{"extensions/v1beta1", "podsecuritypolic", 16, "", 0},
	{"extensions/v1beta1", "", 16, "apps/v1", 9},
	{"apps/v1beta1", "", 16, "apps/v1", 9},
	{"apps/v1beta2", "", 16, "apps/v1", 9},
	{"admissionregistration.k8s.io/v1beta1", "validatingwebhook", 22, "admissionregistration.k8s.io/v1", 16},
	{"admissionregistration.k8s.io/v1beta1", "mutatingwebhook", 22, "admissionregistration.k8s.io/v1", 16},
	{"apiextensions.k8s.io/v1beta1", "", 22, "apiextensions.k8s.io/v1", 16},
	{"apiregistration.k8s.io/v1beta1", "", 22, "apiregistration.k8s.io/v1", 10},
	{"authentication.k8s.io/v1beta1", "tokenreview", 22, "authentication.k8s.io/v1", 6},
	{"authorization.k8s.io/v1beta1", "", 22, "authorization.k8s.io/v1", 6},
	{"certificates.k8s.io/v1beta1", "certificatesigning", 22, "certificates.k8s.io/v1", 19},
	{"coordination.k8s.io/v1beta1", "lease", 22, "coordination.k8s.io/v1", 14},
	{"networking.k8s.io/v1beta1", "ingress", 22, "networking.k8s.io/v1", 19},
	{"rbac.authorization.k8s.io/v1beta1", "", 22, "rbac.authorization.k8s.io/v1", 8},
	{"scheduling.k8s.io/v1beta1", "priorityclass", 22, "scheduling.k8s.io/v1", 14},
	{"storage.k8s.io/v1beta1", "csistoragecapacit", 27, "storage.k8s.io/v1", 24},
	{"storage.k8s.io/v1beta1", "csidriver", 22, "storage.k8s.io/v1", 18},
	{"storage.k8s.io/v1beta1", "csinode", 22, "storage.k8s.io/v1", 17},
	{"storage.k8s.io/v1beta1", "storageclass", 22, "storage.k8s.io/v1", 6},
	{"storage.k8s.io/v1beta1", "volumeattachment", 22, "storage.k8s.io/v1", 13},
	{"batch/v1beta1", "cronjob", 25, "batch/v1", 21},
	{"discovery.k8s.io/v1beta1", "", 25, "discovery.k8s.io/v1", 21},
	{"events.k8s.io/v1beta1", "", 25, "events.k8s.io/v1", 19},
	{"autoscaling/v2beta1", "", 25, "autoscaling/v2", 23},
	{"autoscaling/v2beta2", "", 26, "autoscaling/v2", 23},
	{"policy/v1beta1", "podsecuritypolic", 25, "", 0},
	{"policy/v1beta1", "", 25, "policy/v1", 21},
	{"node.k8s.io/v1beta1", "", 25, "node.k8s.io/v1", 20},
	{"flowcontrol.apiserver.k8s.io/v1beta1", "", 26, "flowcontrol.apiserver.k8s.io/v1", 29},
	{"flowcontrol.apiserver.k8s.io/v1beta2", "", 29, "flowcontrol.apiserver.k8s.io/v1", 29},
	{"flowcontrol.apiserver.k8s.io/v1beta3", "", 32, "flowcontrol.apiserver.k8s.io/v1", 29},
	// See https://github.com/kubernetes/api/blob/v0.38.0/resource/v1beta1/zz_generated.prerelease-lifecycle.go
	{"resource.k8s.io/v1beta1", "", 38, "resource.k8s.io/v1", 34},
}

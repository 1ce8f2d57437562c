package scaffold

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/lists"
)

// findReplicas notes the values that give a second replica to each of a chart's Deployments that has one.
func (a *addon) findReplicas() {
	if a.err != nil {
		return
	}
	contents, err := a.pkg.Contents()
	if err != nil {
		return
	}
	defer func() { a.pkg.Release.Set = a.set }()
	defaults := install.Leaves(contents.Defaults)
	for _, path := range slices.Sorted(maps.Keys(defaults)) {
		if !strings.HasSuffix(path, ".replicaCount") && !strings.HasSuffix(path, ".replicas") || fmt.Sprint(defaults[path]) != "1" {
			continue
		}
		value := path[1:] + "=2"
		a.pkg.Release.Set = append(slices.Clip(a.set), value)
		if documents, err := a.render(a.Claim[len(a.Claim)-1]); err == nil && pairs(documents) > pairs(a.documents) {
			a.replicas = append(a.replicas, value)
		}
	}
}

// pairs counts the Deployments of two replicas. It leaves out one that mounts a claim, which two nodes can seldom share.
func pairs(documents []install.Document) int {
	return len(lists.Filter(documents, func(d install.Document) bool {
		replicas, _, _ := unstructured.NestedFieldNoCopy(d.Object.Object, "spec", "replicas")
		isClaim := func(path string) bool { return strings.HasSuffix(path, ".claimName") }
		return d.Kind == "Deployment" && fmt.Sprint(replicas) == "2" &&
			!slices.ContainsFunc(slices.Collect(maps.Keys(install.Leaves(d.Object.Object))), isClaim)
	}))
}

// Replicas returns the values for the scenario of that name, as YAML on one line.
func (a *addon) Replicas() (string, error) { return flow(a.replicas) }

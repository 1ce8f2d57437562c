package scaffold

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/manifest"
	"github.com/seatrial/seatrial/internal/spec"
)

// crdSwitches are the usual values by which a chart is told to install its CRDs.
var crdSwitches = []string{"crds.enabled=true", "crds.install=true", "crds.create=true", "installCRDs=true"}

func isCRD(d install.Document) bool { return d.Defines != nil }

// switchOnCRDs gives a chart that renders no CRD the first switch with which it does.
func (a *addon) switchOnCRDs() {
	if a.err != nil || a.has(isCRD) {
		return
	}
	for _, value := range crdSwitches {
		if documents, err := a.renderWith(value); err == nil && slices.ContainsFunc(documents, isCRD) {
			a.documents = documents
			a.Set = append(slices.Clip(a.Set), value)
			a.pkg.Release.Set = a.Set
			a.SwitchesOnCRDs = true
			return
		}
	}
}

// renderWith renders the chart with one more argument of --set, on the newest version that it claims.
func (a *addon) renderWith(value string) ([]install.Document, error) {
	defer func() { a.pkg.Release.Set = a.Set }()
	a.pkg.Release.Set = append(slices.Clip(a.Set), value)
	return a.render(a.Claim[len(a.Claim)-1])
}

// findReplicas notes the values that give a second replica to each of a chart's Deployments that has one.
func (a *addon) findReplicas() {
	if a.err != nil {
		return
	}
	contents, err := a.pkg.Contents()
	if err != nil {
		return
	}
	defaults := manifest.Leaves(contents.Defaults)
	for _, path := range slices.Sorted(maps.Keys(defaults)) {
		if !strings.HasSuffix(path, ".replicaCount") && !strings.HasSuffix(path, ".replicas") || fmt.Sprint(defaults[path]) != "1" {
			continue
		}
		value := path[1:] + "=2"
		if documents, err := a.renderWith(value); err == nil && pairs(documents) > pairs(a.documents) {
			a.Replicas = append(a.Replicas, value)
		}
	}
}

// pairs counts the Deployments of two replicas. It leaves out one that mounts a claim, which two nodes can seldom share.
func pairs(documents []install.Document) int {
	return len(lists.Filter(documents, func(d install.Document) bool {
		replicas, _, _ := unstructured.NestedFieldNoCopy(d.Object.Object, "spec", "replicas")
		isClaim := func(path string) bool { return strings.HasSuffix(path, ".claimName") }
		return d.Kind == "Deployment" && fmt.Sprint(replicas) == "2" &&
			!slices.ContainsFunc(slices.Collect(maps.Keys(manifest.Leaves(d.Object.Object))), isClaim)
	}))
}

// ciValues matches the values files with which chart-testing installs a chart.
const ciValues = "ci/*-values.yaml"

// addVariants renders the chart with each of its files for chart-testing, to learn what that variant needs.
func (a *addon) addVariants() {
	paths, _ := filepath.Glob(filepath.Join(spec.QuoteGlob(a.home), ciValues))
	a.HasCIValues = paths != nil
	if a.pkg == nil || paths == nil {
		return
	}
	defer func() { a.pkg.Release.Values = nil }()
	usual := a.gated()
	for _, file := range paths {
		v := &addon{Name: spec.VariantName(file), Key: a.Key, pkg: a.pkg, documentsOn: a.documentsOn}
		a.pkg.Release.Values = nil
		data, err := os.ReadFile(file)
		if err != nil || yaml.Unmarshal(data, &a.pkg.Release.Values) != nil {
			continue // The plan names the mistake.
		}
		v.documents, v.err = v.render(a.Claim[len(a.Claim)-1])
		gated := lists.Filter(a.gated(), func(d install.Document) bool {
			return !slices.ContainsFunc(usual, func(other install.Document) bool { return other.Ref == d.Ref })
		})
		if v.documents = append(v.documents, gated...); v.err == nil || len(gated) > 0 {
			a.Variants = append(a.Variants, v)
		}
	}
	a.VariantsOnly = a.err != nil && a.Variants != nil
}

// gated lists the objects of the built-in CRDs' kinds that the chart renders where the cluster serves all of those.
func (a *addon) gated() []install.Document {
	var apis []string
	for gvk := range scheme.Scheme.AllKnownTypes() {
		apis = append(apis, gvk.GroupVersion().String())
	}
	for _, kinds := range spec.BuiltinCRDs() {
		apis = slices.Concat(apis, kinds, lists.Map(kinds, path.Dir))
	}
	documents, _ := a.documentsOn(a.Claim[len(a.Claim)-1], lists.Unique(apis)...) // what does not render asks for nothing
	return lists.Filter(documents, func(d install.Document) bool { return d.Object != nil && builtinCRDs(d.APIVersion+" "+d.Kind) != "" })
}

// requireForVariants keeps the variants that need more than the add-on does, and fills in their prerequisites.
func (s *search) requireForVariants(a *addon, others []*addon) {
	own := a.foreign()
	a.Variants = slices.DeleteFunc(a.Variants, func(v *addon) bool {
		// A variant's requires replace the add-on's.
		v.Requires = slices.Clone(a.Requires)
		needs := v.foreign()
		maps.DeleteFunc(needs, func(group, _ string) bool { return own[group] != "" || a.provides(group) })
		s.requireGroups(v, needs, others)
		if len(v.Requires) == len(a.Requires) {
			v.Requires = nil
		}
		return v.Requires == nil && v.Notes == nil
	})
}

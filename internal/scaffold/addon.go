package scaffold

import (
	"cmp"
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/api/validation"

	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/install/installers"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/versions"
)

// An addon is a package that was found, and what its documents tell. The template reads the exported fields.
type addon struct {
	Name string
	// Key is "chart", "kustomize" or "manifests".
	Key   string
	Paths []string
	Notes []string
	// Warning is a defect that init has seen already.
	Warning string
	// Settings are further keys, each as a line of YAML.
	Settings []string
	// Set holds the values that the matrix gives a chart, as for --set, and Replicas those that give it two replicas.
	Set, Replicas []string
	// SwitchesOnCRDs is set for a chart that leaves its own CRDs out unless a value asks for them.
	SwitchesOnCRDs bool
	// HasCIValues is set for a chart with values files for chart-testing. VariantsOnly says that it renders only with those.
	HasCIValues, VariantsOnly bool
	Variants                  []*addon
	// Claim is the versions that it claims, and Why the reason.
	Claim    versions.Set
	Why      string
	Requires []requirement
	Smoke    *smoke

	// home is the package's folder.
	home string
	// parts are the folders of a chart's local dependencies.
	parts []string
	// pkg is nil if the package or a dependency could not be fetched.
	pkg *install.Package
	// documentsOn renders the package, until the search is interrupted.
	documentsOn func(r versions.Kubernetes, apis ...string) ([]install.Document, error)
	// documents are the objects on the newest version that it claims, and err is why there are none.
	documents []install.Document
	err       error
	// invalid is the first document that is no object.
	invalid *install.Document
}

// open reads a package, as it is on the newest of the releases.
func (s *search) open(ctx context.Context, key string, releases versions.Set, path string) *addon {
	a := &addon{Key: key, Paths: []string{path}, Claim: releases, home: path}
	release := spec.Release{Name: "addon"}
	switch key {
	case "chart":
		release.Chart = &spec.Source{Path: path}
		if s.ct != nil {
			release.Set = s.ct.set
		}
	case "kustomize":
		release.Kustomize = &spec.Source{Path: path}
	default:
		release.Manifests = []spec.Source{{Path: path}}
	}
	a.Set = release.Set
	pkg, err := installers.Open(ctx, s.fetcher, release)
	if a.err = err; err == nil {
		a.pkg = pkg
		a.documentsOn = func(r versions.Kubernetes, apis ...string) ([]install.Document, error) {
			return a.pkg.Documents(ctx, r.Version, apis...)
		}
		a.documents, a.err = a.render(releases[len(releases)-1])
	}
	return a
}

// render returns the objects that an install would create.
func (a *addon) render(r versions.Kubernetes) ([]install.Document, error) {
	if a.Key != "chart" && a.documents != nil {
		return a.documents, nil
	}
	documents, err := a.documentsOn(r)
	if i := slices.IndexFunc(documents, func(d install.Document) bool { return d.Object == nil }); i >= 0 {
		a.invalid = cmp.Or(a.invalid, new(documents[i]))
	}
	return slices.DeleteFunc(documents, func(d install.Document) bool { return d.Object == nil || d.Test() }), err
}

// runs reports whether the package has a workload.
func (a *addon) runs() bool {
	return a.has(func(d install.Document) bool { return len(d.Images) > 0 })
}

func (a *addon) has(match func(install.Document) bool) bool {
	return slices.ContainsFunc(a.documents, match)
}

var (
	notInName = regexp.MustCompile(`[^A-Za-z0-9._-]+`)
	tag       = regexp.MustCompile(`(:[^/@]*)?(@.*)?$`)
)

// name gives the add-on the first of the texts that can be made into a name.
func (a *addon) name(texts ...string) {
	for _, text := range texts {
		text = notInName.ReplaceAllString(text, "-")
		a.Name = cmp.Or(a.Name, strings.Trim(text[:min(len(text), 63)], "._-"))
	}
	a.Name = cmp.Or(a.Name, "addon")
}

// nameAfterWorkload names a package that has no name of its own, mostly after the namespace that it makes.
func (a *addon) nameAfterWorkload(root string) {
	for _, d := range a.documents {
		if len(d.Images) == 0 {
			continue
		}
		var home string
		if d.Namespace != "kube-system" && d.Namespace != "default" {
			home = strings.TrimSuffix(d.Namespace, "-system")
		}
		a.name(d.Object.GetLabels()["app.kubernetes.io/name"], home, strings.TrimSuffix(d.Name, "-controller-manager"))
		return
	}
	a.name(strings.TrimSuffix(filepath.Base(root), filepath.Ext(root)))
}

// Images maps each image that the package uses, without its tag, to a likely name of a local build.
func (a *addon) Images() map[string]string {
	images := map[string]string{}
	for _, ref := range (install.Render{Documents: a.documents}).Images() {
		if name := tag.ReplaceAllString(ref, ""); name != "" {
			images[name] = filepath.Base(name) + ":dev"
		}
	}
	return images
}

// Oversized names an object that a client-side apply could not keep in its annotation.
func (a *addon) Oversized() string {
	for _, d := range a.documents {
		if data, err := d.Object.MarshalJSON(); a.Key != "chart" && err == nil && len(data) > validation.TotalAnnotationSizeLimitB {
			return d.Kind + " " + d.Name
		}
	}
	return ""
}

// flow writes arguments of --set as YAML on one line.
func flow(set []string) (string, error) {
	values, err := install.Values(spec.Release{Set: set})
	if err != nil || len(values) == 0 {
		return "", err
	}
	var node yaml.Node
	if err := node.Encode(values); err != nil {
		return "", err
	}
	node.Style = yaml.FlowStyle
	text, err := yaml.Marshal(&node)
	return strings.TrimSpace(string(text)), err
}

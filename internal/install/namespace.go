package install

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/manifest"
	"github.com/seatrial/seatrial/internal/versions"
)

// Target gives the release name and the namespace that the package has unless a scenario changes them.
func (p *Package) Target(config *rest.Config) Target {
	return Target{
		Config:    config,
		Release:   cmp.Or(p.Release.ReleaseName, asLabel(p.chartName), asLabel(p.Release.Name)),
		Namespace: cmp.Or(p.Release.Namespace, p.namespace),
		Timeout:   p.Release.Timeout,
	}
}

// DefaultNamespace returns where an object that names no namespace goes, for a Target in the namespace home.
// Manifests that were given none are applied with no --namespace, wherever their workloads are.
func (p *Package) DefaultNamespace(home string) string {
	if p.IsChart() || p.Release.Namespace != "" {
		return home
	}
	return metav1.NamespaceDefault
}

// chooseNamespace finds a namespace for a release that names none.
func (p *Package) chooseNamespace(ctx context.Context) error {
	if p.Release.Namespace != "" {
		return nil
	}
	if !p.IsChart() {
		p.namespace = cmp.Or(workloadNamespace(Parse(slices.Concat(p.Batches...)...)), metav1.NamespaceDefault)
		return nil
	}
	// A first render in a namespace that no chart names shows which names are fixed.
	t := p.Target(nil)
	t.Namespace = "seatrial-any"
	t.Kubernetes = p.renderableVersion()
	render := p.Render(ctx, t)
	if render.failed(evidence.RenderTimedOut) {
		p.broken = render.Err // so that the cell does not wait that long again
	}
	documents := slices.DeleteFunc(render.Documents, func(d Document) bool { return d.Object == nil || d.Test() })
	p.namespace = chartNamespace(documents, t.Namespace, strings.TrimSuffix(asLabel(t.Release), "-system")+"-system")
	return context.Cause(ctx)
}

// renderableVersion returns the newest version of Kubernetes that the chart's kubeVersion takes.
func (p *Package) renderableVersion() string {
	all := versions.All()
	for _, release := range slices.Backward(all) {
		if inRange(p.kubeVersion, release.Version) {
			return release.Version
		}
	}
	return all[len(all)-1].Version
}

// chartNamespace returns the usual namespace, unless that choice would break a chart that installs well for its users.
// The documents were rendered for the namespace placeholder.
func chartNamespace(documents []Document, placeholder, usual string) string {
	ships := func(name string) bool {
		return slices.ContainsFunc(documents, func(d Document) bool { return d.Kind == "Namespace" && d.Name == name })
	}
	fixed := workloadNamespace(documents)
	if !slices.ContainsFunc(documents, func(d Document) bool { return len(d.Images) > 0 }) {
		if i := slices.IndexFunc(documents, func(d Document) bool { return d.Namespace != "" }); i >= 0 {
			fixed = documents[i].Namespace
		}
	}
	switch {
	case fixed != "" && fixed != placeholder && !ships(fixed) && !strings.HasPrefix(fixed, "kube-"):
		return fixed // its users install it there, with --create-namespace
	case ships(usual), usual == metav1.NamespaceSystem, slices.ContainsFunc(documents, refersToDefault):
		return metav1.NamespaceDefault // as plain `helm install` does
	}
	return usual
}

var serviceInDefault = regexp.MustCompile(`[a-z0-9]\.default\.svc\b`)

// refersToDefault reports whether a document counts on the release being in the namespace "default".
func refersToDefault(d Document) bool {
	for _, field := range d.References {
		if strings.HasSuffix(field.Path, ".namespace") && field.Value == metav1.NamespaceDefault {
			return true
		}
	}
	if d.Kind == "CustomResourceDefinition" {
		return false // its schema only describes fields
	}
	for _, leaf := range manifest.Leaves(d.Object.Object) {
		// The API server's own Service is there wherever the release goes.
		if text, _ := leaf.(string); serviceInDefault.MatchString(strings.ReplaceAll(text, "kubernetes.default", "")) {
			return true
		}
	}
	return false
}

// workloadNamespace returns the namespace that the first workload names, if any.
func workloadNamespace(documents []Document) string {
	workload, _ := lists.Find(documents, func(d Document) bool { return len(d.Images) > 0 })
	return workload.Namespace
}

var notInLabel = regexp.MustCompile(`[^a-z0-9]+`)

// asLabel makes a name fit for a release and a namespace, which allow less than a chart's name does.
func asLabel(name string) string {
	const longestRelease = 53
	name = notInLabel.ReplaceAllString(strings.ToLower(name), "-")
	return strings.Trim(name[:min(len(name), longestRelease)], "-")
}

// namespacePlaceholder stands for the add-on's namespace in a prerequisite's manifests.
const namespacePlaceholder = "{namespace}"

// Beside returns a prerequisite as it goes into home, the namespace that the add-on gets in place of usual.
// It reports false unless the prerequisite is plain objects, such as a Secret, that name no namespace of their own.
func (p *Package) Beside(usual, home string, served evidence.Served) (*Package, bool) {
	documents := Parse(slices.Concat(p.Batches...)...)
	homeless := func(d Document) bool {
		resource, _ := served.Preferred(d.Group, d.Kind)
		return resource.Namespaced && (d.Namespace == "" || d.Namespace == namespacePlaceholder)
	}
	runs := slices.ContainsFunc(documents, func(d Document) bool { return len(d.Images) > 0 })
	elsewhere := p.Release.Namespace != "" && p.Release.Namespace != usual
	if runs || elsewhere || !slices.ContainsFunc(documents, homeless) {
		return p, false
	}
	beside := *p
	beside.Release.Namespace = home
	beside.Batches = lists.Map(p.Batches, func(batch []File) []File {
		return lists.Map(batch, func(f File) File {
			return File{Name: f.Name, Text: strings.ReplaceAll(f.Text, namespacePlaceholder, home)}
		})
	})
	return &beside, true
}

package install

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	"k8s.io/apimachinery/pkg/util/version"
)

// A Render is what a package would put into a cluster.
type Render struct {
	Documents []Document
	// NarrowConstraint is the chart's kubeVersion, if it takes the cluster's release but not a vendor's build of it.
	NarrowConstraint string

	// err is why there are no documents. Installing meets it again, and reports it.
	err error
	// given has the user's values, a scenario's included.
	given map[string]any
}

// Render renders the package for a cluster, hooks and crds/ included.
// Whether that is for an upgrade is in Helm's history. The argument counts only where that cannot be read.
func (p *Package) Render(ctx context.Context, t Target, upgrade bool) (r Render) {
	if !p.IsChart() {
		return Render{Documents: p.documents(), err: p.broken}
	}
	defer func() { r.given, _ = values(p.Release, t.Values) }() // their error is the render's too
	s := newSession(ctx, t)
	capabilities, err := s.capabilities()
	if err != nil {
		return Render{err: err}
	}
	if t.GitOps {
		return p.render(engine.Engine{}, t, capabilities, 0)
	}
	return p.render(engine.New(s.config), t, capabilities, s.revisionToUpgrade(t.Release, upgrade)) // which lets lookup see the cluster
}

// Documents renders the package with no cluster, for a Kubernetes version such as "v1.34.3".
func (p *Package) Documents(kubernetes string) ([]Document, error) {
	if !p.IsChart() {
		return p.documents(), p.broken
	}
	parsed, err := chartutil.ParseKubeVersion(kubernetes)
	if err != nil {
		return nil, err
	}
	capabilities := chartutil.DefaultCapabilities.Copy()
	capabilities.KubeVersion = *parsed
	render := p.render(engine.Engine{}, p.Target(nil), capabilities, 0)
	return render.Documents, render.err
}

// Images lists the images of the package, as far as it renders with no cluster.
func (p *Package) Images(kubernetes string) []string {
	documents, _ := p.Documents(kubernetes) // a run reports why it does not render
	return Render{Documents: documents}.Images()
}

// Images lists the images of all but the test hooks.
func (r Render) Images() []string {
	var refs []string
	for _, d := range r.Documents {
		if !d.Test() {
			refs = append(refs, d.Images...)
		}
	}
	return refs
}

// render renders an upgrade from a revision, or from 0 an install.
func (p *Package) render(renderer engine.Engine, t Target, capabilities *chartutil.Capabilities, from int) (r Render) {
	defer rescue(&r.err)
	c, given, err := p.prepare(t)
	if err == nil {
		err = chartutil.ProcessDependenciesWithMerge(c, given)
	}
	if err != nil {
		return Render{err: err}
	}
	if constraint, kubernetes := c.Metadata.KubeVersion, capabilities.KubeVersion.Version; constraint != "" {
		if !chartutil.IsCompatibleRange(constraint, kubernetes) {
			return Render{err: &constraintError{constraint, kubernetes}}
		}
		if parsed, err := version.ParseGeneric(kubernetes); err == nil && !chartutil.IsCompatibleRange(constraint, parsed.WithPatch(parsed.Patch()+1).String()+"-vendor.1") {
			r.NarrowConstraint = constraint
		}
	}
	for _, crd := range c.CRDObjects() {
		r.Documents = append(r.Documents, parse(file{inChart(crd.Filename), string(crd.File.Data)})...)
	}
	if from == 0 { // An install creates crds/ before it renders the templates, which therefore see those kinds. An upgrade does not.
		capabilities.APIVersions = slices.Concat(capabilities.APIVersions, definedBy(r.Documents))
	}
	options := chartutil.ReleaseOptions{Name: t.Release, Namespace: t.Namespace, Revision: from + 1, IsInstall: from == 0, IsUpgrade: from > 0}
	scope, err := chartutil.ToRenderValues(c, given, options, capabilities)
	if err != nil {
		return Render{err: err}
	}
	files, err := renderer.Render(c, scope)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if !strings.HasSuffix(name, "NOTES.txt") && !strings.HasPrefix(path.Base(name), "_") {
			r.Documents = append(r.Documents, parseTemplate(file{inChart(name), files[name]})...)
		}
	}
	r.err = err
	return r
}

func (p *Package) prepare(t Target) (*chart.Chart, map[string]any, error) {
	c, err := p.chart()
	if err != nil {
		return nil, nil, err
	}
	given, err := values(p.Release, t.Values)
	return c, given, err
}

// inChart drops the chart's name from the path that Helm gives a template.
func inChart(name string) string {
	_, rest, _ := strings.Cut(name, "/")
	return rest
}

type constraintError struct{ constraint, kubernetes string }

func (e *constraintError) Error() string {
	return "chart requires kubeVersion: " + e.constraint + " which is incompatible with Kubernetes " + e.kubernetes
}

package helm3

import (
	"context"
	"slices"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	"helm.sh/helm/v3/pkg/releaseutil"

	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/install/helm"
)

func load(p *install.Package) (*chart.Chart, error) {
	c, err := install.LoadChart(p, loader.Load)
	if err == nil {
		// Helm would store the evidence of runs in the release, until that is too large.
		c.Files = slices.DeleteFunc(c.Files, func(f *chart.File) bool { return p.Sources[0].InReport(f.Name) })
	}
	return c, err
}

func (sdk) Split(text string) map[string]string { return releaseutil.SplitManifests(text) }

func (sdk) Load(p *install.Package, values map[string]any) (helm.Chart, error) {
	c, err := load(p)
	if err != nil {
		return helm.Chart{}, err
	}
	if err := chartutil.ProcessDependenciesWithMerge(c, values); err != nil {
		return helm.Chart{}, err
	}
	if err := checkOffline(p, c); err != nil {
		return helm.Chart{}, err
	}
	loaded := helm.Chart{KubeVersion: c.Metadata.KubeVersion}
	for _, crd := range c.CRDObjects() {
		loaded.CRDs = append(loaded.CRDs, install.File{Name: crd.Filename, Text: string(crd.File.Data)})
	}
	loaded.Render = func(_ context.Context, scope helm.Scope) (map[string]string, error) { return render(c, values, scope) }
	return loaded, nil
}

func render(c *chart.Chart, values map[string]any, scope helm.Scope) (map[string]string, error) {
	capabilities := chartutil.DefaultCapabilities.Copy()
	capabilities.KubeVersion = chartutil.KubeVersion{
		Version: scope.Kubernetes.GitVersion, Major: scope.Kubernetes.Major, Minor: scope.Kubernetes.Minor,
	}
	capabilities.APIVersions = scope.APIVersions(capabilities.APIVersions)
	release := chartutil.ReleaseOptions(scope.Release)
	top, err := chartutil.ToRenderValues(c, values, release, capabilities)
	if err != nil {
		return nil, schemaFailure(err)
	}
	var renderer engine.Engine
	if scope.Lookup != nil {
		renderer = engine.New(scope.Lookup)
	}
	return renderer.Render(c, top)
}

package helm4

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/chart/loader"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/install/helm"
)

func (k sdk) load(p *install.Package) (*chart.Chart, error) {
	c, err := install.LoadChart(p, loadOne)
	if err == nil {
		// Helm would store the evidence of runs in the release, until that is too large.
		c.Files = slices.DeleteFunc(c.Files, func(f *common.File) bool { return p.Sources[0].InReport(f.Name) })
	}
	// Only a chart from a Helm repository is known not to come from a registry.
	if err == nil && k.flux && !strings.HasPrefix(p.Release.Chart.Repo, "http") {
		c.Metadata.Version = withDigest(c.Metadata.Version)
	}
	return c, err
}

func loadOne(path string) (*chart.Chart, error) {
	loaded, err := loader.Load(path)
	c, installable := loaded.(*chart.Chart)
	if err == nil && !installable {
		return nil, errors.New("invalid chart apiVersion in Chart.yaml")
	}
	return c, err
}

func (sdk) Split(text string) map[string]string { return releaseutil.SplitManifests(text) }

func (k sdk) Load(p *install.Package, values map[string]any) (helm.Chart, error) {
	c, err := k.load(p)
	if err != nil {
		return helm.Chart{}, err
	}
	if err := chartutil.ProcessDependencies(c, values); err != nil {
		return helm.Chart{}, err
	}
	loaded := helm.Chart{KubeVersion: c.Metadata.KubeVersion}
	for _, crd := range c.CRDObjects() {
		loaded.CRDs = append(loaded.CRDs, install.File{Name: crd.Filename, Text: string(crd.File.Data)})
	}
	loaded.Render = func(ctx context.Context, scope helm.Scope) (map[string]string, error) {
		return render(ctx, c, values, scope)
	}
	return loaded, nil
}

func render(ctx context.Context, c *chart.Chart, values map[string]any, scope helm.Scope) (map[string]string, error) {
	capabilities := common.DefaultCapabilities.Copy()
	capabilities.KubeVersion = common.KubeVersion{
		Version: scope.Kubernetes.GitVersion, Major: scope.Kubernetes.Major, Minor: scope.Kubernetes.Minor,
	}
	capabilities.APIVersions = scope.APIVersions(capabilities.APIVersions)
	release := common.ReleaseOptions(scope.Release)
	top, err := util.ToRenderValues(c, values, release, capabilities)
	// Helm 4 follows no $ref out of the file: https://github.com/helm/helm/blob/v4.3.3/pkg/chart/common/util/jsonschema.go
	if err != nil && strings.Contains(err.Error(), "external schema $ref") {
		return nil, install.Failed(evidence.Unreadable, fmt.Errorf("copy into values.schema.json the schema that it refers to: %w", err))
	} else if err != nil {
		return nil, install.Failed(evidence.ValuesSchema, err)
	}
	var renderer engine.Engine
	if scope.Lookup != nil {
		renderer = engine.New(scope.Lookup)
	}
	return renderer.RenderWithContext(ctx, c, top)
}

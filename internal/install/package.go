// Package install renders, installs, upgrades and removes a release as Helm or kubectl would.
// It is the only package that imports Helm.
package install

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"k8s.io/client-go/rest"

	"github.com/seatrial/seatrial/internal/source"
	"github.com/seatrial/seatrial/internal/spec"
)

// A Package is a release whose sources are on disk.
type Package struct {
	Release spec.Release
	// Sources are the chart and the dependencies fetched for it, or the manifests in order, or the kustomization.
	Sources []source.Local

	// dependencies maps a chart's folder to the local copies of the dependencies that it does not hold.
	dependencies map[string][]string
	// batches has the files of each `kubectl apply`.
	batches [][]file
	// broken is why Helm or kustomize cannot read the package, which is the add-on's defect and not the lab's.
	broken    error
	chartName string
}

// A Target says where a package goes, and how.
type Target struct {
	Config             *rest.Config
	Release, Namespace string
	// GitOps renders a chart without the cluster and applies the result.
	GitOps  bool
	Timeout time.Duration
	// Values are laid over the release's own.
	Values map[string]any
	// NoPods is set for a cluster that runs no pods. Hooks are created there, and nothing that needs a pod is waited for.
	NoPods bool
}

// Open fetches all that a release is made of.
func Open(ctx context.Context, fetcher *source.Fetcher, release spec.Release) (*Package, error) {
	p := &Package{Release: release, dependencies: map[string][]string{}}
	sources := release.Manifests
	if single := cmp.Or(release.Chart, release.Kustomize); single != nil {
		sources = []spec.Source{*single}
	}
	for _, s := range sources {
		local, err := fetcher.Fetch(ctx, s)
		if err != nil {
			return nil, err
		}
		p.Sources = append(p.Sources, local)
	}
	switch {
	case p.IsChart():
		return p, p.fetchDependencies(ctx, fetcher, p.Sources[0].Path)
	case release.Kustomize != nil:
		return p, p.build(ctx)
	}
	for i, local := range p.Sources {
		url := ""
		if sources[i].URL != "" {
			url = local.Name // which has no credentials
		}
		batch, err := readManifests(local.Path, url)
		if err != nil {
			return nil, err
		}
		if len(batch) == 0 {
			p.broken = fmt.Errorf("no objects passed to apply: the folder %s has no .yaml, .yml or .json file, and kubectl does not look into its subfolders", short(local.Name))
		}
		p.batches = append(p.batches, batch)
	}
	return p, nil
}

// IsChart reports whether Helm installs the package.
func (p *Package) IsChart() bool { return p.Release.Chart != nil }

// Target gives the release name and the namespace that the package has unless a scenario changes them.
func (p *Package) Target(config *rest.Config) Target {
	t := Target{Config: config, Release: cmp.Or(p.Release.ReleaseName, asLabel(p.chartName), asLabel(p.Release.Name)), Namespace: p.Release.Namespace, Timeout: p.Release.Timeout}
	switch {
	case t.Namespace != "":
	case p.IsChart():
		t.Namespace = strings.TrimSuffix(asLabel(t.Release), "-system") + "-system"
	default:
		t.Namespace = homeNamespace(p.documents())
	}
	return t
}

var notInLabel = regexp.MustCompile(`[^a-z0-9]+`)

// asLabel makes a name fit for a release and a namespace, which allow less than a chart's name does.
func asLabel(name string) string {
	const longestRelease = 53
	name = notInLabel.ReplaceAllString(strings.ToLower(name), "-")
	return strings.Trim(name[:min(len(name), longestRelease)], "-")
}

// homeNamespace is where the first workload of a set of manifests goes.
func homeNamespace(documents []Document) string {
	for _, d := range documents {
		if len(d.Images) > 0 {
			return cmp.Or(d.Namespace, "default")
		}
	}
	return "default"
}

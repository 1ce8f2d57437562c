package install

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/registry"

	"github.com/seatrial/seatrial/internal/rescue"
	"github.com/seatrial/seatrial/internal/source"
	"github.com/seatrial/seatrial/internal/spec"
)

// fetchDependencies does what `helm dependency build` would, without writing to the user's chart.
func (p *Package) fetchDependencies(ctx context.Context, fetcher *source.Fetcher, path string) error {
	if _, seen := p.dependencies[path]; seen {
		return nil
	}
	p.dependencies[path] = nil
	c, err := rescue.Value(func() (*chart.Chart, error) { return loader.Load(path) })
	if err != nil {
		return nil //nolint:nilerr // the installer meets the error too, and the cell reports it as a finding
	}
	p.defaults = append(p.defaults, defaultsOf(c)...)
	top := p.chartName == ""
	if top {
		p.chartName, p.kubeVersion = c.Name(), c.Metadata.KubeVersion
		if kind := c.Metadata.Type; kind != "" && kind != "application" {
			p.broken = fmt.Errorf("%s charts are not installable: see the type in Chart.yaml", kind)
		}
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	for _, dependency := range c.Metadata.Dependencies {
		if slices.ContainsFunc(c.Dependencies(), func(held *chart.Chart) bool { return held.Name() == dependency.Name }) {
			continue
		}
		from, ok := dependencySource(c, dependency, path)
		// Nobody builds the dependencies of an archive, and Helm misses only those of the chart that it installs.
		if !ok || !info.IsDir() {
			if top {
				p.broken = fmt.Errorf("found in Chart.yaml, but missing in charts/ directory: %s", dependency.Name)
			}
			continue
		}
		if version := versionIn(from.Path); version != "" && !inRange(dependency.Version, version) {
			p.broken = fmt.Errorf("the dependency %s has version %s, but Chart.yaml asks for %s", dependency.Name, version, dependency.Version)
		}
		if err := p.fetchDependency(ctx, fetcher, path, from); err != nil {
			return fmt.Errorf("dependency %s of chart %s: %w", dependency.Name, c.Name(), err)
		}
	}
	return nil
}

func (p *Package) fetchDependency(ctx context.Context, fetcher *source.Fetcher, parent string, from spec.Source) error {
	local, err := fetcher.Fetch(ctx, from)
	if err != nil || slices.Contains(p.dependencies[parent], local.Path) { // under another alias
		return err
	}
	p.Sources = append(p.Sources, local)
	p.dependencies[parent] = append(p.dependencies[parent], local.Path)
	return p.fetchDependencies(ctx, fetcher, local.Path)
}

// versionIn returns the version of the chart in a folder, if there is one.
func versionIn(dir string) string {
	if dir == "" {
		return ""
	}
	metadata, err := chartutil.LoadChartfile(filepath.Join(dir, chartutil.ChartfileName))
	if err != nil {
		return "" // loading the chart says why
	}
	return metadata.Version
}

func inRange(constraint, version string) bool {
	return constraint == "" || chartutil.IsCompatibleRange(constraint, version)
}

func dependencySource(parent *chart.Chart, dependency *chart.Dependency, dir string) (spec.Source, bool) {
	version := dependency.Version
	if parent.Lock != nil {
		// A chart may be there in two versions, under aliases.
		locks := func(d *chart.Dependency) bool {
			return d != nil && d.Name == dependency.Name && inRange(dependency.Version, d.Version)
		}
		if i := slices.IndexFunc(parent.Lock.Dependencies, locks); i >= 0 {
			version = parent.Lock.Dependencies[i].Version
		}
	}
	repository := dependency.Repository
	if path, ok := strings.CutPrefix(repository, "file://"); ok {
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		return spec.Source{Path: path}, true
	}
	if registry.IsOCI(repository) {
		return spec.Source{URL: strings.TrimSuffix(repository, "/") + "/" + dependency.Name, Version: version}, true
	}
	// An alias such as "@stable" lives in the user's Helm state, which Seatrial does not read.
	return spec.Source{Repo: repository, Chart: dependency.Name, Version: version}, strings.Contains(repository, "://")
}

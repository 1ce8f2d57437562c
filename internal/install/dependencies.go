package install

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/registry"

	"github.com/seatrial/seatrial/internal/source"
	"github.com/seatrial/seatrial/internal/spec"
)

// fetchDependencies does what `helm dependency build` would, without writing to the user's chart.
func (p *Package) fetchDependencies(ctx context.Context, fetcher *source.Fetcher, path string) error {
	if _, seen := p.dependencies[path]; seen {
		return nil
	}
	p.dependencies[path] = nil
	c, err := loadChart(path)
	if err != nil {
		p.broken = err
		return nil //nolint:nilerr // the cell reports it as a finding
	}
	top := p.chartName == ""
	if top {
		p.chartName = c.Name()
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
		if version := versionIn(from.Path); version != "" && !allows(dependency, version) {
			p.broken = fmt.Errorf("the dependency %s has version %s, but Chart.yaml asks for %s", dependency.Name, version, dependency.Version)
		}
		local, err := fetcher.Fetch(ctx, from)
		if err != nil {
			return fmt.Errorf("dependency %s of chart %s: %w", dependency.Name, c.Name(), err)
		}
		if slices.Contains(p.dependencies[path], local.Path) {
			continue // under another alias
		}
		p.Sources = append(p.Sources, local)
		p.dependencies[path] = append(p.dependencies[path], local.Path)
		if err := p.fetchDependencies(ctx, fetcher, local.Path); err != nil {
			return err
		}
	}
	return nil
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

func allows(dependency *chart.Dependency, version string) bool {
	return dependency.Version == "" || chartutil.IsCompatibleRange(dependency.Version, version)
}

func dependencySource(parent *chart.Chart, dependency *chart.Dependency, dir string) (spec.Source, bool) {
	version := dependency.Version
	if parent.Lock != nil {
		// A chart may be there in two versions, under aliases.
		locks := func(d *chart.Dependency) bool {
			return d != nil && d.Name == dependency.Name && allows(dependency, d.Version)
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

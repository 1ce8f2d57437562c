package install

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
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
	if p.chartName == "" {
		p.chartName = c.Name()
	}
	held := map[string]bool{}
	for _, sub := range c.Dependencies() {
		held[sub.Name()] = true
	}
	for _, dependency := range c.Metadata.Dependencies {
		if held[dependency.Name] {
			continue
		}
		held[dependency.Name] = true
		from, ok := dependencySource(c, dependency, path)
		if !ok {
			p.broken = fmt.Errorf("found in Chart.yaml, but missing in charts/ directory: %s", dependency.Name)
			continue
		}
		local, err := fetcher.Fetch(ctx, from)
		if err != nil {
			return fmt.Errorf("dependency %s of chart %s: %w", dependency.Name, c.Name(), err)
		}
		p.Sources = append(p.Sources, local)
		p.dependencies[path] = append(p.dependencies[path], local.Path)
		if err := p.fetchDependencies(ctx, fetcher, local.Path); err != nil {
			return err
		}
	}
	return nil
}

func dependencySource(parent *chart.Chart, dependency *chart.Dependency, dir string) (spec.Source, bool) {
	version := dependency.Version
	if parent.Lock != nil {
		if i := slices.IndexFunc(parent.Lock.Dependencies, func(d *chart.Dependency) bool { return d.Name == dependency.Name }); i >= 0 {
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

// chart loads the chart anew, because Helm changes the one that it is given.
func (p *Package) chart() (*chart.Chart, error) {
	if p.broken != nil {
		return nil, p.broken
	}
	return p.load(p.Sources[0].Path, nil)
}

func (p *Package) load(path string, parents []string) (*chart.Chart, error) {
	if slices.Contains(parents, path) {
		return nil, fmt.Errorf("the chart in %s depends on itself", path)
	}
	c, err := loadChart(path)
	if err != nil {
		return nil, err
	}
	for _, dependency := range p.dependencies[path] {
		sub, err := p.load(dependency, append(parents, path))
		if err != nil {
			return nil, err
		}
		c.AddDependency(sub)
	}
	return c, nil
}

func loadChart(path string) (_ *chart.Chart, err error) {
	defer rescue(&err)
	return loader.Load(path)
}

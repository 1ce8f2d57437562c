package install

import (
	"fmt"
	"slices"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
)

// chart loads the chart anew, because Helm changes the one that it is given.
func (p *Package) chart() (*chart.Chart, error) {
	if p.broken != nil {
		return nil, p.broken
	}
	c, err := p.load(p.Sources[0].Path, nil)
	// Helm would store the evidence of runs in the release, until that is too large.
	if err == nil {
		c.Files = slices.DeleteFunc(c.Files, func(f *chart.File) bool { return p.Sources[0].InReport(f.Name) })
	}
	return c, err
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

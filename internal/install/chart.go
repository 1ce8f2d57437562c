package install

import (
	"fmt"
	"slices"
)

// LoadChart loads the package's chart and the dependencies that were fetched for it, with one Helm version's functions.
// Each call loads it anew, because Helm changes the chart that it is given.
func LoadChart[Chart any](p *Package, load func(path string) (Chart, error), addDependency func(Chart, ...Chart)) (Chart, error) {
	var none Chart
	var visit func(path string, parents []string) (Chart, error)
	visit = func(path string, parents []string) (Chart, error) {
		if slices.Contains(parents, path) {
			return none, fmt.Errorf("the chart in %s depends on itself", path)
		}
		chart, err := load(path)
		if err != nil {
			return none, err
		}
		for _, dependency := range p.dependencies[path] {
			sub, err := visit(dependency, append(parents, path))
			if err != nil {
				return none, err
			}
			addDependency(chart, sub)
		}
		return chart, nil
	}
	return visit(p.Sources[0].Path, nil)
}

package scaffold

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"sigs.k8s.io/yaml"
)

// maxCharts is how many different charts still look like one project.
const maxCharts = 6

// A chart is the part of a Chart.yaml that the choice needs.
type chart struct {
	Name, Version, Type, KubeVersion string
	Dependencies                     []struct{ Repository string }

	path string
}

var archiveSuffix = regexp.MustCompile(`(-v?\d+\.\d+.*)?\.(tgz|tar\.gz)$`)

// readChart leaves it to Helm to say what is wrong with a Chart.yaml. An archive has only its file's name.
func readChart(path string) chart {
	c := chart{path: path}
	if data, err := os.ReadFile(filepath.Join(path, "Chart.yaml")); err == nil {
		_ = yaml.Unmarshal(data, &c)
	}
	c.Name = cmp.Or(c.Name, archiveSuffix.ReplaceAllString(filepath.Base(path), ""))
	return c
}

func (c chart) version() *semver.Version {
	if version, err := semver.NewVersion(c.Version); err == nil {
		return version
	}
	return &semver.Version{}
}

// pickCharts returns the newest chart of each name, but for libraries and for those that are part of another.
func (s *search) pickCharts(ctx context.Context) ([]*addon, error) {
	var charts []chart
	parts := map[string]bool{}
	for _, path := range s.charts {
		c := readChart(path)
		charts = append(charts, c)
		for _, dependency := range c.Dependencies {
			if part, ok := strings.CutPrefix(dependency.Repository, "file://"); ok {
				parts[filepath.Join(path, part)] = true
			}
		}
	}
	charts = slices.DeleteFunc(charts, func(c chart) bool { return c.Type == "library" || parts[c.path] })
	slices.SortStableFunc(charts, func(a, b chart) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), b.version().Compare(a.version()), len(a.path)-len(b.path))
	})
	var chosen []chart
	var paths []string
	for i, c := range charts {
		if i > 0 && charts[i-1].Name == c.Name {
			s.others = append(s.others, c.path)
			continue
		}
		chosen, paths = append(chosen, c), append(paths, s.relative(c.path))
	}
	if len(chosen) > maxCharts {
		return nil, fmt.Errorf("found %d charts, so give the one to test as PATH: %s", len(chosen), brief(paths))
	}
	var addons []*addon
	for _, c := range chosen {
		allowed, why := allowedBy(c.KubeVersion)
		a := s.open(ctx, "chart", allowed, c.path)
		a.Why = why
		a.switchOnCRDs()
		a.name(c.Name)
		if c.path == s.matrixDir {
			a.Notes = append(a.Notes, "List this file and seatrial-out/ in .helmignore, or Helm makes them part of the chart.")
		}
		addons = append(addons, a)
	}
	if len(addons) > 0 {
		s.others = append(slices.DeleteFunc(s.kustomizations, func(path string) bool { return !isDefault(path) }), s.others...)
	}
	return addons, nil
}

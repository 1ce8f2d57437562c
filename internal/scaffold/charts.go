package scaffold

import (
	"cmp"
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/seatrial/seatrial/internal/manifest"
)

type chart struct {
	manifest.Chart
	path string
}

var archiveSuffix = regexp.MustCompile(`(-v?\d+\.\d+.*)?\.(tgz|tar\.gz)$`)

// readChart gives an archive the name of its file.
func readChart(path string) chart {
	c := chart{manifest.ReadChart(path), path}
	c.Name = cmp.Or(c.Name, archiveSuffix.ReplaceAllString(filepath.Base(path), ""))
	return c
}

func (c chart) version() *semver.Version { return cmp.Or(c.Semver(), &semver.Version{}) }

// parts returns the folders of the chart's local dependencies.
func (c chart) parts() (paths []string) {
	for _, dependency := range c.Dependencies {
		if part, ok := strings.CutPrefix(dependency.Repository, "file://"); ok {
			paths = append(paths, filepath.Join(c.path, part))
		}
	}
	return paths
}

// pickCharts returns the newest chart of each name. It leaves out libraries, and charts that are only a part of another.
func (s *search) pickCharts(ctx context.Context) (addons []*addon) {
	var charts []chart
	parts := map[string]bool{}
	for _, path := range s.charts {
		c := readChart(path)
		for _, part := range c.parts() {
			parts[part] = true
		}
		switch {
		case c.Type == "library":
		case s.ct != nil && path != s.root && s.ct.excludes(c):
			s.excluded = append(s.excluded, path)
		default:
			charts = append(charts, c)
		}
	}
	slices.SortStableFunc(charts, func(a, b chart) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), b.version().Compare(a.version()), len(a.path)-len(b.path))
	})
	for i, c := range charts {
		if i > 0 && charts[i-1].Name == c.Name {
			s.others = append(s.others, c.path)
			continue
		}
		addons = append(addons, s.openChart(ctx, c))
	}
	for _, a := range addons {
		// Where a switch would bring in a chart of CRDs that is published too, users install that first.
		if !slices.ContainsFunc(addons, func(part *addon) bool { return part.onlyCRDs() && slices.Contains(a.parts, part.home) }) {
			a.switchOnCRDs()
		}
		a.findReplicas()
		a.addVariants()
	}
	// A dependency with a workload of its own can be installed alone, and chart-testing installs every chart.
	return slices.DeleteFunc(slices.Clone(addons), func(a *addon) bool {
		return parts[a.home] && !a.runs() && s.ct == nil && !slices.ContainsFunc(addons, a.holdsCRDsOf)
	})
}

func (s *search) openChart(ctx context.Context, c chart) *addon {
	allowed, why := allowedBy(c.KubeVersion)
	a := s.open(ctx, "chart", allowed, c.path)
	a.Why = why
	a.name(c.Name)
	a.parts = c.parts()
	if s.ct != nil {
		a.Settings = s.ct.settings()
	}
	if c.path == s.matrixDir {
		a.Notes = append(a.Notes, "List this file and seatrial-out/ in .helmignore, or Helm makes them part of the chart.")
	}
	return a
}

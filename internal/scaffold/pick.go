package scaffold

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// find returns the charts and what installs the same project without Helm, or else one kustomization or one folder's manifests.
func (s *search) find(ctx context.Context) ([]*addon, error) {
	if err := s.walk(); err != nil {
		return nil, err
	}
	if err := s.followCT(); err != nil {
		return nil, err
	}
	kustomization, manifests := s.pickKustomization(ctx), s.pickManifests(ctx)
	plain := slices.DeleteFunc([]*addon{kustomization, manifests}, func(a *addon) bool { return a == nil || !a.runs() })
	s.setAsideEmbeddedCharts(slices.ContainsFunc(plain, func(a *addon) bool { return !s.inCode(a.Paths[0]) }))
	if charts := s.pickCharts(ctx); len(charts) > 0 {
		return append(charts, s.beside(charts, plain)...), nil
	}
	switch {
	case len(plain) > 0:
		for _, other := range plain[1:] {
			s.others = append(s.others, other.home)
		}
		return plain[:1], nil
	case kustomization != nil:
		return []*addon{kustomization}, nil
	case s.unfinished != nil:
		return nil, fmt.Errorf("%s has templates and values but no Chart.yaml: build the chart first, and give that as PATH",
			s.relative(s.unfinished[0]))
	case manifests != nil:
		return []*addon{manifests}, nil
	}
	return nil, fmt.Errorf("found no chart, kustomization or Kubernetes manifest in %s\n"+
		"Folders that are hidden, hold tests or examples, or are called %s are searched only when given as PATH",
		s.relative(s.root), strings.Join(aside, ", "))
}

// followCT takes the charts that chart-testing's configuration names, if it names any at or below the root.
func (s *search) followCT() error {
	ct, err := findCT(s.root, s.matrixDir)
	if ct == nil {
		return err
	}
	named := slices.DeleteFunc(ct.charts(), func(path string) bool { return !within(path, s.root) })
	if len(named) > 0 {
		s.others = append(s.others, slices.DeleteFunc(s.charts, func(path string) bool { return slices.Contains(named, path) })...)
		s.charts = named
	}
	if len(named) > 0 || ct.project == s.root && s.charts != nil {
		s.ct = ct
	}
	for i, file := range ct.valuesFiles {
		if filepath.IsLocal(file) {
			file = s.relative(filepath.Join(ct.project, file))
		}
		ct.valuesFiles[i] = scalar(file)
	}
	return nil
}

// setAsideEmbeddedCharts passes over the charts among a program's source, unless the project ships nothing else.
func (s *search) setAsideEmbeddedCharts(shipsManifests bool) {
	shipped := slices.DeleteFunc(slices.Clone(s.charts), s.inCode)
	if s.ct == nil && (shipsManifests || len(shipped) > 0) {
		s.others = append(s.others, slices.DeleteFunc(s.charts, func(path string) bool { return !s.inCode(path) })...)
		s.charts = shipped
	}
}

// beside returns the packages that are another way to install a project with charts: they run one of
// the charts' images, or are named as installs are. The others are only mentioned.
func (s *search) beside(charts, packages []*addon) (taken []*addon) {
	for _, a := range packages {
		images := slices.Collect(maps.Keys(a.Images()))
		twin := slices.IndexFunc(charts, func(c *addon) bool {
			return slices.ContainsFunc(images, func(image string) bool { return c.Images()[image] != "" })
		})
		isInstall := isDefault(a.home) || installName.MatchString(strings.TrimPrefix(a.Paths[0], s.root))
		if twin < 0 && !isInstall || s.inCode(a.Paths[0]) {
			s.others = append(s.others, a.home)
			continue
		}
		if twin >= 0 {
			a.Name = charts[twin].Name
		}
		for slices.ContainsFunc(slices.Concat(charts, taken), func(other *addon) bool { return other.Name == a.Name }) {
			a.Name += "-" + a.Key
		}
		taken = append(taken, a)
	}
	return taken
}

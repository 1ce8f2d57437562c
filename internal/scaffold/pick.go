package scaffold

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/versions"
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
	named := slices.DeleteFunc(ct.charts(), func(path string) bool { return !spec.Within(path, s.root) })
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

// isDefault reports whether a kustomization is the one that Kubebuilder's layout installs.
func isDefault(path string) bool { return filepath.Base(path) == "default" }

// pickKustomization returns the one at the root or the one called default, or else the one that installs most.
func (s *search) pickKustomization(ctx context.Context) *addon {
	paths := slices.Clone(s.kustomizations)
	if slices.Contains(paths, s.root) {
		paths = []string{s.root}
	} else if slices.ContainsFunc(paths, isDefault) {
		paths = slices.DeleteFunc(paths, func(path string) bool { return !isDefault(path) })
	}
	var found []*addon
	for _, path := range paths {
		found = append(found, s.open(ctx, "kustomize", versions.All(), path))
	}
	picked := s.fullest(found)
	if picked == nil || picked.missingNamespace() == "" {
		return picked
	}
	return s.withNamespace(ctx, picked)
}

// missingNamespace returns a namespace that the package puts objects in and does not create.
func (a *addon) missingNamespace() string {
	for _, d := range a.documents {
		created := a.has(func(other install.Document) bool { return other.Kind == "Namespace" && other.Name == d.Namespace })
		if !created && !slices.Contains([]string{"", "default", "kube-system", "kube-public"}, d.Namespace) {
			return d.Namespace
		}
	}
	return ""
}

// withNamespace returns the smallest kustomization that has all of base and creates its namespace too, or else base.
func (s *search) withNamespace(ctx context.Context, base *addon) *addon {
	var whole []*addon
	for _, path := range s.kustomizations {
		a := s.open(ctx, "kustomize", versions.All(), path)
		lacksSome := base.has(func(d install.Document) bool {
			return !a.has(func(other install.Document) bool { return other.Ref == d.Ref })
		})
		if !lacksSome && a.missingNamespace() == "" {
			whole = append(whole, a)
		}
	}
	if whole == nil {
		base.Notes = append(base.Notes, "It does not create the namespace "+base.missingNamespace()+": list a manifest that does under requires.")
		return base
	}
	smallest := slices.MinFunc(whole, func(a, b *addon) int { return len(a.documents) - len(b.documents) })
	smallest.Name = base.Name
	s.others = append(s.others, base.home)
	return smallest
}

// fullest prefers a package with a workload, then one outside the program's source, then most objects, then the shortest path.
func (s *search) fullest(found []*addon) *addon {
	if len(found) == 0 {
		return nil
	}
	rank := func(a *addon) []int {
		return []int{unless(a.runs()), unless(!s.inCode(a.Paths[0])), -len(a.documents), len(a.home)}
	}
	slices.SortStableFunc(found, func(a, b *addon) int { return slices.Compare(rank(a), rank(b)) })
	for _, other := range found[1:] {
		if other.runs() {
			s.others = append(s.others, other.home)
		}
	}
	found[0].nameAfterWorkload(s.root)
	return found[0]
}

package scaffold

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/versions"
)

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

package scaffold

import (
	"context"
	"path/filepath"
	"slices"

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
	return s.fullest(found)
}

// fullest returns the package with a workload and with most objects, and among equals the one with the shortest path.
func (s *search) fullest(found []*addon) *addon {
	if len(found) == 0 {
		return nil
	}
	rank := func(a *addon) []int { return []int{unless(a.runs()), -len(a.documents), len(a.home)} }
	slices.SortStableFunc(found, func(a, b *addon) int { return slices.Compare(rank(a), rank(b)) })
	for _, other := range found[1:] {
		if other.runs() {
			s.others = append(s.others, other.home)
		}
	}
	found[0].nameAfterWorkload(s.root)
	return found[0]
}

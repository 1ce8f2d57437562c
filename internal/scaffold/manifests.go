package scaffold

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/versions"
)

// pickManifests returns the manifests of the folder that installs most.
func (s *search) pickManifests(ctx context.Context) *addon {
	folders := map[string][]*addon{}
	for dir, paths := range s.files {
		// The files beside and below a kustomization are its parts and patches. One at the root may only be a wrapper.
		if slices.ContainsFunc(s.kustomizations, func(k string) bool { return dir == k || k != s.root && spec.Within(dir, k) }) {
			continue
		}
		for _, path := range paths {
			if file := s.open(ctx, "manifests", versions.All(), path); len(file.documents) > 0 {
				folders[dir] = append(folders[dir], file)
			}
		}
	}
	var found []*addon
	dirs := slices.Sorted(maps.Keys(folders))
	for _, dir := range dirs {
		files := slices.Clone(folders[dir])
		for _, below := range dirs {
			if filepath.Dir(below) == dir && !slices.ContainsFunc(folders[below], (*addon).runs) {
				files = append(files, folders[below]...)
			}
		}
		if a := s.join(dir, files); len(a.Paths) > 0 {
			found = append(found, a)
		}
	}
	return s.fullest(found)
}

// join makes one package of files. It leaves out those that are another tool's, and those that are
// an alternative to one that it has taken, as install-ha.yaml is to install.yaml.
func (s *search) join(dir string, files []*addon) *addon {
	slices.SortStableFunc(files, func(a, b *addon) int {
		return slices.Compare([]int{unless(a.runs()), len(a.home)}, []int{unless(b.runs()), len(b.home)})
	})
	var taken []*addon
	seen := map[evidence.Ref]bool{}
	for _, file := range files {
		repeats := file.has(func(d install.Document) bool { return seen[d.Ref] && d.Kind != "Namespace" })
		known := file.has(func(d install.Document) bool { return builtIn(d.Group) || spec.Provider(d.Group) != "" })
		if repeats || !known {
			continue
		}
		taken = append(taken, file)
		for _, d := range file.documents {
			seen[d.Ref] = true
		}
	}
	slices.SortFunc(taken, applyOrder)
	a := &addon{Key: "manifests", Claim: versions.All(), home: dir}
	for _, file := range taken {
		a.Paths = append(a.Paths, file.home)
		a.documents = append(a.documents, file.documents...)
		a.invalid = cmp.Or(a.invalid, file.invalid)
	}
	var left []string
	for _, path := range s.files[dir] {
		if !slices.Contains(a.Paths, path) {
			left = append(left, filepath.Base(path))
		}
	}
	if left != nil {
		a.Notes = append(a.Notes, "Left out as alternatives, samples or no manifests: "+brief(left))
	}
	// A folder also takes in the files that are added later, and the matrix would be one of them in its own.
	if slices.Equal(a.Paths, s.files[dir]) && len(a.Paths) > 1 && dir != s.matrixDir {
		a.Paths = []string{dir}
	}
	return a
}

// applyOrder is by name, but for the files that make a namespace or a CRD, which come first.
func applyOrder(a, b *addon) int {
	rank := func(file *addon) []int {
		prepares := file.has(func(d install.Document) bool { return d.Kind == "Namespace" || d.Defines != nil })
		makesNamespace := file.has(func(d install.Document) bool { return d.Kind == "Namespace" })
		needsNamespace := !makesNamespace && file.has(func(d install.Document) bool { return d.Namespace != "" })
		return []int{unless(prepares), unless(!needsNamespace || !prepares), unless(prepares && !file.runs())}
	}
	return cmp.Or(slices.Compare(rank(a), rank(b)), strings.Compare(a.home, b.home))
}

// unless is a rank that sorts what holds before what does not.
func unless(holds bool) int {
	if holds {
		return 0
	}
	return 1
}

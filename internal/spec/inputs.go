package spec

import (
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/seatrial/seatrial/internal/manifest"
)

// inputs are what a cell is made of, apart from the matrix.
type inputs struct {
	paths []string
	// opaque is set where there is more, which any file of the project may go into: a command, or an image of the user's.
	opaque bool
}

func (r resolved) inputs() (in inputs) {
	in.opaque = r.release.Command != nil || len(r.Images) > 0 || len(r.release.Set) > 0
	for _, s := range r.release.Sources() {
		in.paths = append(in.paths, s.Path)
		in.opaque = in.opaque || s.floats()
	}
	if smoke := r.release.Smoke; smoke != nil {
		in.paths = append(in.paths, smoke.Apply)
		in.opaque = in.opaque || smoke.Run != nil
	}
	for _, l := range r.active {
		if isAddonFile := !l.inMatrix && l.dir != ""; isAddonFile {
			in.paths = append(in.paths, l.origin)
		}
		for _, w := range l.ValuesFiles {
			in.paths = append(in.paths, w.join(fill(r.version)(w.text)))
		}
	}
	return in
}

func (s *Scenario) inputs() inputs {
	in := inputs{paths: []string{s.Path}}
	for _, step := range s.Steps {
		in.opaque = in.opaque || step.Run != nil
		if step.Apply != nil {
			in.paths = append(in.paths, step.Apply.Apply)
		}
	}
	return in
}

// pinPattern matches a version or a commit in an address or a ref.
var pinPattern = regexp.MustCompile(`\d+\.\d+|[0-9a-f]{7}`)

// floats reports whether a remote source may give something else each time: a branch, a range, or the newest version.
func (s Source) floats() bool {
	switch {
	case s.Path != "":
		return false
	case s.Git != "":
		return !pinPattern.MatchString(s.Ref)
	case s.takesVersion():
		return !releasePattern.MatchString(s.Version)
	}
	address, err := url.Parse(s.URL)
	return err != nil || !pinPattern.MatchString(address.Path)
}

// withReferences returns the inputs and all that they lead to: chart dependencies, kustomize bases, links and their targets.
// It includes what is not there, which may have been moved or deleted.
func (l *library) withReferences(inputs ...string) (all []string) {
	for _, input := range inputs {
		if _, known := l.references[input]; !known && input != "" {
			l.references[input] = references(input)
		}
		all = append(all, l.references[input]...)
	}
	return all
}

func references(input string) []string {
	found := map[string]bool{}
	visited := map[string]bool{}
	for queue := []string{input}; len(queue) > 0; queue = queue[1:] {
		path, links := follow(queue[0])
		for _, each := range append(links, path) {
			found[each] = true
		}
		if !visited[path] {
			visited[path] = true
			queue = slices.Concat(queue, chartDependencies(path), kustomizeReferences(path), linksAndSubcharts(path))
		}
	}
	return slices.Sorted(maps.Keys(found))
}

// realPath returns an absolute path without symbolic links. The file need not exist.
func realPath(path string) string {
	resolved, _ := follow(path)
	return resolved
}

// follow resolves a path, and lists the symbolic links on its way. Unlike filepath.EvalSymlinks, it takes a missing target.
func follow(path string) (resolved string, links []string) {
	const mostLinks = 40
	absolute, _ := filepath.Abs(path) // Without a working directory the matrix could not have been read.
	resolved = "/"
	for rest := strings.Split(absolute, "/"); len(rest) > 0; {
		next := filepath.Join(resolved, rest[0])
		rest = rest[1:]
		target, err := os.Readlink(next)
		if err != nil || len(links) == mostLinks {
			resolved = next
			continue
		}
		links = append(links, next)
		rest = append(strings.Split(target, "/"), rest...)
		if filepath.IsAbs(target) {
			resolved = "/"
		}
	}
	return resolved, links
}

// chartDependencies returns the folders of a chart's dependencies. One that comes from a chart repository
// counts if a chart of its name lies or lay beside this one, as in a monorepo that publishes both.
func chartDependencies(dir string) (paths []string) {
	if !Holds(dir, "Chart.yaml") {
		return nil
	}
	for _, dependency := range manifest.ReadChart(dir).Dependencies {
		sibling := filepath.Join(filepath.Dir(dir), dependency.Name)
		if path, ok := strings.CutPrefix(dependency.Repository, "file://"); ok {
			paths = append(paths, position{dir: dir}.join(path))
		} else if dependency.Repository != "" && (Holds(sibling, "Chart.yaml") || !exists(sibling)) {
			paths = append(paths, sibling)
		}
	}
	return paths
}

// kustomizeReferences returns every text of a kustomization as a path, since many of its keys can hold one.
func kustomizeReferences(dir string) (paths []string) {
	var collect func(node *yaml.Node)
	collect = func(node *yaml.Node) {
		// A generator's file may be written KEY=PATH.
		if text := node.Value[strings.LastIndex(node.Value, "=")+1:]; text != "" && !filepath.IsAbs(text) {
			paths = append(paths, filepath.Join(dir, text))
		}
		for _, child := range node.Content {
			collect(child)
		}
	}
	for _, name := range kustomizationFiles {
		if !Holds(dir, name) {
			continue
		}
		f, _ := position{dir: dir}.open(name) // one that cannot be read is a finding of the install
		documents, _ := f.documents()
		for _, document := range documents {
			collect(document.node)
		}
	}
	return paths
}

// linksAndSubcharts returns what lies in a folder and may lead out of it.
func linksAndSubcharts(dir string) (paths []string) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil, entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case entry.Type() == fs.ModeSymlink:
			paths = append(paths, path)
		case entry.Name() == "Chart.yaml":
			paths = append(paths, filepath.Dir(path))
		}
		return nil
	})
	return paths
}

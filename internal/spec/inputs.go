package spec

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	sigsyaml "sigs.k8s.io/yaml"
)

// inputs lists the local files and folders that a release is made of, apart from the matrix.
func (r resolved) inputs() (paths []string) {
	for _, s := range r.release.Sources() {
		paths = append(paths, s.Path)
	}
	if r.release.Smoke != nil {
		paths = append(paths, r.release.Smoke.Apply)
		paths = append(paths, r.release.Smoke.Run.files()...)
	}
	for _, l := range r.active {
		if isAddonFile := !l.inMatrix && l.dir != ""; isAddonFile {
			paths = append(paths, l.origin)
		}
		for _, w := range l.ValuesFiles {
			paths = append(paths, w.join(fill(r.version)(w.text)))
		}
	}
	return paths
}

// inputs lists the files and folders of a user's scenario.
func (s *Scenario) inputs() []string {
	paths := []string{s.Path}
	for _, step := range s.Steps {
		paths = append(paths, step.Run.files()...)
		if step.Apply != nil {
			paths = append(paths, step.Apply.Apply)
		}
	}
	return paths
}

// withReferences returns the real path of an input and of all that it leads to: chart dependencies, kustomize bases and links.
func withReferences(input string) (found []string) {
	for queue := []string{input}; len(queue) > 0; queue = queue[1:] {
		if path := realPath(queue[0]); path != "" && !slices.Contains(found, path) {
			found = append(found, path)
			queue = slices.Concat(queue, chartDependencies(path), kustomizeReferences(path), linksAndSubcharts(path))
		}
	}
	return found
}

// realPath returns an absolute path without symbolic links, or "" if there is no such file.
func realPath(path string) string {
	absolute, err := filepath.Abs(path)
	if path == "" || err != nil {
		return ""
	}
	resolved, _ := filepath.EvalSymlinks(absolute)
	return resolved
}

// chartMetadata is what planning needs of a Chart.yaml.
type chartMetadata struct {
	Name, Version string
	Dependencies  []struct{ Name, Repository string }
}

// readChart returns what it can. A broken Chart.yaml is a finding of the install, and no mistake in the plan.
func readChart(dir string) (chart chartMetadata) {
	// Charts of apiVersion v1 list their dependencies in requirements.yaml.
	for _, name := range []string{"Chart.yaml", "requirements.yaml"} {
		if f, err := (position{}).open(filepath.Join(dir, name)); err == nil {
			_ = sigsyaml.Unmarshal(f.data, &chart)
		}
	}
	return chart
}

// chartDependencies returns the folders of a chart's dependencies. One that comes from a chart repository
// counts if a chart of its name lies beside this one, as in a monorepo that publishes both.
func chartDependencies(dir string) (paths []string) {
	if !holds(dir, "Chart.yaml") {
		return nil
	}
	for _, dependency := range readChart(dir).Dependencies {
		sibling := filepath.Join(filepath.Dir(dir), dependency.Name)
		if path, ok := strings.CutPrefix(dependency.Repository, "file://"); ok {
			paths = append(paths, position{dir: dir}.join(path))
		} else if dependency.Repository != "" && holds(sibling, "Chart.yaml") {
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
		if !holds(dir, name) {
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

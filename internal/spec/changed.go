package spec

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A changeFilter keeps the cells that --changed-since selects. A nil filter keeps all.
type changeFilter struct {
	paths []string
	// entries holds the add-ons whose entry in the matrix has changed.
	entries map[string]bool
	// touched remembers the answer for each input.
	touched map[string]bool
}

func (s Selection) changeFilter(m matrix) (*changeFilter, error) {
	at := position{origin: "--changed-since"}
	switch {
	case s.ChangedSince == "":
		return nil, nil
	case s.History == nil:
		return nil, at.errorf("%w", errNoHistory)
	}
	project := m.dir
	if len(s.Sources) > 0 {
		project = realPath(s.Sources[0])
	}
	changes, err := s.History.Changes(project, s.ChangedSince)
	if err != nil {
		return nil, at.errorf("%w", err)
	}
	f := &changeFilter{paths: changes.Paths, touched: map[string]bool{}}
	if path := realPath(m.origin); m.node != nil && slices.Contains(f.paths, path) {
		before, err := changes.Before(path)
		if err != nil {
			return nil, at.errorf("%w", err)
		}
		f.entries = m.changedEntries(before)
	}
	return f, nil
}

// changedEntries compares the matrix with an earlier text of it. A change outside addons concerns every add-on.
// A matrix that is new concerns none, so that it can be tried on the changes of a branch that is older than it.
func (m matrix) changedEntries(before []byte) map[string]bool {
	if before == nil {
		return nil
	}
	var old *yaml.Node
	if documents, err := (file{data: before}).documents(); err == nil && len(documents) == 1 {
		old = documents[0].node
	}
	shared := slices.ContainsFunc([]string{"kubernetes", "scenarios", "installers", "clusters", "profiles"}, func(key string) bool {
		return !sameYAML(valueOf(old, key), valueOf(m.node, key))
	})
	changed := map[string]bool{}
	for _, addon := range namesOf(m.Addons) {
		changed[addon] = shared || !sameYAML(valueOf(valueOf(old, "addons"), addon), valueOf(valueOf(m.node, "addons"), addon))
	}
	return changed
}

func sameYAML(a, b *yaml.Node) bool {
	if a == nil || b == nil {
		return a == b
	}
	first, firstErr := yaml.Marshal(a)
	second, secondErr := yaml.Marshal(b)
	return firstErr == nil && secondErr == nil && bytes.Equal(first, second)
}

// keep returns the scenarios of a row that have to run: all of them if a release has changed, or else those that have themselves.
func (f *changeFilter) keep(scenarios []*Scenario, releases []resolved) []*Scenario {
	if f == nil || slices.ContainsFunc(releases, f.touchesRelease) {
		return scenarios
	}
	return slices.DeleteFunc(slices.Clone(scenarios), func(s *Scenario) bool { return !slices.ContainsFunc(s.inputs(), f.touches) })
}

func (f *changeFilter) touchesRelease(r resolved) bool {
	return f.entries[r.release.Name] || slices.ContainsFunc(r.inputs(), f.touches)
}

// touches reports whether a file or folder has changed, or anything that it refers to.
func (f *changeFilter) touches(input string) bool {
	touched, known := f.touched[input]
	if !known {
		touched = slices.ContainsFunc(withReferences(input), f.holdsChange)
		f.touched[input] = touched
	}
	return touched
}

func (f *changeFilter) holdsChange(input string) bool {
	return slices.ContainsFunc(f.paths, func(path string) bool { return within(path, input) || within(input, path) })
}

// within reports whether path is dir or lies below it.
func within(path, dir string) bool {
	return path == dir || strings.HasPrefix(path, dir+string(filepath.Separator))
}

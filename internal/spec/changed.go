package spec

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Changes are the differences between a work tree and an earlier commit.
type Changes struct {
	// Paths are the files that were added, changed or removed. They are absolute, with no symbolic link in their folders.
	Paths []string
	// Ignored are the files and folders that git ignores, and Top is the work tree's folder. Git cannot tell whether
	// those have changed, or anything outside it.
	Ignored []string
	Top     string
	// Before returns what one of the files held at that commit, or nil if it was not there.
	Before func(path string) ([]byte, error)
}

// A changeFilter keeps the cells that --changed-since selects: all but those of which no input can have changed.
type changeFilter struct {
	Changes
	// flags are the inputs that the command line gives every add-on.
	flags inputs
	// entries holds the add-ons whose entry in the matrix has changed.
	entries map[string]bool
	// touched remembers the answer for each path.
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
	f := &changeFilter{Changes: changes, flags: inputs{s.Values, s.OwnImages}, touched: map[string]bool{}}
	if m.node == nil {
		return f, nil
	}
	path, links := follow(m.origin)
	f.flags.opaque = f.flags.opaque || f.ignores(path) || slices.ContainsFunc(links, f.holdsChange)
	if slices.Contains(f.Paths, path) {
		before, err := changes.Before(path)
		if err != nil {
			return nil, at.errorf("%w", err)
		}
		f.entries = m.changedEntries(before)
	}
	return f, nil
}

// changedEntries compares the matrix with an earlier text of it. A change outside addons concerns every add-on.
func (m matrix) changedEntries(before []byte) map[string]bool {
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

// changed returns the scenarios of a row that have to run: all of them if the add-on or a prerequisite has changed.
func (l *library) changed(r *row) []*Scenario {
	releases := slices.Concat(r.needed.releases, r.needed.older, []resolved{r.current})
	if l.changes == nil || l.touches(l.changes.flags) || slices.ContainsFunc(releases, l.touchesRelease) {
		return r.scenarios
	}
	olderChanged := slices.ContainsFunc(r.starts, func(s start) bool {
		if own, _ := s.longForm(r.current.sources); own.asksForPrevious() { // It is in git or published, and only its values can change.
			return slices.ContainsFunc(own.ValuesFiles, func(w word) bool { return l.touches(inputs{paths: []string{w.join(w.text)}}) })
		}
		older, _, err := l.resolveOlder(s.upgradeFrom, r.current, r.layers, r.kubernetes)
		return err != nil || l.touchesRelease(*older)
	})
	return slices.DeleteFunc(slices.Clone(r.scenarios), func(s *Scenario) bool {
		return !l.touches(s.inputs()) && (!olderChanged || !s.needsOlder())
	})
}

func (l *library) touchesRelease(r resolved) bool {
	return l.changes.entries[r.release.Name] || l.touches(r.inputs())
}

// touches reports whether the inputs may have changed, or anything that they refer to.
func (l *library) touches(in inputs) bool {
	f := l.changes
	return in.opaque && len(f.Paths) > 0 || slices.ContainsFunc(in.paths, func(path string) bool {
		if _, known := f.touched[path]; !known {
			f.touched[path] = slices.ContainsFunc(l.withReferences(path), f.mayDiffer)
		}
		return f.touched[path]
	})
}

// mayDiffer holds for a path that has changed, and for one of which git cannot tell.
// What git ignores is generated, and may come from any file.
func (f *changeFilter) mayDiffer(path string) bool {
	if !Within(path, f.Top) {
		info, err := os.Lstat(path)
		return err == nil && info.Mode().Type() != os.ModeSymlink // A link above the work tree only leads into it.
	}
	return f.holdsChange(path) || len(f.Paths) > 0 && f.ignores(path)
}

func (f *changeFilter) holdsChange(input string) bool {
	return slices.ContainsFunc(f.Paths, func(path string) bool { return Within(path, input) || Within(input, path) })
}

// ignores reports whether git ignores an input or a part of it, other than what helm dependency build leaves in a chart.
func (f *changeFilter) ignores(input string) bool {
	return slices.ContainsFunc(f.Ignored, func(path string) bool {
		name := filepath.Base(path)
		fromHelm := name == "Chart.lock" || name == "charts" || filepath.Ext(name) == ".tgz"
		return Within(input, path) && exists(input) || Within(path, input) && !fromHelm
	})
}

// Within reports whether path is dir or lies below it.
func Within(path, dir string) bool {
	return path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, "/")+"/")
}

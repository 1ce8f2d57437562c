package spec

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"

	"github.com/seatrial/seatrial/internal/lists"
)

// A position is where something was written: a node of a file, or a flag.
type position struct {
	// origin is the file's name as the user knows it, or the flag.
	origin string
	// dir is what paths are relative to. Empty means the working directory.
	dir  string
	node *yaml.Node
}

// setPosition lets the decoder tell the types that embed a position where they stand.
func (p *position) setPosition(at position) { *p = at }

func (p position) of(node *yaml.Node) position {
	p.node = node
	return p
}

// key returns the position of a mapping's value, or p itself where the key is absent.
func (p position) key(name string) position {
	if value := valueOf(p.node, name); value != nil {
		return p.of(value)
	}
	return p
}

// item returns the position of a list's item.
func (p position) item(i int) position {
	if p.node.Kind == yaml.SequenceNode {
		return p.of(p.node.Content[i])
	}
	return p
}

func (p position) errorf(format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	switch {
	case p.node != nil:
		return fmt.Errorf("%s:%d: %w", p.origin, p.node.Line, err)
	case p.origin != "":
		return fmt.Errorf("%s: %w", p.origin, err)
	}
	return err
}

// unknown reports a name that is not among the valid ones.
func (p position) unknown(what, name string, valid []string) error {
	const listed = 12
	valid = lists.Sorted(valid)
	best, near := Nearest(name, valid)
	switch {
	case len(valid) == 0:
		return p.errorf("unknown %s %q: there is none to choose from", what, name)
	case near:
		return p.errorf("unknown %s %q; did you mean %q?", what, name, best)
	case len(valid) > listed:
		return p.errorf("unknown %s %q; the nearest of %d is %q", what, name, len(valid), best)
	}
	return p.errorf("unknown %s %q; choose from %s", what, name, strings.Join(valid, ", "))
}

// Nearest returns the valid name that is most like name, and whether it is near enough to be what was meant.
func Nearest(name string, valid []string) (best string, near bool) {
	const longest = 100
	name = strings.ToLower(name[:min(len(name), longest)])
	least := 0
	for i, candidate := range valid {
		if d := levenshtein.ComputeDistance(name, strings.ToLower(candidate)); i == 0 || d < least {
			best = candidate
			least = d
		}
	}
	return best, best != "" && least <= max(2, len(name)/3)
}

// join resolves a path that was written at p.
func (p position) join(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(p.dir, path)
}

// locate makes path absolute, and checks that it exists.
func (p position) locate(path string) (string, error) {
	full, err := filepath.Abs(p.join(path))
	if err != nil {
		return "", p.errorf("%w", err)
	}
	switch _, err := os.Stat(full); {
	case err == nil:
		return full, nil
	case !errors.Is(err, fs.ErrNotExist):
		return "", p.errorf("%w", err)
	}
	if wrong, right := misspelt(full); right != "" {
		if i := strings.LastIndex(path, wrong); i >= 0 {
			return "", p.errorf("%s does not exist; did you mean %s?", path, path[:i]+right+path[i+len(wrong):])
		}
	}
	return "", p.errorf("%s does not exist (looked for %s)", path, full)
}

// misspelt returns the first element of path that does not exist, and a name like it that does.
func misspelt(path string) (wrong, right string) {
	dir := filepath.Dir(path)
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) && dir != path {
		return misspelt(dir)
	}
	names := lists.Map(entries, os.DirEntry.Name)
	if best, near := Nearest(filepath.Base(path), names); near && best != filepath.Base(path) {
		return filepath.Base(path), best
	}
	return "", ""
}

// problems gathers errors, so that a user can mend several at once.
type problems []error

// add keeps err unless it is nil or already there, and reports whether it is an error.
func (p *problems) add(err error) bool {
	const limit = 1000
	if group, ok := err.(interface{ Unwrap() []error }); ok { // A wrapped group stays whole, to keep its prefix.
		for _, member := range group.Unwrap() {
			p.add(member)
		}
	} else if err != nil && len(*p) < limit && !slices.ContainsFunc(*p, func(e error) bool { return e.Error() == err.Error() }) {
		*p = append(*p, err)
	}
	return err != nil
}

// err returns nil where nothing went wrong.
func (p problems) err() error {
	if len(p) == 0 {
		return nil
	}
	return p
}

func (p problems) Unwrap() []error { return p }

func (p problems) Error() string {
	const shown = 20
	lines := lists.Map(p[:min(len(p), shown)], error.Error)
	if len(p) > shown {
		lines = append(lines, fmt.Sprintf("and %d more", len(p)-shown))
	}
	return strings.Join(lines, "\n")
}

// Package reads works out which values a chart's templates can read, and under which conditions.
//
// It follows each template as Helm would run it, but through every branch, and with paths in the place of data.
// Where it loses track of a value, it counts all below that value as read. So it can miss a dead value, but not invent one.
package reads

import (
	"maps"
	"path"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/seatrial/seatrial/internal/lists"
)

// A Path leads to a value, key by key.
type Path []string

// anyKey stands in a path for a key that is not known.
const anyKey = "*"

var escape = strings.NewReplacer(`\`, `\\`, ".", `\.`, ",", `\,`, "=", `\=`, "[", `\[`)

// String spells the path as --set takes it.
func (p Path) String() string {
	keys := lists.Map(p, escape.Replace)
	return strings.Join(keys, ".")
}

// Key is the last key, and Parent all before it. The path must not be empty.
func (p Path) Key() string { return p[len(p)-1] }

// Parent is the path of the mapping that holds the value.
func (p Path) Parent() Path { return p[:len(p)-1] }

// Child returns the path of a value below this one.
func (p Path) Child(keys ...string) Path { return slices.Concat(p, keys) }

// Contains reports whether other is this value, or lies below it.
func (p Path) Contains(other Path) bool { return len(p) <= len(other) && p.Overlaps(other) }

// Overlaps reports whether one of the two contains the other.
func (p Path) Overlaps(other Path) bool {
	for i := range min(len(p), len(other)) {
		if p[i] != other[i] && p[i] != anyKey && other[i] != anyKey {
			return false
		}
	}
	return true
}

// A Condition says that a value is true, false or a certain word.
type Condition struct {
	Path Path
	// Word is empty in a test for truth, whose outcome is True.
	Word string
	True bool
}

// A Use is all that the templates do with one value.
type Use struct {
	Path Path
	// Whole is set where all below the value may be read too.
	Whole bool
	// Guards has, for some of the places that read the value, the conditions under which that place is reached.
	Guards [][]Condition
	// Words are the constants that the value is compared with.
	Words []string
	// Fallback is the true or the number that `default` puts in its place, if there is one.
	Fallback any
}

// Exact reports whether every key of the path is known.
func (u Use) Exact() bool { return !slices.Contains(u.Path, anyKey) }

// Uses are the reads of a whole chart.
type Uses struct {
	// All is in the order of the paths.
	All []Use
	// Tpl is set where the chart runs other strings than its own constants as templates, so that a user's own strings could read any value.
	Tpl bool
	// Untraced is set where some text may read values in a way that cannot be followed, so that all count as read.
	Untraced bool
	// APIs are those that the templates look for in .Capabilities.
	APIs []string
}

// CanRead reports whether a template may read the value or something below it.
func (u Uses) CanRead(p Path) bool {
	return slices.ContainsFunc(u.All, func(use Use) bool { return p.Contains(use.Path) || use.Whole && use.Path.Contains(p) })
}

// OnlyTests reports whether templates ask if a value is set, and none can read what it holds.
func (u Uses) OnlyTests(p Path) bool {
	readsInside := func(use Use) bool { return use.Path.Overlaps(p) && (use.Whole || len(use.Path) > len(p)) }
	return u.CanRead(p) && !slices.ContainsFunc(u.All, readsInside)
}

// Named returns the use of a value that a template asks for by its key, and not only as a part of its parent.
func (u Uses) Named(p Path) (named Use, found bool) {
	for _, use := range u.All {
		if len(use.Path) == len(p) && use.Path.Overlaps(p) && use.Path.Key() != anyKey {
			named.Guards = append(named.Guards, use.Guards...)
			named.Words = append(named.Words, use.Words...)
			found = true
		}
	}
	return named, found
}

func isBuiltIn(key string) bool {
	return slices.Contains([]string{"Values", "Release", "Chart", "Capabilities", "Template", "Files"}, key)
}

// Fields lists the keys that templates ask for in a value, or in its entries.
// Helm's own objects are none of them: a template that looks for one there has the wrong dot.
func (u Uses) Fields(p Path) (keys []string) {
	for _, use := range u.All {
		if len(use.Path) > len(p) && slices.Equal(use.Path[:len(p)], p) && !slices.ContainsFunc(use.Path, isBuiltIn) {
			keys = append(keys, use.Path[len(p):]...)
		}
	}
	return slices.DeleteFunc(keys, func(key string) bool { return key == anyKey })
}

// Analyse follows a chart's templates, which are named as in "templates/a.yaml" and "charts/b/templates/_c.tpl".
// texts are the strings that tpl could be given: the chart's other files, and its default values.
func Analyse(templates map[string]string, texts []string) (Uses, error) {
	a := &analysis{trees: map[string][]*parse.Tree{}, summaries: map[string]summary{}, active: map[string]int{}}
	names := slices.Sorted(maps.Keys(templates))
	for _, name := range names {
		if err := a.parse(name, templates[name]); err != nil {
			return Uses{}, err
		}
	}
	all := summary{}
	top := frame{analysis: a, uses: all}
	for _, text := range texts {
		a.addText(text)
	}
	for _, name := range names {
		// A subchart's own files see only the values below its name.
		if strings.HasPrefix(name, basePath+"/") && !strings.HasPrefix(path.Base(name), "_") {
			top.include(name, root)
		}
	}
	if a.lost {
		top.consume(root)
	}
	slices.Sort(a.apis)
	uses := Uses{Tpl: a.tpl, Untraced: a.lost, APIs: slices.Compact(a.apis)}
	for _, key := range slices.Sorted(maps.Keys(all)) {
		uses.All = append(uses.All, *all[key])
	}
	return uses, nil
}

package reads

import (
	"maps"
	"slices"
)

// A value is all that an expression may stand for.
type value struct {
	// paths start at the top of Helm's context, where "Values" is one key.
	paths []Path
	// fields are those of a dict, and items those of a list, that a template has made.
	fields map[string]value
	items  []value
	words  []string
	// opaque is set where it may also be something that was computed.
	opaque bool
	// when makes it true, and unless makes it false.
	when, unless []Condition
}

// basePath is what the analysis gives as .Template.BasePath.
const basePath = "templates"

var (
	root     = value{paths: []Path{{}}}
	computed = value{opaque: true}
)

// inValues returns a path from the top of the context as a path in the values.
func inValues(p Path) (Path, bool) {
	if len(p) == 0 {
		return p, true
	}
	return p[1:], p[0] == "Values" || p[0] == anyKey
}

// constants returns the strings that the value may be, if it can be nothing else.
func (v value) constants() ([]string, bool) {
	return v.words, len(v.words) > 0 && !v.opaque && len(v.paths) == 0
}

// field looks up a key, which may be anyKey.
func (v value) field(key string) value {
	found := value{opaque: v.opaque}
	for _, p := range v.paths {
		if key == "BasePath" && slices.Equal(p, Path{"Template"}) {
			found.words = []string{basePath}
		} else {
			found.paths = append(found.paths, p.Child(key))
		}
	}
	if key != anyKey {
		return union(found, v.fields[key])
	}
	for _, name := range slices.Sorted(maps.Keys(v.fields)) {
		found = union(found, v.fields[name])
	}
	return union(found, union(v.items...))
}

// union is a value that may be any of these.
func union(values ...value) (all value) {
	for _, v := range values {
		for _, p := range v.paths {
			if !slices.ContainsFunc(all.paths, func(other Path) bool { return slices.Equal(p, other) }) {
				all.paths = append(all.paths, p)
			}
		}
		all.words = slices.Compact(slices.Sorted(slices.Values(slices.Concat(all.words, v.words))))
		all.opaque = all.opaque || v.opaque
		for key, field := range v.fields {
			if all.fields == nil {
				all.fields = map[string]value{}
			}
			all.fields[key] = union(all.fields[key], field)
		}
		if len(all.items) == 0 {
			all.items = v.items
		} else if len(v.items) > 0 {
			all.items = []value{union(slices.Concat(all.items, v.items)...)} // the positions are lost
		}
	}
	return all
}

// tested gives the value the conditions under which it is true and false, if it is one of the chart's values.
func (v value) tested() value {
	if len(v.when)+len(v.unless) > 0 {
		return v
	}
	if p, ok := v.only(); ok {
		v.when = []Condition{{Path: p, True: true}}
		v.unless = []Condition{{Path: p}}
	}
	return v
}

// only returns the one value of the chart that this stands for.
func (v value) only() (Path, bool) {
	if len(v.paths) != 1 {
		return nil, false
	}
	p, ok := inValues(v.paths[0])
	return p, ok && len(p) > 0 && !slices.Contains(p, anyKey)
}

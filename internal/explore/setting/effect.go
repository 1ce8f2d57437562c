package setting

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Objects is a render: the fields of each object, by "Kind name" and by the field's path.
type Objects map[string]map[string]string

// Flatten lists the leaves of an object. A list's items go by their names where they have one, so that one more shifts no others.
func Flatten(object map[string]any) map[string]string {
	fields := map[string]string{}
	var add func(path string, value any)
	add = func(path string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for key, below := range value {
				add(path+"."+key, below)
			}
		case []any:
			for i, item := range value {
				mapping, _ := item.(map[string]any)
				if name, ok := mapping["name"].(string); ok && fields[path+"["+name+"].name"] == "" {
					add(path+"["+name+"]", item)
				} else {
					add(fmt.Sprintf("%s[%d]", path, i), item)
				}
			}
		default:
			fields[path] = fmt.Sprintf("%#v", value)
		}
	}
	add("", object)
	return fields
}

// A Place is a field of an object.
type Place struct{ Object, Field string }

// An Effect is how one render differs from another.
type Effect struct {
	Added, Removed []string
	// Changed has the new text of each field that differs, in the objects that the second render has.
	Changed map[Place]string
}

// Compare returns the way from one render to another. It leaves out the places that noise has changed.
func Compare(from, to Objects, noise Effect) Effect {
	e := Effect{Changed: map[Place]string{}}
	for _, object := range slices.Sorted(maps.Keys(from)) {
		if to[object] == nil && len(noise.Removed) == 0 {
			e.Removed = append(e.Removed, object)
		}
	}
	for _, object := range slices.Sorted(maps.Keys(to)) {
		if from[object] == nil {
			e.Added = append(e.Added, object)
		}
		if maps.Equal(from[object], to[object]) {
			continue
		}
		for _, fields := range []map[string]string{from[object], to[object]} {
			for field := range fields {
				place := Place{object, field}
				if _, noisy := noise.Changed[place]; !noisy && from[object][field] != to[object][field] {
					e.Changed[place] = to[object][field]
				}
			}
		}
	}
	return e
}

// None reports whether the renders are alike.
func (e Effect) None() bool { return len(e.Changed)+len(e.Removed) == 0 }

// Places lists the fields that change, in order.
func (e Effect) Places() []Place {
	return slices.SortedFunc(maps.Keys(e.Changed), func(a, b Place) int {
		return cmp.Or(strings.Compare(a.Object, b.Object), strings.Compare(a.Field, b.Field))
	})
}

// Digest is equal for equal effects.
func (e Effect) Digest() [sha256.Size]byte { return sha256.Sum256(fmt.Append(nil, e)) }

// Touches reports whether a field of one of these objects changes.
func (e Effect) Touches(objects ...string) bool {
	for place := range e.Changed {
		if slices.Contains(objects, place.Object) {
			return true
		}
	}
	return false
}

// Opens reports whether a container gains a port of this name.
func (e Effect) Opens(port string) bool {
	return slices.ContainsFunc(e.Places(), func(p Place) bool {
		return strings.HasSuffix(p.Field, ".ports["+port+"].containerPort") && e.Changed[p] != ""
	})
}

// wiring matches the fields by which an object finds another.
var wiring = regexp.MustCompile(`^\.spec\.selector|\.targetPort$|\.serviceAccountName$|\.service\.name(space)?$`)

// Rewires reports whether there is a new object, or a change in how one object finds another.
func (e Effect) Rewires() bool {
	return len(e.Added) > 0 || slices.ContainsFunc(e.Places(), func(p Place) bool { return wiring.MatchString(p.Field) })
}

// ChangesWhatRuns reports whether more changes than the annotations of objects and, outside a pod's template, their labels.
func (e Effect) ChangesWhatRuns() bool {
	for place := range e.Changed {
		if !strings.HasPrefix(place.Field, ".metadata.annotations") && !strings.HasPrefix(place.Field, ".metadata.labels") {
			return true
		}
	}
	return len(e.Removed) > 0
}

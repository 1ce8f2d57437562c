package spec

import (
	"maps"
	"slices"
	"strings"
)

// A library finds what a matrix refers to, and reads each file once.
type library struct {
	matrix    matrix
	scenarios catalog
	// definitions, values and smokes hold the files that have been read.
	definitions map[string]*addon
	values      map[string]map[string]any
	smokes      map[*smoke]*Smoke
	shared      sharedValues
	// references holds all that each local input leads to.
	references map[string][]string

	history History
	changes *changeFilter
	// everyClaim runs an add-on on all the versions that it claims, and not only the newest, where none is named.
	everyClaim bool
}

// A stack is an add-on with the definitions that it builds on.
type stack struct {
	base     layers
	variants map[name]layers
}

// stack follows an add-on's use. Users holds the add-ons that led to it.
func (l *library) stack(a *addon, inMatrix bool, users ...*addon) (stack, error) {
	s := stack{variants: map[name]layers{}}
	if a.Use.text != "" {
		if slices.Contains(users, a) {
			return s, a.Use.errorf("%s uses itself", a.Use.text)
		}
		definition, variant, err := l.definition(a.Use)
		if err != nil {
			return s, err
		}
		if s, err = l.stack(definition, false, append(users, a)...); err != nil {
			return s, err
		}
		if s.base, err = s.pick(a.Use.position, variant); err != nil {
			return s, err
		}
	}
	s.base = append(s.base, layer{&a.variant, inMatrix})
	inherited := maps.Clone(s.variants)
	for _, key := range namesOf(a.Variants) {
		v := a.Variants[name(key)]
		// An empty variant only switches on one of the definition's, so an unknown name is a typo.
		if len(inherited) > 0 && inherited[name(key)] == nil && len(v.node.Content)+len(v.ValuesFiles) == 0 {
			return s, v.unknown("variant", key, namesOf(inherited))
		}
		s.variants[name(key)] = append(s.variants[name(key)], layer{v, inMatrix})
	}
	return s, nil
}

// pick returns the layers of one variant, or those of the base.
func (s stack) pick(at position, variant string) (layers, error) {
	if variant != "" && variant != baseVariant && s.variants[name(variant)] == nil {
		return nil, at.unknown("variant", variant, append(namesOf(s.variants), baseVariant))
	}
	return slices.Concat(s.base, s.variants[name(variant)]), nil
}

// definition returns what a use names: a built-in add-on, perhaps with a variant, or a file.
func (l *library) definition(use word) (definition *addon, variant string, err error) {
	if !isPath(use.text) {
		base, variant, _ := strings.Cut(use.text, "/")
		if definition = builtinAddons()[name(base)]; definition == nil {
			return nil, "", use.unknown("built-in add-on", base, BuiltinAddons())
		}
		return definition, variant, nil
	}
	path, err := use.locate(use.text)
	if err != nil || l.definitions[path] != nil {
		return l.definitions[path], "", err
	}
	f, err := use.open(path)
	if err != nil {
		return nil, "", err
	}
	definition = &addon{}
	if err := f.decode(definition); err != nil {
		return nil, "", err
	}
	if definition.Version == "1" {
		return nil, "", definition.key("version").errorf("in an add-on file, version is the add-on's release, not the file format's")
	}
	if err := l.checkReferences(definition); err != nil {
		return nil, "", err
	}
	l.definitions[path] = definition
	return definition, "", nil
}

// valuesOf merges the layers' values files and inline values.
func (l *library) valuesOf(active layers, version string) (map[string]any, error) {
	var merged map[string]any
	var errs problems
	for _, layer := range active {
		for _, w := range layer.ValuesFiles {
			path, err := w.locate(fill(version)(w.text))
			if err == nil && l.values[path] == nil {
				l.values[path], err = readValues(word{w.position, path})
			}
			errs.add(err)
			merged = MergeValues(merged, l.values[path])
		}
		merged = MergeValues(merged, copyValues(layer.Values, fill(version)))
	}
	return merged, errs.err()
}

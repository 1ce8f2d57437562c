package spec

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A type steers its own decoding by having one of these methods.
type (
	// A shortener has a short form: it returns what to decode the node into, or nil for the long form.
	shortener interface{ shortForm(node *yaml.Node) any }
	// A checker validates and completes itself once its parts have been decoded without error.
	checker interface{ check(at position) error }
	// A positioned value remembers where it was written.
	positioned interface{ setPosition(at position) }
)

// decodeInto fills target by its yaml tags, and holds it to the "required" and "enum" of its jsonschema tags.
// Unlike the YAML library's decoder it keeps positions, goes on after an error, and knows the valid keys.
func decodeInto(at position, target any) error {
	return decodeValue(at, reflect.ValueOf(target).Elem())
}

func decodeValue(at position, value reflect.Value) error {
	if value.Kind() == reflect.Pointer {
		if isNull(at.node) && value.Type().Elem().Kind() != reflect.Struct {
			return nil
		}
		value.Set(reflect.New(value.Type().Elem()))
		value = value.Elem()
	} else if isNull(at.node) {
		return nil
	}
	target := value.Addr().Interface()
	if p, ok := target.(positioned); ok {
		p.setPosition(at)
	}
	if err := decodeForm(at, value, target); err != nil {
		return err
	}
	if c, ok := target.(checker); ok {
		return c.check(at)
	}
	return nil
}

func decodeForm(at position, value reflect.Value, target any) error {
	if s, ok := target.(shortener); ok && !isNull(at.node) {
		if short := s.shortForm(at.node); short != nil {
			return decodeInto(at, short)
		}
	}
	if done, err := decodeLeaf(at, target); done {
		return err
	}
	switch value.Kind() {
	case reflect.Struct:
		return decodeStruct(at, value)
	case reflect.Map:
		return decodeMap(at, value)
	case reflect.Slice:
		return decodeList(at, value)
	}
	return decodeScalar(at, value)
}

// eachEntry visits a mapping's entries, and refuses a key that comes twice.
func eachEntry(at position, visit func(key, value position) error) error {
	if at.node.Kind != yaml.MappingNode && !isNull(at.node) {
		return at.errorf("expected a mapping of keys to values, but found %s", describe(at.node))
	}
	var errs problems
	lines := map[string]int{}
	for pair := range slices.Chunk(at.node.Content, 2) {
		key := at.of(pair[0])
		if key.node.Kind != yaml.ScalarNode || isNull(key.node) {
			errs.add(key.errorf("expected a key, but found %s", describe(key.node)))
			continue
		}
		if line, twice := lines[key.node.Value]; twice {
			errs.add(key.errorf("the key %q is already on line %d", key.node.Value, line))
			continue
		}
		lines[key.node.Value] = key.node.Line
		errs.add(visit(key, at.of(pair[1])))
	}
	return errs.err()
}

func decodeMap(at position, value reflect.Value) error {
	value.Set(reflect.MakeMap(value.Type()))
	return eachEntry(at, func(key, entry position) error {
		k, v := reflect.New(value.Type().Key()).Elem(), reflect.New(value.Type().Elem()).Elem()
		var errs problems
		errs.add(decodeValue(key, k))
		errs.add(decodeValue(entry, v))
		value.SetMapIndex(k, v)
		return errs.err()
	})
}

// decodeList takes a single item for a list of one.
func decodeList(at position, value reflect.Value) error {
	items := []*yaml.Node{at.node}
	if at.node.Kind == yaml.SequenceNode {
		items = at.node.Content
	}
	value.Set(reflect.MakeSlice(value.Type(), len(items), len(items)))
	var errs problems
	for i, item := range items {
		if isNull(item) {
			errs.add(at.of(item).errorf("this list item is empty"))
		} else {
			errs.add(decodeValue(at.of(item), value.Index(i)))
		}
	}
	return errs.err()
}

// decodeStruct fills the fields that have a yaml tag, those of embedded structs included.
func decodeStruct(at position, value reflect.Value) error {
	fields := map[string]reflect.StructField{}
	for _, field := range reflect.VisibleFields(value.Type()) {
		if name, _, _ := strings.Cut(field.Tag.Get("yaml"), ","); name != "" && name != "-" {
			fields[name] = field
		}
	}
	names := slices.Sorted(maps.Keys(fields))
	err := eachEntry(at, func(key, entry position) error {
		field, ok := fields[key.node.Value]
		switch {
		case strings.HasPrefix(key.node.Value, "x-"): // A place for anchors.
			return nil
		case !ok:
			return key.unknown("key", key.node.Value, names)
		}
		if err := decodeValue(entry, value.FieldByIndex(field.Index)); err != nil {
			return err
		}
		if valid := enumOf(field); valid != nil && !isNull(entry.node) {
			return oneOf(entry, key.node.Value, entry.node.Value, valid)
		}
		return nil
	})
	if err != nil {
		return err
	}
	var errs problems
	for _, name := range names {
		if field := fields[name]; strings.HasPrefix(field.Tag.Get("jsonschema"), "required") && value.FieldByIndex(field.Index).IsZero() {
			errs.add(at.errorf("%q is required here", name))
		}
	}
	return errs.err()
}

func enumOf(field reflect.StructField) (valid []string) {
	for option := range strings.SplitSeq(field.Tag.Get("jsonschema"), ",") {
		if value, ok := strings.CutPrefix(option, "enum="); ok {
			valid = append(valid, value)
		}
	}
	return valid
}

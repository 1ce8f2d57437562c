package spec

import (
	"maps"
	"reflect"
	"slices"
	"strings"
)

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

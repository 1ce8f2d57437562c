package spec

import (
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/versions"
)

// decodeLeaf decodes the types that have a notation of their own, and reports whether target is one.
func decodeLeaf(at position, target any) (done bool, err error) {
	switch target := target.(type) {
	case *map[string]any:
		*target, err = decodeValues(at)
	case *Object:
		*target, err = decodeObject(at)
	case *versions.Set:
		*target, err = decodeVersions(at)
	case *time.Duration:
		if *target, err = time.ParseDuration(at.node.Value); err != nil || *target <= 0 {
			err = at.errorf("expected a duration with a unit, such as 90s or 5m, but found %s", describe(at.node))
		}
	default:
		return false, nil
	}
	return true, err
}

// decodeScalar takes text as it was written, so that an unquoted 1.30 keeps its zero.
func decodeScalar(at position, value reflect.Value) error {
	switch value.Kind() {
	case reflect.Bool:
		if at.node.Decode(value.Addr().Interface()) != nil {
			return at.errorf("expected true or false, but found %s", describe(at.node))
		}
	case reflect.Int:
		number, err := strconv.Atoi(at.node.Value)
		if err != nil || number < 0 {
			return at.errorf("expected a whole number from 0, but found %s", describe(at.node))
		}
		value.SetInt(int64(number))
	default:
		if at.node.Kind != yaml.ScalarNode {
			return at.errorf("expected text, but found %s (put quotes round text that starts with { or [, or holds \": \")", describe(at.node))
		}
		value.SetString(at.node.Value)
	}
	return nil
}

// decodeVersions reads versions as a claim, so an open range includes the next, unreleased minor.
// Callers that want versions to run drop that with Released.
func decodeVersions(at position) (versions.Set, error) {
	var items []word
	if err := decodeInto(at, &items); err != nil {
		return nil, err
	}
	if len(items) == 0 {
		return nil, at.errorf("the list of Kubernetes versions is empty")
	}
	var set versions.Set
	var errs problems
	for _, item := range items {
		parsed, err := versions.ParseClaim(item.text)
		if err != nil {
			errs.add(item.errorf("%w", err))
		}
		set = set.Union(parsed)
	}
	return set, errs.err()
}

// A word is text that is checked after decoding, such as a name or a path. It keeps its position for the error.
type word struct {
	position
	text string
}

func (w *word) shortForm(*yaml.Node) any { return &w.text }

// flagWords gives the values of a flag as words.
func flagWords(flag string, values []string) []word {
	return lists.Map(values, func(value string) word { return word{position{origin: flag}, strings.TrimSpace(value)} })
}

// A name names an add-on, a variant, a scenario, a cluster or a profile. It is safe in a path and on a command line.
type name string

var namePattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$`)

func (n name) check(at position) error {
	if !namePattern.MatchString(string(n)) {
		return at.errorf("%q cannot be a name: use letters, digits and . _ -, and start with a letter or digit", n)
	}
	return nil
}

// namesOf returns a map's keys in order.
func namesOf[V any](m map[name]V) (names []string) {
	for key := range m {
		names = append(names, string(key))
	}
	slices.Sort(names)
	return names
}

func oneOf[T ~string](at position, what string, value T, valid []T) error {
	if slices.Contains(valid, value) {
		return nil
	}
	names := lists.Map(valid, func(v T) string { return string(v) })
	return at.unknown(what, string(value), names)
}

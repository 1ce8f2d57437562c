package redact

import (
	"encoding/hex"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/crypto/argon2"
)

const longestPlain = 13

var plain = regexp.MustCompile(`^(` +
	`-?\d{1,5}(\.\d{1,3})?([mshdkMG%]|ms|[KMGT]i)?|` + // a small number or a quantity
	`v?\d{1,3}(\.\d{1,3}){1,2}|` + // a version
	`[A-Z]?[a-z]+([A-Z-][a-z]+)*(IP)?|[A-Z]{1,5}` + // a word, such as debug, IfNotPresent or TCP
	`)?$`)

func isPlain(text string) bool { return len(text) <= longestPlain && plain.MatchString(text) }

func isSwitch(text string) bool { return text == "true" || text == "false" }

// harmless reports whether a chart value may be copied.
func (r *Redactor) harmless(text string, at place) bool {
	_, secret := r.given.Load(text)
	innocentKey := !at.secret() || isSwitch(text)
	return text == "" || innocentKey && !secret && isPlain(text) && r.Text(text) == text
}

// Values copies a chart's values, with all masked that is not plainly harmless. Mappings and lists keep their shape.
func (r *Redactor) Values(values map[string]any) map[string]any {
	return rewriter{key: r.key, leaf: func(value any, at place) any {
		if r.harmless(asText(value), at) {
			return value
		}
		return mask
	}}.copy(values, place{}).(map[string]any)
}

// tokenLike matches a word with more digits than a name such as s3AccessKey has.
var tokenLike = regexp.MustCompile(`^(\w*\d){2}\w*$`)

// key redacts a key of a mapping, which can be a secret too, as in a table of tokens.
func (r *Redactor) key(key string, at place) string {
	switch {
	case fieldName.MatchString(key):
		return key
	case at.secret() && len(key) >= shortestSecret && tokenLike.MatchString(key):
		return mask
	}
	return r.Text(URLs(key))
}

var (
	// assignment matches one KEY=VALUE of a --set argument, up to a comma that is neither escaped nor in a list.
	assignment = regexp.MustCompile(`(?s)(?:\\.?|=\{[^}]*\}|[^,\\])+`)
	keyPart    = regexp.MustCompile(`(?:\\.|[^.\\])+`)
)

// Set copies a --set argument, with its values masked as by Values.
func (r *Redactor) Set(argument string) string {
	return assignment.ReplaceAllStringFunc(argument, func(pair string) string {
		path, value, ok := strings.Cut(pair, "=")
		if !ok {
			return mask // the rest of a value that has a comma
		}
		var at place
		path = keyPart.ReplaceAllStringFunc(path, func(key string) string {
			shown := r.key(key, at)
			at = at.below(key)
			return shown
		})
		items := []string{value}
		if strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}") {
			items = strings.Split(value[1:len(value)-1], ",")
		}
		for _, item := range items {
			if !r.harmless(item, at) {
				return path + "=" + mask
			}
		}
		return path + "=" + value
	})
}

// digests remembers each digest, because the cells of an add-on share their values.
var digests sync.Map

// Digest tells whether two runs had the same input, secrets included. subject says whose input it is.
// Whatever lets a merge tell two secrets apart can also test a guess at one, so this is a hash for passwords.
func Digest(subject string, input []byte) string {
	const passes, kibibytes, size = 3, 32 << 10, 16
	compute, _ := digests.LoadOrStore([2]string{subject, string(input)}, sync.OnceValue(func() string {
		return hex.EncodeToString(argon2.IDKey(input, []byte("seatrial digest "+subject), passes, kibibytes, 1, size))
	}))
	return compute.(func() string)()
}

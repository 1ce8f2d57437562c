// Package redact keeps secrets out of what Seatrial prints and writes.
//
// It has two rules. Values that Seatrial only copies are masked unless they are plainly harmless.
// Text that must be shown, such as a log, loses those values and all else that is known to be secret.
package redact

import (
	"bytes"
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

const mask = "[redacted]"

// A Redactor removes secrets from text. The zero value knows only their common forms.
type Redactor struct {
	mu sync.RWMutex
	// spellings holds each way to write each secret.
	spellings index
	// names holds the parts of the objects' names.
	names map[string]bool

	// given holds the chart values that are known to be secret, however short they are.
	given sync.Map
}

// Learn adds a secret. If it is a document, its lines and the credentials in it are secrets too.
func (r *Redactor) Learn(secret string) {
	r.add(secret)
	for line := range strings.Lines(secret) {
		if line = strings.TrimSpace(line); !boilerplate.MatchString(line) {
			r.addSpellings(line, inJSON(line))
			r.add(randomWords(line)...)
		}
	}
	r.add(credentialsIn(secret)...)
}

// boilerplate matches the lines that a secret document shares with every other.
var boilerplate = regexp.MustCompile(`^(apiVersion:|kind:|-----|[\w -]+:$)`)

// A span is a part of a text.
type span struct{ start, end int }

// Text returns s without its secrets.
func (r *Redactor) Text(s string) string {
	r.mu.RLock()
	spans := r.find(s, 0)
	r.mu.RUnlock()
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var clean strings.Builder
	done := 0
	for i, found := range spans {
		if i == 0 || found.start > done {
			clean.WriteString(s[done:found.start] + mask)
		}
		done = max(done, found.end)
	}
	return clean.String() + s[done:]
}

// find returns the secret parts of a text that lay below depth layers of base64. The caller holds the lock.
func (r *Redactor) find(text string, depth int) []span {
	known := slices.DeleteFunc(r.spellings.find(text), func(found span) bool { return r.isName(text, found) })
	return slices.Concat(known, findCredentials(text), r.findEncoded(text, depth))
}

var (
	jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*":?`)
	// fieldName matches a key that belongs to a format, and so stays even if a secret is spelled the same.
	fieldName = regexp.MustCompile(`^[a-z][A-Za-z]*$`)
)

// JSON redacts the strings of a JSON text, so that it can still be decoded into the same type.
func (r *Redactor) JSON(text []byte) []byte {
	return jsonString.ReplaceAllFunc(text, func(match []byte) []byte {
		literal, isKey := bytes.CutSuffix(match, []byte(":"))
		var value string
		if json.Unmarshal(literal, &value) != nil || isKey && fieldName.MatchString(value) {
			return match
		}
		clean := r.Text(value)
		// A Secret may hold a date, and a time that has lost it could not be decoded.
		if clean == value || new(time.Time).UnmarshalText([]byte(value)) == nil {
			return match
		}
		return append([]byte(`"`+inJSON(clean)+`"`), match[len(literal):]...)
	})
}

// Keep adds the name of an object or a namespace. A Secret often holds one too, as a host or a user.
// It then stays readable in that name and in host names made of such names, unless it follows a word like "password".
func (r *Redactor) Keep(name string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.names == nil {
		r.names = map[string]bool{"svc": true, "cluster": true, "local": true}
	}
	for label := range strings.FieldsFuncSeq(name, isNameSeparator) {
		r.names[label] = true
	}
}

func isNameSeparator(r rune) bool { return r == '.' || r == ':' || r == '/' }

var (
	beforeCredential = regexp.MustCompile(`(?i)(?:pass(?:word|wd)?|pwd|token)(?: is )?[\\"':= ]*$`)
	trailingPort     = regexp.MustCompile(`:\d{1,5}$`)
)

// isName reports whether a part of text lies in a name that is kept, which may have a port.
func (r *Redactor) isName(text string, part span) bool {
	const longestName, alphabet = 253, "abcdefghijklmnopqrstuvwxyz-" + digits
	from, to := max(0, part.start-longestName), min(len(text), part.end+longestName)
	before := strings.TrimRight(text[from:part.start], alphabet)
	after := strings.TrimLeft(text[part.end:to], alphabet)
	name := trailingPort.ReplaceAllString(text[from+len(before):to-len(after)], "")
	labels := strings.FieldsFunc(name, isNameSeparator)
	for _, label := range labels {
		if !r.names[label] {
			return false
		}
	}
	return len(labels) > 0 && !beforeCredential.MatchString(before)
}

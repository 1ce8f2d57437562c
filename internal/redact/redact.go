// Package redact removes secrets from text, and writes the evidence of a cell without them.
package redact

import (
	"bytes"
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	mask = "[redacted]"
	// Shorter values, such as "true" or "admin", are everyday words: hiding them would garble the evidence.
	shortestSecret = 6

	bearerToken     = `[\w.~+/=-]{16,}`
	secretParameter = `(?i:[\w-]*(?:token|password|secret|signature|api_?key)|sig)=([^\s&"']+)`
)

// Credentials are known by their form, whether or not a Secret was seen to hold them. The last group is hidden.
// They are apart because a pattern that starts with a literal is many times faster.
var credentials = []*regexp.Regexp{
	regexp.MustCompile(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)`),
	regexp.MustCompile(`eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`),
	regexp.MustCompile(`Bearer ` + bearerToken),
	regexp.MustCompile(`bearer ` + bearerToken),
	regexp.MustCompile(`BEARER ` + bearerToken),
	regexp.MustCompile(`uthorization\W{1,5}Basic ([\w+/=]+)`),
	regexp.MustCompile(`://([^/\s:@"]*:[^/\s"]+)@`),
	regexp.MustCompile(`https?://([\w.%~+-]+)@`),
	regexp.MustCompile(`\?` + secretParameter),
	regexp.MustCompile(`&` + secretParameter),
}

// A Redactor removes secrets from text. The zero value knows only their common forms.
type Redactor struct {
	mu      sync.RWMutex
	needles needles
	names   map[string]bool
}

// Learn adds a secret, in the forms in which a log line or an error would echo it.
// If it is a document, its lines and the fields that hold credentials are secrets too.
func (r *Redactor) Learn(secret string) {
	forms := formsOf(secret)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.needles == nil {
		r.needles = needles{}
	}
	for _, form := range forms {
		r.needles.add(form)
	}
}

// A span is a part of a text.
type span struct{ start, end int }

// Text returns s without its secrets.
func (r *Redactor) Text(s string) string {
	r.mu.RLock()
	spans := r.needles.find(s, func(found span) bool { return r.isName(s, found) })
	r.mu.RUnlock()
	for _, form := range credentials {
		for _, match := range form.FindAllStringSubmatchIndex(s, -1) {
			spans = append(spans, span{match[len(match)-2], match[len(match)-1]})
		}
	}
	if len(spans) == 0 {
		return s
	}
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

var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*":?`)

// JSON redacts the strings of a JSON text, and leaves its keys and numbers alone.
func (r *Redactor) JSON(text []byte) []byte {
	return jsonString.ReplaceAllFunc(text, func(literal []byte) []byte {
		var value string
		if bytes.HasSuffix(literal, []byte(":")) || json.Unmarshal(literal, &value) != nil {
			return literal
		}
		clean := r.Text(value)
		if clean == value {
			return literal
		}
		quoted, _ := json.Marshal(clean) // a string always encodes
		return quoted
	})
}

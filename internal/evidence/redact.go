package evidence

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const (
	mask = "[redacted]"
	// Shorter values, such as "true" or "admin", are everyday words: hiding them would garble the evidence.
	shortestSecret = 6
)

// Credentials are known by their form, whether or not a Secret was seen to hold them.
var credentials = regexp.MustCompile(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)` +
	`|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*|(?i:bearer) [\w.~+/=-]{16,}`)

var userinfo = regexp.MustCompile(`://[^/\s:@]+:[^/\s@]+@`)

// A Redactor removes secrets from text. The zero value knows only their common forms.
type Redactor struct {
	mu       sync.Mutex
	secrets  map[string]bool
	replacer *strings.Replacer
}

// Learn adds a secret, in the forms in which a log line or an error would echo it.
func (r *Redactor) Learn(secret string) {
	trimmed := strings.TrimSpace(secret)
	if len(trimmed) < shortestSecret {
		return
	}
	quoted := strconv.Quote(trimmed)
	forms := []string{trimmed, base64.StdEncoding.EncodeToString([]byte(secret)), url.QueryEscape(trimmed), quoted[1 : len(quoted)-1]}
	// kubectl's errors hold JSON, and in its last-applied annotation JSON within JSON.
	for form, depth := trimmed, 0; depth < 2; depth++ {
		escaped, _ := json.Marshal(form) // a string always encodes
		form = string(escaped[1 : len(escaped)-1])
		forms = append(forms, form)
	}
	for line := range strings.Lines(trimmed) {
		forms = append(forms, strings.TrimSpace(line))
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.secrets == nil {
		r.secrets = map[string]bool{}
	}
	for _, form := range forms {
		if len(form) >= shortestSecret && !r.secrets[form] {
			r.secrets[form], r.replacer = true, nil
		}
	}
}

// Text returns s without its secrets.
func (r *Redactor) Text(s string) string {
	r.mu.Lock()
	if r.replacer == nil {
		var pairs []string
		// The longest goes first, so that a secret that starts with another is hidden whole.
		for _, secret := range slices.SortedFunc(maps.Keys(r.secrets), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
			pairs = append(pairs, secret, mask)
		}
		r.replacer = strings.NewReplacer(pairs...)
	}
	replacer := r.replacer
	r.mu.Unlock()
	return userinfo.ReplaceAllLiteralString(replacer.Replace(credentials.ReplaceAllLiteralString(s, mask)), "://"+mask+"@")
}

var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*":?`)

// json redacts the strings of a JSON text, and leaves its keys and numbers alone.
func (r *Redactor) json(text []byte) []byte {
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

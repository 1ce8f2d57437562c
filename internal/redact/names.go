package redact

import (
	"regexp"
	"strings"
)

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

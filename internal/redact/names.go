package redact

import (
	"regexp"
	"strings"
)

// assignment matches the end of a text that introduces a credential.
var assignment = regexp.MustCompile(`(?i)(?:pass(?:word|wd)?|pwd|token)(?: is )?[\\"':= ]*$`)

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

func isNameSeparator(r rune) bool { return r == '.' || r == ':' }

// isName reports whether a part of text lies in a name that is kept, which may have a port.
func (r *Redactor) isName(text string, part span) bool {
	const longestLabel, alphabet = 253, "abcdefghijklmnopqrstuvwxyz-" + digits
	before, after := text[max(0, part.start-longestLabel):part.start], text[part.end:min(len(text), part.end+longestLabel)]
	before = strings.TrimRight(before, alphabet)
	name := text[max(0, part.start-longestLabel)+len(before) : part.end+len(after)-len(strings.TrimLeft(after, alphabet))]
	if i := strings.LastIndexByte(name, ':'); i > 0 && len(name)-i <= len(":65535") && strings.Trim(name[i+1:], digits) == "" {
		name = name[:i]
	}
	for label := range strings.FieldsFuncSeq(name, isNameSeparator) {
		if !r.names[label] {
			return false
		}
	}
	return r.names != nil && !assignment.MatchString(before[max(0, len(before)-32):])
}

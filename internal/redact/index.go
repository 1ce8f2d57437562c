package redact

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	// shortestSecret spares everyday words, such as "true" or "admin": hiding them would garble the evidence.
	shortestSecret = 6
	// shortestPart is how much must be left of a secret that was cut for it to be recognised.
	shortestPart = 10
	// longestPassword tells what may go into a URL or a header from a key or a document, whose spellings would fill the memory.
	longestPassword = 512
)

// An index holds sets of texts by their first bytes.
type index map[string]map[string]bool

// add learns secrets in each of their spellings.
func (r *Redactor) add(secrets ...string) {
	for _, secret := range secrets {
		r.addSpellings(spellings(secret)...)
	}
}

func (r *Redactor) addSpellings(texts ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.spellings == nil {
		r.spellings = index{}
	}
	for _, text := range texts {
		if len(text) < shortestSecret {
			continue
		}
		start := text[:shortestSecret]
		if r.spellings[start] == nil {
			r.spellings[start] = map[string]bool{}
		}
		r.spellings[start][text] = true
	}
}

// spellings gives a secret as it is, quoted, in a URL and in base64.
func spellings(secret string) []string {
	value := strings.TrimSpace(secret)
	if len(value) < shortestSecret {
		return nil
	}
	quoted := strconv.Quote(value)
	all := []string{value, quoted[1 : len(quoted)-1], inJSON(value), base64.StdEncoding.EncodeToString([]byte(secret))}
	if len(value) > longestPassword {
		return all
	}
	all = append(all, url.QueryEscape(value), url.PathEscape(value))
	all = append(all, inJSON(inJSON(value))) // as in kubectl's last-applied annotation
	// Inside longer base64, a value starts at one of three offsets, and shares its outer characters with its neighbours.
	for offset := range 3 {
		text := base64.StdEncoding.EncodeToString(append(make([]byte, offset), value...))
		all = append(all, text[(offset*8+5)/6:(offset+len(value))*8/6])
	}
	return all
}

func inJSON(text string) string {
	literal, _ := json.Marshal(text) // a string always encodes
	return string(literal[1 : len(literal)-1])
}

// find returns the parts of text that are secrets, whole or cut. They may overlap.
func (x index) find(text string) []span {
	var spans []span
	for at := 0; at+shortestSecret <= len(text); at++ {
		for secret := range x[text[at:at+shortestSecret]] {
			size, length := commonStart(secret, text[at:])
			if size < len(secret) && !isCut(secret, size, text[at+length:]) {
				continue
			}
			end := at + length
			for end < len(text) && !utf8.RuneStart(text[end]) {
				end++
			}
			spans = append(spans, span{at, end})
		}
	}
	return spans
}

// commonStart returns how much of each the two start with. Any white space equals any other, since YAML indents and folds.
func commonStart(a, b string) (i, j int) {
	const space = " \t\r\n"
	for i < len(a) && j < len(b) {
		nextA := len(a) - len(strings.TrimLeft(a[i:], space))
		nextB := len(b) - len(strings.TrimLeft(b[j:], space))
		if (nextA > i) != (nextB > j) || nextA == len(a) || nextB == len(b) || a[nextA] != b[nextB] {
			break
		}
		i = nextA + 1
		j = nextB + 1
	}
	return i, j
}

// isCut tells a secret that a limit ended after size bytes from ordinary text that starts like it.
func isCut(secret string, size int, after string) bool {
	switch {
	case size < shortestPart:
		return false
	case strings.HasPrefix(after, "...") || strings.HasPrefix(after, "…"):
		return true
	case after != "" && isAlphanumeric(after[0]):
		return false
	}
	insideWord := isAlphanumeric(secret[size-1]) && isAlphanumeric(secret[size])
	return insideWord || looksRandom(secret[:size])
}

func isAlphanumeric(c byte) bool {
	return '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

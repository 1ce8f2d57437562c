package redact

import (
	"encoding/base64"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

var (
	// field matches a credential's key and what follows it, in JSON, YAML, TOML, XML, an env or ini file, or a DSN.
	field = regexp.MustCompile(`(?i)(?:pass(?:word|wd|phrase)?|pwd|secret|token|credentials?|auth|key-data|` +
		`(?:api|access|account|secret|private|signing|encryption|master|license|routing|service|shared)[_.-]?key)` +
		`["']?(?:\s*[:=]\s*|>)(?:("(?:[^"\\]|\\.)*")|'((?:[^']|'')*)'|([^\s"'{\[<][^\s;&<]*))`)
	passwordInAddress = regexp.MustCompile(`(?:://|^|[\s"'=])[\w.%-]*:([^\s/@]+)@(?:[^s]|s[^h]|sh[^a])`)
)

// credentialsIn picks from a document's line what a program may print on its own. Hosts, users
// and other settings are left out, because findings are about them.
func credentialsIn(line string) []string {
	if !strings.ContainsAny(strings.TrimRight(line, "="), ":=> ") { // as in a key's lines
		return nil
	}
	var found []string
	for _, match := range field.FindAllStringSubmatch(line, -1) {
		value := strings.Trim(match[1], `"`) + strings.ReplaceAll(match[2], "''", "'") + strings.TrimRight(match[3], ",}")
		found = append(found, value)
		if unquoted, err := strconv.Unquote(match[1]); err == nil && unquoted != value {
			found = append(found, unquoted)
		}
		if match[3] != "" && len(line) <= longestNeedle { // without quotes, a space may not be its end
			found = append(found, line[strings.Index(line, match[0])+len(match[0])-len(match[3]):])
		}
		// Docker's configuration holds user:password in base64.
		if decoded, err := base64.StdEncoding.DecodeString(value); err == nil {
			_, password, _ := strings.Cut(string(decoded), ":")
			found = append(found, password)
		}
	}
	for _, match := range passwordInAddress.FindAllStringSubmatch(line, -1) {
		unescaped, _ := url.PathUnescape(match[1]) // empty if it is not escaped so
		found = append(found, match[1], unescaped)
	}
	for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return r > '~' || !inBase64.has(byte(r)) }) {
		if len(word) >= 16 && looksRandom(word) {
			found = append(found, word)
		}
	}
	return found
}

func looksRandom(word string) bool {
	return strings.ContainsAny(word, digits) && strings.ContainsFunc(word, unicode.IsUpper) && strings.ContainsFunc(word, unicode.IsLower)
}

package redact

import (
	"encoding/json"
	"html"
	"net/url"
	"strconv"
	"strings"
)

var (
	xmlEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;", "'", "&apos;")
	// Go escapes these in JSON, and other languages do not.
	htmlInJSON = strings.NewReplacer(`\u0026`, "&", `\u003c`, "<", `\u003e`, ">")
)

// formsOf lists what to look for. Each form is cut to a bounded length later, so a large secret costs little more than its lines.
func formsOf(secret string) []needle {
	value := strings.TrimSpace(secret)
	forms := spellings(value)
	for line := range strings.Lines(value) {
		if line = strings.TrimSpace(line); line != value {
			forms = append(forms, plain(quoted(line)...)...)
		}
		for _, credential := range credentialsIn(line) {
			forms = append(forms, spellings(credential)...)
		}
	}
	return forms
}

func spellings(value string) []needle {
	if len(value) < shortestSecret {
		return nil
	}
	forms := plain(append(quoted(value),
		url.QueryEscape(value), url.PathEscape(value), url.User(value).String(), html.EscapeString(value), xmlEscapes.Replace(value),
		strings.ReplaceAll(value, "'", "''"), strings.ReplaceAll(value, "'", `'\''`), strings.ReplaceAll(value, "'", `'"'"'`))...)
	return append(forms, encoded(value)...)
}

// quoted gives a value as Go and JSON write it. kubectl's last-applied annotation holds JSON within JSON.
func quoted(value string) []string {
	if len(value) < shortestSecret {
		return nil
	}
	inner := func(literal string) string { return literal[1 : len(literal)-1] }
	inJSON := func(text string) string {
		literal, _ := json.Marshal(text) // a string always encodes
		return inner(string(literal))
	}
	once := inJSON(value)
	if once == value && !strings.ContainsFunc(value, func(r rune) bool { return r > '~' }) {
		return []string{value}
	}
	return []string{
		value, string([]rune(value)), once, htmlInJSON.Replace(once), inJSON(once),
		inner(strconv.Quote(value)), inner(strconv.Quote(once)), inner(strconv.QuoteToASCII(value)),
	}
}

func plain(texts ...string) []needle {
	forms := make([]needle, len(texts))
	for i, text := range texts {
		forms[i] = needle{text: text}
	}
	return forms
}

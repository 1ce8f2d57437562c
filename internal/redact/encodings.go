package redact

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"regexp"
	"strings"
)

// An encoding says how far an encoded secret reaches, since only its start is known.
type encoding struct{ alphabet, separators string }

const digits = "0123456789"

var (
	inBase64  = &encoding{alphabet: digits + "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz+/-_"}
	inNumbers = &encoding{alphabet: digits + "abcdefABCDEFx", separators: ", "}

	// wrapped matches a line break inside base64 that was folded.
	wrapped = regexp.MustCompile(`^\r?\n *[\w+/-]{16}`)
)

// encoded gives the start of a value in base64, in hex, and as Go and Java print bytes.
func encoded(value string) []needle {
	var forms []needle
	start := []byte(value[:min(len(value), 48)])
	// Inside a longer text, a value starts at any of three offsets, and shares its first and last characters with its neighbours.
	for offset := range 3 {
		for _, alphabet := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
			text := alphabet.EncodeToString(append(make([]byte, offset), start...))
			forms = append(forms, needle{text: text[(offset*8+5)/6 : (offset+len(start))*8/6], encoding: inBase64})
		}
	}
	start = start[:min(len(start), 24)]
	decimal := strings.Trim(fmt.Sprintf("%d", start), "[]")
	for _, text := range []string{
		hex.EncodeToString(start), fmt.Sprintf("%X", start), decimal, strings.ReplaceAll(decimal, " ", ", "),
		strings.TrimSuffix(strings.TrimPrefix(fmt.Sprintf("%#v", start), "[]byte{"), "}"),
	} {
		forms = append(forms, needle{text: text, encoding: inNumbers})
	}
	return forms
}

func (e *encoding) has(c byte) bool { return strings.IndexByte(e.alphabet, c) >= 0 }

// widen takes in the encoded text around a part, back to floor at most.
func (e *encoding) widen(text string, part span, floor int) span {
	for e == inBase64 && part.start > floor && e.has(text[part.start-1]) {
		part.start--
	}
	for {
		rest := strings.TrimLeft(text[part.end:], e.alphabet)
		part.end = len(text) - len(rest)
		next := strings.TrimLeft(rest, e.separators)
		switch {
		case e == inBase64 && wrapped.MatchString(rest[:min(len(rest), longestNeedle)]):
			part.end = len(text) - len(strings.TrimLeft(rest, "\r\n "))
		case e == inBase64:
			return span{part.start, len(text) - len(strings.TrimLeft(rest, "="))}
		case next != "" && strings.Contains(digits, next[:1]):
			part.end = len(text) - len(next)
		default:
			return part
		}
	}
}

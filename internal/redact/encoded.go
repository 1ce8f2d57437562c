package redact

import (
	"encoding/base64"
	"strings"
	"unicode/utf8"
)

const (
	// deepestEncoding is how many layers of base64 are opened: a Secret's data may hold base64 that holds more.
	deepestEncoding = 3
	gzipMagic       = "\x1f\x8b\x08"
)

// findEncoded returns the runs of base64 that hold a secret. A compressed one always counts: Helm keeps a release so,
// with its values and Secrets. See encodeRelease in https://github.com/helm/helm/blob/v4.3.3/pkg/storage/driver/util.go.
func (r *Redactor) findEncoded(text string, depth int) (spans []span) {
	const shortest = shortestSecret * 8 / 6
	for at := 0; at < len(text) && depth < deepestEncoding; at++ {
		start := at
		encoded, end := base64At(text, at)
		if at = end; len(encoded) < shortest {
			continue
		}
		// What was cut off is decoded as far as it goes.
		data, _ := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "="))
		decoded := string(data)
		if strings.HasPrefix(decoded, gzipMagic) || isText(decoded) && len(r.find(decoded, depth+1)) > 0 {
			spans = append(spans, span{start, end})
		}
	}
	return spans
}

// isText allows for a last character that was cut.
func isText(data string) bool { return utf8.ValidString(data[:max(0, len(data)-utf8.UTFMax)]) }

// base64At returns the base64 that starts at an offset, and where it ends.
// It goes on past a line of the length at which openssl and base64 wrap, however the next is indented.
func base64At(text string, at int) (encoded string, end int) {
	var lines []string
	for {
		end = at
		for end < len(text) && isBase64(text[end]) {
			end++
		}
		for padded := end + 2; end > at && end < min(padded, len(text)) && text[end] == '='; {
			end++
		}
		if end-at != 64 && end-at != 76 && lines == nil {
			return text[at:end], end
		}
		lines = append(lines, text[at:end])
		rest, wraps := strings.CutPrefix(strings.TrimPrefix(text[end:], "\r"), "\n")
		rest = strings.TrimLeft(rest, " \t")
		if !wraps || end-at != len(lines[0]) || text[end-1] == '=' || rest == "" || !isBase64(rest[0]) {
			return strings.Join(lines, ""), end
		}
		at = len(text) - len(rest)
	}
}

func isBase64(c byte) bool { return isAlphanumeric(c) || c == '+' || c == '/' }

package report

import (
	"fmt"
	"strings"
	"unicode"
)

var commandStart = strings.NewReplacer("##[", `##\x5b`, "##vso[", `##vso\x5b`)

// Plain returns text from outside, such as a log line or an object's name, as one line that a
// terminal or a CI system shows and does not act on. What they would act on is spelled out, as in \x1b.
func Plain(text string) string {
	var b strings.Builder
	for _, r := range text {
		switch {
		case r == '\t':
			b.WriteByte(' ')
		case r == '\n':
			b.WriteString(`\n`)
		case unicode.IsControl(r):
			fmt.Fprintf(&b, `\x%02x`, r)
		case unicode.In(r, unicode.Cf, unicode.Zl, unicode.Zp):
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
	}
	// GitHub Actions takes "##[" anywhere, and "::" after leading space, as the start of a command.
	// Azure Pipelines takes "##vso[".
	line := commandStart.Replace(b.String())
	if strings.HasPrefix(strings.TrimSpace(line), "::") {
		line = strings.Replace(line, ":", `\x3a`, 1)
	}
	return line
}

// plainLines splits text into lines and makes each plain.
func plainLines(text string) []string {
	lines := strings.Split(strings.TrimRight(text, "\r\n"), "\n")
	for i, line := range lines {
		lines[i] = Plain(strings.TrimSuffix(line, "\r"))
	}
	return lines
}

// wrap breaks a line at spaces into plain lines of at most width characters. It splits no word.
func wrap(line string, width int) []string {
	var lines []string
	rest := []rune(line)
	for start := width; len(rest) > width; start = width {
		for start > 0 && rest[start] != ' ' {
			start--
		}
		if strings.TrimSpace(string(rest[:start])) == "" {
			for start = width; start < len(rest) && rest[start] != ' '; {
				start++
			}
			if start == len(rest) {
				break
			}
		}
		lines = append(lines, Plain(string(rest[:start])))
		rest = rest[start+1:]
	}
	return append(lines, Plain(string(rest)))
}

package report

import (
	"regexp"
	"strings"
)

func writeTableHead(b *strings.Builder, titles ...string) {
	writeTableRow(b, titles...)
	b.WriteString(strings.Repeat("| --- ", len(titles)) + "|\n")
}

func writeTableRow(b *strings.Builder, fields ...string) {
	for _, field := range fields {
		b.WriteString("| " + markdownText(field) + " ")
	}
	b.WriteString("|\n")
}

var markup = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~#!$@:]")

func markdownText(text string) string {
	// GitHub makes a link of what starts with "www.".
	return strings.ReplaceAll(markup.ReplaceAllString(Plain(text), `\$0`), "www.", `www\.`)
}

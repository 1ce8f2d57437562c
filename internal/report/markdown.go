package report

import (
	"fmt"
	"io"
	"regexp"
	"strings"
)

// maxDetails bounds the cells' text in summary.md: GitHub drops a step summary of more than 1 MiB.
const maxDetails = 256 << 10

func writeMarkdown(w io.Writer, r Report) error {
	var b strings.Builder
	fmt.Fprintf(&b, "# Seatrial: %s\n\n%s, in %s.\n", strings.ToLower(r.outcome()), r.tally(), duration(r.Seconds))
	if all := defects(r); len(all) > 0 {
		b.WriteString("\n## Findings\n\n")
		writeTableHead(&b, "cause", "severity", "add-on", "object", "Kubernetes", "scenarios")
		for _, d := range all {
			writeTableRow(&b, d.Cause, string(d.Severity), d.Addon, d.Object, d.Versions, strings.Join(d.Scenarios, ", "))
		}
	}
	for _, g := range grids(r) {
		fmt.Fprintf(&b, "\n## %s\n\n", markdownText(g.Addon))
		writeTableHead(&b, append([]string{"Kubernetes"}, g.Scenarios...)...)
		for _, row := range g.Rows {
			marks := []string{row.Kubernetes}
			for _, s := range row.Slots {
				if s == nil {
					marks = append(marks, "")
				} else {
					marks = append(marks, s.Mark())
				}
			}
			writeTableRow(&b, marks...)
		}
	}
	writeDetails(&b, r.Cells)
	_, err := io.WriteString(w, b.String())
	return err
}

func writeDetails(b *strings.Builder, cells []Cell) {
	var details strings.Builder
	left := 0
	for _, c := range cells {
		if c.Verdict.OK() {
			continue
		}
		if text := c.Text(); details.Len()+len(text) <= maxDetails {
			details.WriteString(text)
		} else {
			left++
		}
	}
	if details.Len() > 0 {
		fence := "```"
		for _, ticks := range backticks.FindAllString(details.String(), -1) {
			if len(ticks) >= len(fence) {
				fence = ticks + "`"
			}
		}
		fmt.Fprintf(b, "\n## Cells that need attention\n\n%stext\n%s%s\n", fence, details.String(), fence)
	}
	if left > 0 {
		fmt.Fprintf(b, "\nFor %s that did not fit here, see index.html.\n", plural(left, "cell"))
	}
}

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

var (
	backticks = regexp.MustCompile("`+")
	markup    = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~#!$@:]")
)

func markdownText(text string) string {
	return markup.ReplaceAllString(Plain(text), `\$0`)
}

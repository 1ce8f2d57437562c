package report

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

const (
	// maxSummary is the size beyond which GitHub drops a step summary.
	maxSummary = 1 << 20
	// maxDetails bounds the cells' text in it.
	maxDetails = 256 << 10
)

func writeMarkdown(w io.Writer, r Report) error {
	_, err := io.WriteString(w, markdown(r, maxSummary))
	return err
}

// markdown returns the summary in at most limit bytes.
func markdown(r Report, limit int) string {
	const cut = "\nThe rest did not fit here: see index.html.\n"
	var b strings.Builder
	fmt.Fprintf(&b, "# Seatrial: %s\n\n%s, in %s.\n", strings.ToLower(r.outcome()), r.tally(), duration(r.Seconds))
	for _, notice := range r.notices() {
		b.WriteString("\n" + markdownText(notice) + "\n")
	}
	if q := r.qualification(); q != nil {
		b.WriteString("\n## The release is " + q.Word() + "\n\n")
		for _, r := range q.Rows() {
			b.WriteString("- " + r.Label + ": " + markdownText(r.Text) + "\n")
		}
	}
	writeChanges(&b, r.changes())
	if all := defects(r); len(all) > 0 {
		b.WriteString("\n## Findings\n\n")
		writeTableHead(&b, "cause", "severity", "add-on", "object", "Kubernetes", "scenarios")
		for _, d := range all {
			writeTableRow(&b, d.Cause, string(d.Severity), d.Addon, d.Object, d.Versions, strings.Join(d.Scenarios, ", "))
		}
	}
	if len(r.Cells) > 0 {
		b.WriteString("\n## Compatibility\n\n")
		writeCompatibilityTable(&b, r)
	}
	for _, g := range grids(r) {
		writeGrid(&b, g)
	}
	tables := b.String()
	if text := tables + details(r.Cells, min(maxDetails, (limit-len(tables))/2)); len(text) <= limit {
		return text
	}
	if limit < len(cut) {
		return ""
	}
	tables = tables[:min(len(tables), limit-len(cut))]
	return tables[:strings.LastIndex(tables, "\n")+1] + cut
}

func writeChanges(b *strings.Builder, changes []change) {
	if changes == nil {
		return
	}
	b.WriteString("\n## " + changeTally(changes) + "\n")
	if slices.ContainsFunc(changes, func(c change) bool { return len(c.Defects) > 0 }) {
		b.WriteString("\n")
		writeTableHead(b, "change", "cause", "add-on", "object", "Kubernetes", "scenarios")
	}
	for _, c := range changes {
		for _, d := range c.Defects {
			writeTableRow(b, c.Kind, d.Cause, d.Addon, d.Object, d.Versions, strings.Join(d.Scenarios, ", "))
		}
	}
}

func writeGrid(b *strings.Builder, g grid) {
	fmt.Fprintf(b, "\n## %s\n\n", markdownText(g.Addon))
	writeTableHead(b, append([]string{"Kubernetes"}, g.Columns...)...)
	for _, row := range g.Rows {
		marks := []string{row.Kubernetes}
		for _, s := range row.Slots {
			if s == nil {
				marks = append(marks, "")
			} else {
				marks = append(marks, s.Mark())
			}
		}
		writeTableRow(b, marks...)
	}
}

var backticks = regexp.MustCompile("`+")

// details gives up to limit bytes of the text of the cells that need attention.
func details(cells []Cell, limit int) string {
	var texts, b strings.Builder
	left := 0
	for _, c := range cells {
		if c.Verdict.OK() && !c.varies() {
			continue
		}
		if text := c.Text(); texts.Len()+len(text) <= limit {
			texts.WriteString(text)
		} else {
			left++
		}
	}
	if texts.Len() > 0 {
		fence := "```"
		for _, ticks := range backticks.FindAllString(texts.String(), -1) {
			if len(ticks) >= len(fence) {
				fence = ticks + "`"
			}
		}
		fmt.Fprintf(&b, "\n## Cells that need attention\n\n%stext\n%s%s\n", fence, texts.String(), fence)
	}
	if left > 0 {
		fmt.Fprintf(&b, "\nFor %s that did not fit here, see index.html.\n", plural(left, "cell"))
	}
	return b.String()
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

var markup = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~#!$@:]")

func markdownText(text string) string {
	// GitHub makes a link of what starts with "www.".
	return strings.ReplaceAll(markup.ReplaceAllString(Plain(text), `\$0`), "www.", `www\.`)
}

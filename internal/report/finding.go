package report

import (
	"fmt"
	"regexp"
	"strings"
)

// A row is a labelled piece of text under a finding or a cell.
type row struct{ Label, Text string }

var evidenceLabel = regexp.MustCompile(`(?s)^([a-z][a-z -]{0,15}):(?: |\n)(.*)$`)

func (f Finding) rows() []row {
	var rows []row
	if f.File != "" && f.Line > 0 {
		rows = append(rows, row{"file", fmt.Sprintf("%s:%d", f.File, f.Line)})
	} else if f.File != "" {
		rows = append(rows, row{"file", f.File})
	}
	if f.Context != "" {
		rows = append(rows, row{"context", f.Context})
	}
	for _, e := range f.Evidence {
		if m := evidenceLabel.FindStringSubmatch(e); m != nil {
			rows = append(rows, row{m[1], m[2]})
		} else {
			rows = append(rows, row{"", e})
		}
	}
	if f.Allowed != "" {
		rows = append(rows, row{"allowed", f.Allowed})
	}
	if f.Hint != "" {
		rows = append(rows, row{"fix", f.Hint})
	}
	return rows
}

func writeFinding(b *strings.Builder, indent, lead string, f Finding) {
	if f.Severity == SeverityWarning {
		lead += "warning: "
	}
	b.WriteString(indent + lead + strings.TrimSpace(Plain(f.Cause+"  "+f.Object)) + "\n")
	indent += "  "
	writeProse(b, indent, f.Message)
	rows, width := f.rows(), labelWidth
	for _, r := range rows {
		width = max(width, len(r.Label))
	}
	for _, r := range rows {
		writeRow(b, indent, width, r)
	}
	for _, consequence := range f.Consequences {
		writeFinding(b, indent, "↳ ", consequence)
	}
}

package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/diagnose"
)

// A row is a labelled piece of text under a finding or a cell.
type row diagnose.Line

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
	for _, e := range f.lines() {
		next := row(e)
		// The file is evidence too, and is shown already.
		if next.Label != "file" || !slices.Contains(rows, next) {
			rows = append(rows, next)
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
	if f.Severity == diagnose.SeverityWarning {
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

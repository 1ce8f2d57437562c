package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/lists"
)

// A compatibility is one add-on's row in the table of claimed and proved versions.
type compatibility struct {
	Addon, Claimed, Proved string
	// Unproved says for each other range of versions what keeps it from being proved.
	Unproved  []string
	Scenarios []string
}

const proved = "proved"

func compatibilities(r Report) []compatibility {
	var all []compatibility
	for _, v := range coverages(r) {
		c := compatibility{Addon: v.addon, Claimed: "any", Proved: "none", Scenarios: v.scenarios}
		if !v.claimsAll {
			c.Claimed = versionRange(v.claimed, nil)
		}
		for _, group := range v.byWords(v.result) {
			if group.Text == proved {
				c.Proved = group.Label
			} else {
				c.Unproved = append(c.Unproved, group.Label+" "+group.Text)
			}
		}
		all = append(all, c)
	}
	return all
}

// result describes a version by the worst of its cells.
func (v coverage) result(minor int) string {
	worst := diagnose.NotApplicable
	for _, c := range v.cells[minor] {
		if c.Verdict.Worse(worst) {
			worst = c.Verdict
		}
	}
	cells := lists.Filter(v.cells[minor], func(c *Cell) bool { return c.Verdict == worst })
	where := lists.Map(cells, func(c *Cell) string { return c.Key().Column() })
	switch worst {
	case diagnose.Pass:
		return proved
	case diagnose.Fail:
		return "failed in " + some(where)
	case diagnose.Known:
		return "known to fail in " + some(where)
	case diagnose.Partial:
		return "partial (API server only)"
	case diagnose.NotApplicable:
		if slices.Contains(v.claimed, minor) {
			return "not tested"
		}
		return ""
	}
	return fmt.Sprintf("not judged (%s)", worst)
}

// writeCompatibility writes a table with no heading, to be pasted into the add-on's README.
func writeCompatibility(w io.Writer, r Report) error {
	var b strings.Builder
	writeCompatibilityTable(&b, r)
	b.WriteString("\nA version is proved when every scenario that was run on it passed. Tested with Seatrial")
	if r.Seatrial != "" {
		b.WriteString(" " + markdownText(r.Seatrial))
	}
	if !r.Started.IsZero() {
		b.WriteString(" on " + r.Started.UTC().Format("2006-01-02"))
	}
	b.WriteString(".\n")
	for _, notice := range r.notices() {
		b.WriteString(markdownText(notice) + "\n")
	}
	if q := r.qualification(); q != nil {
		b.WriteString("The release is " + q.Word() + ".\n")
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func writeCompatibilityTable(b *strings.Builder, r Report) {
	writeTableHead(b, "add-on", "Kubernetes claimed", "proved", "not proved", "scenarios run")
	for _, c := range compatibilities(r) {
		unproved := cmp.Or(strings.Join(c.Unproved, "; "), "none")
		writeTableRow(b, c.Addon, c.Claimed, c.Proved, unproved, strings.Join(c.Scenarios, ", "))
	}
}

package report

import (
	"bytes"
	_ "embed" // for go:embed
	"encoding/json"
	"fmt"
	"html/template"
	"io"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/seatrial/seatrial/internal/lists"
)

var (
	//go:embed page.html
	pageHTML string
	//go:embed cell.html
	cellHTML string
	//go:embed page.css
	pageCSS string
)

// A page is what page.html shows.
type page struct {
	Report
	Outcome, Tally string
	Notices        []string
	Style          template.CSS
	Qualification  *qualification
	ChangeTally    string
	Changes        []change
	Compatibility  []compatibility
	Defects        []defect
	Grids          []grid
	Entries        []entry
}

// An entry is a cell in the list below the grids.
type entry struct {
	slot
	Open bool
}

// mostOpen bounds the cells that start open: a browser lays out only those.
const mostOpen = 10

// A bar is a span, with its place in the timeline in percent.
type bar struct {
	Span
	Left, Width string
}

func writeHTML(w io.Writer, r Report) error {
	t, err := template.New("page").Funcs(template.FuncMap{
		"plain":    func(text string) string { return strings.Join(plainLines(text), "\n") },
		"join":     func(list []string) string { return Plain(strings.Join(list, ", ")) },
		"rows":     Finding.rows,
		"why":      (*Cell).trouble,
		"runs":     (*Cell).runs,
		"values":   values,
		"bars":     bars,
		"duration": duration,
		"folder":   folderLink,
	}).Parse(pageHTML + cellHTML)
	if err != nil {
		return err
	}
	p := page{
		Report: r, Outcome: r.outcome(), Tally: r.tally(), Notices: r.notices(),
		Style: template.CSS(pageCSS), Defects: defects(r), Grids: grids(r),
		Qualification: r.qualification(), Changes: r.changes(), Compatibility: compatibilities(r),
	}
	p.ChangeTally = changeTally(p.Changes)
	failing, open := r.failing(), 0
	for _, s := range r.slots() {
		needsAttention := failing(*s.Cell) || s.Verdict.Undecided()
		e := entry{s, needsAttention && open < mostOpen}
		if p.Entries = append(p.Entries, e); e.Open {
			open++
		}
	}
	return t.Execute(w, p)
}

func bars(c *Cell) []bar {
	total := max(c.Seconds, 1)
	for _, s := range c.Timeline {
		total = max(total, s.Start+s.Seconds)
	}
	percent := func(seconds float64) string { return fmt.Sprintf("%.1f", 100*max(seconds, 0)/total) }
	return lists.Map(c.Timeline, func(s Span) bar { return bar{s, percent(s.Start), percent(s.Seconds)} })
}

// values indents a cell's values, and gives nothing where there are none.
func values(raw json.RawMessage) string {
	var text bytes.Buffer
	if err := json.Indent(&text, raw, "", "  "); err != nil || text.String() == "{}" || text.String() == "null" {
		return ""
	}
	return text.String()
}

// folderLink links to a folder beside the page. Any other path gets no link.
func folderLink(path string) string {
	if !filepath.IsLocal(path) {
		return ""
	}
	return (&url.URL{Path: "./" + filepath.ToSlash(path) + "/"}).String()
}

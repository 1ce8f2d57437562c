package report

import (
	_ "embed" // for go:embed
	"fmt"
	"html/template"
	"io"
	"net/url"
	"path/filepath"
	"strings"
)

var (
	//go:embed page.html
	pageHTML string
	//go:embed page.css
	pageCSS string
)

// A page is what page.html shows.
type page struct {
	Report
	Outcome, Tally string
	Style          template.CSS
	Defects        []*defect
	Grids          []grid
	Slots          []slot
}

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
		"why":      (*Cell).why,
		"bars":     bars,
		"duration": duration,
		"folder":   folderLink,
	}).Parse(pageHTML)
	if err != nil {
		return err
	}
	p := page{
		Report: r, Outcome: r.outcome(), Tally: r.tally(),
		Style: template.CSS(pageCSS), Defects: defects(r), Grids: grids(r),
	}
	for i := range r.Cells {
		p.Slots = append(p.Slots, slot{i, &r.Cells[i]})
	}
	return t.Execute(w, p)
}

func bars(c *Cell) []bar {
	total := max(c.Seconds, 1)
	for _, s := range c.Timeline {
		total = max(total, s.Start+s.Seconds)
	}
	percent := func(seconds float64) string { return fmt.Sprintf("%.1f", 100*max(seconds, 0)/total) }
	var all []bar
	for _, s := range c.Timeline {
		all = append(all, bar{s, percent(s.Start), percent(s.Seconds)})
	}
	return all
}

// folderLink links to a folder beside the page. Any other path gets no link.
func folderLink(path string) string {
	if !filepath.IsLocal(path) {
		return ""
	}
	return (&url.URL{Path: "./" + filepath.ToSlash(path) + "/"}).String()
}

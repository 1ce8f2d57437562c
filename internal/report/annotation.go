package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/spec"
)

// An annotation is a note on a workflow run, and on a line of a file where path is set.
type annotation struct {
	// level is "error" exactly for what makes the exit status other than 0.
	level, title, text string
	path               string
	line               int
}

// annotations has the errors first, since GitHub shows only the first few.
func annotations(r Report) []annotation {
	all := slices.Concat(defectAnnotations(r), cellAnnotations(r))
	shortfall := r.Shortfall()
	for _, notice := range r.notices() {
		a := annotation{level: "warning", title: "Seatrial", text: notice}
		if notice == shortfall {
			a.level = "error"
		}
		all = slices.Insert(all, 0, a)
	}
	if q := r.qualification(); q != nil {
		a := annotation{level: "warning", title: "The release is " + q.Word(), text: strings.Join(q.lines(), "\n")}
		if q.Qualified {
			a.level = "notice"
		} else if q.refused {
			a.level = "error"
		}
		all = slices.Insert(all, 0, a)
	}
	slices.SortStableFunc(all, func(a, b annotation) int { return cmp.Compare(a.level, b.level) })
	return all
}

func defectAnnotations(r Report) []annotation {
	var g grouping
	type subject struct {
		cell          spec.Key
		cause, object string
	}
	failing := r.failing()
	news := map[subject]bool{}
	if r.Baseline != nil {
		for _, f := range r.Baseline.New {
			news[subject{f.Key, f.Cause, f.Object}] = true
		}
	}
	fails := map[*defect]bool{}
	for i, c := range r.Cells {
		if !c.Verdict.Judged() {
			continue
		}
		for _, f := range c.unallowed() {
			d := g.add(c.Key(), i, f)
			isNew := r.Baseline == nil || r.Release || news[subject{c.Key(), f.Cause, f.Object}]
			if f.Severity == diagnose.SeverityError && failing(c) && isNew {
				fails[d] = true
			}
		}
	}
	var all []annotation
	for _, d := range g.defects(r) {
		var text strings.Builder
		fmt.Fprintf(&text, "%s\nKubernetes %s, in %s\n%s\n", d.Object, d.Versions, strings.Join(d.Scenarios, ", "), d.finding.Message)
		if d.finding.Hint != "" {
			text.WriteString("fix: " + d.finding.Hint + "\n")
		}
		if again := r.Cells[d.First].Again; again != "" {
			text.WriteString("again: " + again + "\n")
		}
		a := annotation{"warning", d.Addon + ": " + d.Cause, text.String(), d.finding.Path, d.finding.Line}
		if fails[d] {
			a.level = "error"
		}
		all = append(all, a)
	}
	return all
}

// cellAnnotations report the trouble that has no finding. Cells with the same trouble share one annotation.
func cellAnnotations(r Report) []annotation {
	var all []annotation
	cells := map[annotation][]string{}
	note := func(c Cell, level, title, text string) {
		a := annotation{level: level, title: title, text: text}
		if cells[a] = append(cells[a], c.Name()); len(cells[a]) == 1 {
			all = append(all, a)
		}
	}
	failing := r.failing()
	for _, c := range r.Cells {
		switch {
		case c.Verdict == diagnose.Fail && c.Reason != "" && failing(c):
			note(c, "error", c.Addon+": fail", c.Reason)
		case c.Verdict.Undecided():
			note(c, "error", "Not judged: "+string(c.Verdict), c.why())
		}
		if c.Chained != nil {
			note(c, "warning", c.Addon+": differs in a chain", c.Chained.String())
		}
		if c.Flaky {
			note(c, "warning", c.Addon+": flaky", "The verdict varies from run to run.")
		}
	}
	for i, a := range all {
		all[i].text += "\n" + some(cells[a])
	}
	return all
}

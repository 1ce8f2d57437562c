package report

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/spec"
)

// GitHub writes annotations to stdout as workflow commands of GitHub Actions, and appends the text of summary.md
// to the file stepSummary, unless that is empty. It leaves out what would take the file beyond 1 MiB.
// dir is the run's working directory, from the repository's root.
func GitHub(r Report, dir string, stdout io.Writer, stepSummary string) error {
	var commands strings.Builder
	for _, a := range annotations(r) {
		if a.path != "" {
			a.path = filepath.Join(dir, a.path)
		}
		commands.WriteString(a.command())
	}
	_, err := io.WriteString(stdout, commands.String())
	if err != nil {
		err = fmt.Errorf("writing annotations: %w", err)
	}
	if stepSummary == "" {
		return err
	}
	if appendErr := appendSummary(stepSummary, r); appendErr != nil {
		err = errors.Join(err, fmt.Errorf("writing the step summary: %w", appendErr))
	}
	return err
}

func appendSummary(path string, r Report) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err == nil {
		gap := ""
		if info.Size() > 0 {
			gap = "\n\n"
		}
		if text := markdown(r, maxSummary-int(info.Size())-len(gap)); text != "" {
			_, err = file.WriteString(gap + text)
		}
	}
	return errors.Join(err, file.Close())
}

// The runner undoes exactly these.
var (
	escapeMessage  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

func (a annotation) command() string {
	properties := "title=" + escapeProperty.Replace(Plain(a.title))
	if a.path != "" && a.line > 0 {
		properties = fmt.Sprintf("line=%d,%s", a.line, properties)
	}
	if a.path != "" {
		properties = "file=" + escapeProperty.Replace(Plain(a.path)) + "," + properties
	}
	return fmt.Sprintf("::%s %s::%s\n", a.level, properties, escapeMessage.Replace(strings.Join(plainLines(a.text), "\n")))
}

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

func defectAnnotations(r Report) (all []annotation) {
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
	fails := func(s sighting) bool {
		isNew := r.Baseline == nil || r.Release || news[subject{s.cell, s.Cause, s.Object}]
		return s.Severity == diagnose.SeverityError && failing(r.Cells[s.index]) && isNew
	}
	for _, d := range r.group(lists.Filter(r.sightings(), func(s sighting) bool { return r.Cells[s.index].Verdict.Judged() })) {
		var text strings.Builder
		fmt.Fprintf(&text, "%s\nKubernetes %s, in %s\n%s\n", d.Object, d.Versions, strings.Join(d.Scenarios, ", "), d.Message)
		if d.Hint != "" {
			text.WriteString("fix: " + d.Hint + "\n")
		}
		if again := r.Cells[d.First].Again; again != "" {
			text.WriteString("again: " + again + "\n")
		}
		a := annotation{"warning", d.Addon + ": " + d.Cause, text.String(), d.Path, d.Line}
		if slices.ContainsFunc(d.sightings, fails) {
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

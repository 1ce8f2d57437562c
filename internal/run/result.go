package run

import (
	"cmp"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/report"
)

// longestLine is where a line of evidence is cut. The cell's folder has all of it.
const longestLine = 600

// conclude completes the result. All text that may have come from the cluster is redacted here.
func (r *cellRun) conclude(err error) {
	result := &r.result
	result.Verdict, result.Reason, result.Unmatched = judge(r.cell, r.findings, err)
	result.Reason, result.Again = r.redactor.Text(result.Reason), r.again()
	for i, what := range result.NotExercised {
		result.NotExercised[i] = r.redactor.Text(what)
	}
	for _, warnings := range []bool{false, true} {
		for _, f := range r.findings {
			if f.Warning == warnings {
				result.Findings = append(result.Findings, r.finding(f))
			}
		}
	}
	slices.SortStableFunc(result.Timeline, func(a, b report.Span) int { return cmp.Compare(a.Start, b.Start) })
}

func (r *cellRun) finding(f diagnose.Finding) report.Finding {
	text := r.redactor.Text
	out := report.Finding{
		Cause: f.Cause, Severity: report.SeverityError, Object: text(f.Object.String()), Message: text(f.Message), Hint: text(f.Hint),
		Context: text(f.Context), File: f.File, Line: f.Line,
	}
	if f.Warning {
		out.Severity = report.SeverityWarning
	}
	if f.Allowed != nil {
		out.Allowed = f.Allowed.Why
	}
	for _, line := range f.Evidence {
		// Cut only what is redacted, or half a secret would be left.
		if line = text(line); len(line) > longestLine {
			line = strings.ToValidUTF8(line[:longestLine], "") + "…"
		}
		out.Evidence = append(out.Evidence, line)
	}
	for _, consequence := range f.Consequences {
		out.Consequences = append(out.Consequences, r.finding(consequence))
	}
	return out
}

// again is the command that repeats the cell with all its inputs.
func (r *cellRun) again() string {
	o := r.options
	args := append([]string{"seatrial", "run"}, o.Selection.Args(r.cell)...)
	for _, dir := range o.ImageDirs {
		args = append(args, "--images", dir)
	}
	if o.Mirror != "" {
		args = append(args, "--mirror", o.Mirror)
	}
	if o.NodeImage != "" {
		args = append(args, "--node-image", o.NodeImage)
	}
	if o.Offline {
		args = append(args, "--offline")
	}
	// Quoting would change a secret's spelling.
	for i, arg := range args {
		args[i] = r.redactor.Text(arg)
	}
	return shellescape.QuoteCommand(append(args, "--keep-failed"))
}

package run

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/redact"
	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/scenario"
	"github.com/seatrial/seatrial/internal/spec"
)

// longestLine is where a line of evidence is cut. The cell's folder has all of it.
const longestLine = 600

func (r *cellRun) decide() diagnose.Decision { return diagnose.Decide(r.outcome, r.policy) }

// decided writes a decision into a result, but for its findings.
func decided(result report.Cell, d diagnose.Decision) report.Cell {
	result.Verdict = d.Verdict
	result.Reason = d.Reason
	result.Unmatched = d.Unmatched
	result.Stale = d.Stale
	return result
}

// untested is the result of a cell whose outcome holds no finding, and no text from a cluster.
func (o Options) untested(cell spec.Cell, outcome diagnose.Outcome) report.Cell {
	return decided(o.newResult(cell), diagnose.Decide(outcome, diagnose.Policy{}))
}

// conclude completes the result. All text that may have come from the cluster is redacted here.
func (r *cellRun) conclude() {
	decision := r.decide()
	decision.Reason = r.redactor.Text(decision.Reason)
	r.result = decided(r.result, decision)
	result := &r.result
	result.Again = r.again()
	result.Unfinished = r.outcome.Unfinished
	result.WatchedSeconds = r.outcome.Watched.Truncate(time.Second).Seconds()
	result.Kept = lists.Sorted(r.outcome.Kept)
	result.Values, result.ValuesDigest = r.values()
	result.NotExercised = lists.Map(scenario.NotExercised(r.outcome.Omissions), r.redactor.Text)
	for _, o := range r.outcome.Omissions {
		if test := o.Test.String(); test != "" && !slices.Contains(result.TestsNotRun, test) {
			result.TestsNotRun = append(result.TestsNotRun, test)
		}
	}
	result.Findings = lists.Map(decision.Findings, r.finding)
	slices.SortStableFunc(result.Timeline, func(a, b report.Span) int { return cmp.Compare(a.Start, b.Start) })
}

func (r *cellRun) finding(f diagnose.Graded) report.Finding {
	r.redactor.Keep(f.Object.Namespace)
	r.redactor.Keep(f.Object.Name)
	text := r.redactor.Text
	out := report.Finding{
		Cause: f.Cause, Severity: f.Severity, Object: f.Object.String(), Message: text(f.Message), Hint: text(f.Hint),
		Context: text(f.Context), File: f.File, Line: f.Line, Ref: f.Object, Identity: f.Identity(text),
	}
	for i, detail := range out.Identity.Details {
		if len(detail) > longestLine {
			out.Identity.Details[i] = fmt.Sprintf("%s %.8x", cut(detail), sha256.Sum256([]byte(detail)))
		}
	}
	if f.File != "" && r.packages.current != nil {
		out.Path = r.packages.current.Path(f.File)
	}
	if f.Allowed != nil {
		out.Allowed = f.Allowed.Why
	}
	for _, line := range f.Evidence {
		// Cut only what is redacted, or half a secret would be left.
		line.Text = cut(text(line.Text))
		out.Lines = append(out.Lines, line)
		out.Evidence = append(out.Evidence, line.String())
	}
	out.Consequences = lists.Map(f.Consequences, r.finding)
	return out
}

func cut(line string) string {
	if len(line) > longestLine {
		return strings.ToValidUTF8(line[:longestLine], "") + "…"
	}
	return line
}

// learnSecrets takes the secrets in the values, which an error may echo before anything is rendered.
func (r *cellRun) learnSecrets() {
	for _, release := range slices.Concat(r.cell.Releases, r.cell.Requires, r.cell.RequiresFrom) {
		values, _ := install.Values(release) // after a bad --set, it has the rest
		r.redactor.LearnValues(values)
		r.redactor.Keep(release.Name)
		r.redactor.Keep(release.Namespace)
	}
}

// values gives the chart's values and --set arguments, masked, and a digest of them as they were given.
// It is for the cell's end, when the redactor knows which of them went into a Secret.
func (r *cellRun) values() (masked json.RawMessage, digest string) {
	values, err := install.Values(r.cell.Current())
	if err != nil || len(values) == 0 || r.packages.current == nil {
		return nil, ""
	}
	given, _ := json.Marshal(values) // they were decoded from YAML as JSON
	masked, _ = json.Marshal(r.redactor.Values(values))
	return masked, redact.Digest(r.cell.Addon, given)
}

// maskArguments masks the values of --set, and the credentials and queries of addresses.
func (r *cellRun) maskArguments(args []string) []string {
	masked := make([]string, len(args))
	for i, arg := range args {
		if i > 0 && args[i-1] == "--set" {
			masked[i] = r.redactor.Set(arg)
		} else {
			masked[i] = redact.URLs(arg)
		}
	}
	return masked
}

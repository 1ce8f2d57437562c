package diagnose

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/spec"
)

// An Outcome is all that a cell has shown, however far it got.
type Outcome struct {
	Findings  []Finding
	Omissions []evidence.Omission
	// Watched is the longest time for which all the add-on's containers were seen to stay up.
	Watched time.Duration
	// Kept lists what an uninstall has left by design.
	Kept []string
	// Unfinished is set where a failure left an operation, a check or a later step undone.
	Unfinished bool
	// NotApplicable says why there was nothing to test, and Skipped why what applies could not be tested here.
	NotApplicable, Skipped string
	// Err is a failure of the host, the cluster, a download or Seatrial. The findings then prove nothing.
	Err error
}

// Failed reports whether any finding is an error.
func (o Outcome) Failed() bool {
	return slices.ContainsFunc(o.Findings, func(f Finding) bool { return !f.Warning })
}

// Then returns the outcome of a cell that has gone on to show more.
func (o Outcome) Then(next Outcome) Outcome {
	return Outcome{
		Findings:      slices.Concat(o.Findings, next.Findings),
		Omissions:     slices.Concat(o.Omissions, next.Omissions),
		Watched:       max(o.Watched, next.Watched),
		Kept:          slices.Concat(o.Kept, next.Kept),
		Unfinished:    o.Unfinished || next.Unfinished,
		NotApplicable: cmp.Or(o.NotApplicable, next.NotApplicable),
		Skipped:       cmp.Or(o.Skipped, next.Skipped),
		Err:           errors.Join(o.Err, next.Err),
	}
}

// A Policy is what an outcome is held against.
type Policy struct {
	Allow, Known []spec.Exception
	// Partial is set where only a part could be checked, as without pods. Such a cell cannot pass.
	Partial bool
	// Narrow is set where some causes were not looked for, so that an entry which matches nothing says nothing.
	Narrow bool
}

// A Decision is the last word on a cell.
type Decision struct {
	Verdict Verdict
	Reason  string
	// Findings has the errors first.
	Findings []Graded
	// Unmatched lists the entries of allow and known that matched no finding. Stale has those of known, which fail the cell.
	Unmatched, Stale []string
}

// A Graded is a finding with its severity.
type Graded struct {
	Finding
	Severity     Severity
	Consequences []Graded
}

// Decide gives each finding its severity, and the cell its verdict. Nothing else does.
func Decide(o Outcome, p Policy) Decision {
	failures := lists.Filter(o.Findings, func(f Finding) bool { return !f.Warning })
	warnings := lists.Filter(o.Findings, func(f Finding) bool { return f.Warning })
	var d Decision
	switch {
	case o.Skipped != "":
		d = Decision{Verdict: Skipped, Reason: o.Skipped}
	case o.Err != nil:
		d = Decision{Verdict: Error, Reason: o.Err.Error()}
	case o.NotApplicable != "" && len(failures) == 0:
		d = Decision{Verdict: NotApplicable, Reason: o.NotApplicable}
	default:
		d = p.weigh(o.Findings, failures)
	}
	d.Findings = grade(slices.Concat(failures, warnings))
	return d
}

func grade(findings []Finding) (graded []Graded) {
	for _, f := range findings {
		g := Graded{Finding: f, Severity: SeverityError, Consequences: grade(f.Consequences)}
		if f.Warning {
			g.Severity = SeverityWarning
		}
		graded = append(graded, g)
	}
	return graded
}

// weigh decides a cell that was tested. failures are those of its findings that are errors.
func (p Policy) weigh(findings, failures []Finding) Decision {
	if p.Narrow {
		p.Allow = seenOf(p.Allow, findings)
		p.Known = seenOf(p.Known, findings)
	}
	var unmatched, stale, whys, missing []string
	for _, allow := range p.Allow {
		if len(absent(allow, findings)) == len(allow.Causes) {
			unmatched = append(unmatched, "allow: "+allow.String())
		}
	}
	for _, known := range p.Known {
		whys = append(whys, known.Why)
		if causes := absent(known, failures); len(causes) > 0 {
			missing = append(missing, causes...)
			stale = append(stale, "known: "+known.String())
		}
	}
	unknown := lists.Filter(failures, func(f Finding) bool { return !covered(f, p.Known) })
	switch {
	case len(missing) > 0:
		reason := fmt.Sprintf("it is listed as known to fail with %s, and no longer does: update the entry", strings.Join(missing, ", "))
		if len(unknown) > 0 {
			reason = fmt.Sprintf("it fails in another way than is listed, and no longer shows %s", strings.Join(missing, ", "))
		}
		return Decision{Verdict: Fail, Reason: reason, Unmatched: slices.Concat(unmatched, stale), Stale: stale}
	case len(unknown) > 0:
		return Decision{Verdict: Fail, Reason: despite(p.Allow, unknown), Unmatched: unmatched}
	case len(failures) > 0:
		return Decision{Verdict: Known, Reason: strings.Join(whys, "; "), Unmatched: unmatched}
	case p.Partial:
		return Decision{Verdict: Partial, Unmatched: unmatched}
	}
	return Decision{Verdict: Pass, Unmatched: unmatched}
}

// despite explains a failure that an entry of allow names.
func despite(allow []spec.Exception, failures []Finding) string {
	for _, f := range failures {
		if covered(f, allow) {
			return fmt.Sprintf("allow does not cover this %s, because it left a step or a check undone: fix it, or list it under known", f.Cause)
		}
	}
	return ""
}

// covered reports whether each object of a finding is named by one of the entries.
func covered(f Finding, entries []spec.Exception) bool {
	for _, object := range f.Objects() {
		if !slices.ContainsFunc(entries, func(e spec.Exception) bool { return e.Matches(f.Cause, object.String()) }) {
			return false
		}
	}
	return true
}

// absent lists the causes of an entry that no finding has.
func absent(entry spec.Exception, findings []Finding) []string {
	// Only `explore` looks for an ignored value, so a cell cannot say that it is gone.
	causes := lists.Without(entry.Causes, []string{cause.ValueIgnored})
	for _, f := range findings {
		for _, object := range f.Objects() {
			causes = slices.DeleteFunc(causes, func(id string) bool { return id == f.Cause && entry.Matches(id, object.String()) })
		}
	}
	return causes
}

// seenOf narrows entries to the causes that were found.
func seenOf(entries []spec.Exception, findings []Finding) []spec.Exception {
	var seen []spec.Exception
	for _, entry := range entries {
		entry.Causes = lists.Without(entry.Causes, absent(entry, findings))
		if len(entry.Causes) > 0 {
			seen = append(seen, entry)
		}
	}
	return seen
}

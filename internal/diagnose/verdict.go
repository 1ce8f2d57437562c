package diagnose

import "slices"

// A Verdict is what a cell comes to.
type Verdict string

// The verdicts.
const (
	Pass          Verdict = "pass"
	NotApplicable Verdict = "not-applicable"
	Known         Verdict = "known"
	Partial       Verdict = "partial"
	Fail          Verdict = "fail"
	Skipped       Verdict = "skipped"
	Error         Verdict = "error"
)

// WorstFirst orders the verdicts.
var WorstFirst = []Verdict{Fail, Error, Skipped, Known, Partial, Pass, NotApplicable}

// Worse reports whether v comes before other. What is no verdict counts as an error.
func (v Verdict) Worse(other Verdict) bool {
	rank := func(v Verdict) int {
		if !slices.Contains(WorstFirst, v) {
			v = Error
		}
		return slices.Index(WorstFirst, v)
	}
	return rank(v) < rank(other)
}

// OK reports whether a cell with this verdict leaves the exit status at 0.
func (v Verdict) OK() bool { return v == Pass || v == NotApplicable || v == Known || v == Partial }

// Judged reports whether the add-on was put to the test.
func (v Verdict) Judged() bool { return v == Pass || v == Fail || v == Known || v == Partial }

// Undecided reports whether the infrastructure kept the cell from being judged.
func (v Verdict) Undecided() bool { return v != Fail && !v.OK() }

// A Severity says whether a finding fails its cell.
type Severity string

// The severities.
const (
	SeverityError   Severity = "error"
	SeverityWarning Severity = "warning"
)

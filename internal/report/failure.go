package report

import (
	"slices"

	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/spec"
)

// A Failure is one root cause in one cell.
type Failure struct {
	spec.Key
	// Cause is empty where a cell failed without a finding. Object is then the known entry that no longer holds.
	Cause    string            `json:"cause"`
	Object   string            `json:"object"`
	Identity evidence.Identity `json:"identity,omitzero"`
}

// failures lists what a judged cell fails by: the root causes, and those together with all their consequences.
func (c Cell) failures() (roots, all []Finding) {
	if c.Verdict != diagnose.Fail && c.Verdict != diagnose.Known {
		return nil, nil
	}
	isWarning := func(f Finding) bool { return f.Severity != diagnose.SeverityError }
	roots = slices.DeleteFunc(slices.Clone(c.Findings), isWarning)
	all = slices.DeleteFunc(flatten(c.Findings), isWarning)
	if c.Verdict == diagnose.Known {
		return roots, all
	}
	others := lists.Map(c.stale(), func(entry string) Finding { return Finding{Object: entry} })
	if len(roots)+len(others) == 0 {
		others = append(others, Finding{Object: c.Reason})
	}
	return append(roots, others...), append(all, others...)
}

// flatten lists findings and their consequences at any depth.
func flatten(findings []Finding) (all []Finding) {
	for _, f := range findings {
		all = append(append(all, f), flatten(f.Consequences)...)
	}
	return all
}

func (c Cell) failure(f Finding) Failure { return Failure{c.Key(), f.Cause, f.Object, f.Identity} }

// among reports whether one of the others is the same failure as f, or has f as a part.
func (f Finding) among(others []Finding) bool {
	return slices.ContainsFunc(others, func(other Finding) bool {
		switch {
		case f.Cause != other.Cause:
			return false
		case f.stored() || other.stored():
			return sameInText(f, other)
		}
		return f.Identity.Within(other.Identity)
	})
}

// remainsIn reports whether one of the later findings is f, or what is left of it.
func (f Finding) remainsIn(later []Finding) bool {
	return f.among(later) || slices.ContainsFunc(later, func(other Finding) bool { return other.among([]Finding{f}) })
}

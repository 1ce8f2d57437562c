package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/spec"
)

// A Comparison sorts failures by what an earlier run, the baseline, says of them.
type Comparison struct {
	// Started is when the baseline began.
	Started  time.Time `json:"started"`
	New      []Failure `json:"new"`
	Fixed    []Failure `json:"fixed"`
	Standing []Failure `json:"standing"`
}

// Against returns r with its failures sorted into new, fixed and standing ones. Its ExitCode is 1 only for new ones.
func (r Report) Against(baseline Report) Report {
	before := indexCells(baseline.Cells)
	r.Baseline = &Comparison{Started: baseline.Started, New: []Failure{}, Fixed: []Failure{}, Standing: []Failure{}}
	for _, c := range r.Cells {
		r.Baseline.add(c, before.counterpart(c))
	}
	return r
}

func (to *Comparison) add(now, before Cell) {
	roots, all := now.failures()
	oldRoots, oldAll := before.failures()
	earlier := len(to.New)
	for _, f := range roots {
		if f.among(oldAll) {
			to.Standing = append(to.Standing, now.failure(f))
		} else if now.Verdict == diagnose.Fail {
			to.New = append(to.New, now.failure(f))
		}
	}
	// A failure is fixed only if this run would have seen it.
	checksAsMuch := now.Verdict == diagnose.Pass || now.Provider == before.Provider || before.nodeless()
	stoppedAnew := now.Unfinished && len(to.New) > earlier
	if !now.Verdict.Judged() || !checksAsMuch || stoppedAnew {
		return
	}
	for _, f := range oldRoots {
		if !f.remainsIn(all) {
			to.Fixed = append(to.Fixed, now.failure(f))
		}
	}
}

// nodeless reports whether the cell ran on an API server alone.
func (c Cell) nodeless() bool { return c.Provider == "api" }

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

// A change is one of the three lists of a comparison, with each defect once.
type change struct {
	// Kind is "new", "fixed" or "standing".
	Kind    string
	Defects []defect
}

func (r Report) changes() []change {
	if r.Baseline == nil {
		return nil
	}
	index := map[spec.Key]int{}
	for i, c := range r.Cells {
		index[c.Key()] = i
	}
	list := func(kind string, failures []Failure) change {
		return change{kind, r.group(lists.Map(failures, func(f Failure) sighting {
			return sighting{Finding{Cause: cmp.Or(f.Cause, "no longer fails"), Object: f.Object, Identity: f.Identity}, f.Key, index[f.Key]}
		}))}
	}
	return []change{list("new", r.Baseline.New), list("fixed", r.Baseline.Fixed), list("standing", r.Baseline.Standing)}
}

// changeTally counts defects, and not the cells that have them: "Against the baseline: 1 new, 0 fixed, 2 standing".
func changeTally(changes []change) string {
	counts := lists.Map(changes, func(c change) string { return fmt.Sprintf("%d %s", len(c.Defects), c.Kind) })
	return "Against the baseline: " + strings.Join(counts, ", ")
}

// failing returns the test for whether a cell makes the exit status 1. A baseline excuses nothing in a release.
func (r Report) failing() func(Cell) bool {
	if r.Baseline == nil || r.Release {
		return func(c Cell) bool { return c.Verdict == diagnose.Fail }
	}
	news := map[spec.Key]bool{}
	for _, f := range r.Baseline.New {
		news[f.Key] = true
	}
	return func(c Cell) bool { return c.Verdict == diagnose.Fail && news[c.Key()] }
}

package report

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// A Comparison sorts failures by what an earlier run, the baseline, says of them.
type Comparison struct {
	// Started is when the baseline began.
	Started  time.Time `json:"started"`
	New      []Failure `json:"new"`
	Fixed    []Failure `json:"fixed"`
	Standing []Failure `json:"standing"`
}

// A Failure is one root cause in one cell.
type Failure struct {
	Addon string `json:"addon"`
	// Kubernetes is a minor, such as "1.34".
	Kubernetes string `json:"kubernetes"`
	Scenario   string `json:"scenario"`
	// Cause is empty where a cell failed without a finding. Object is then the known entry that no longer holds.
	Cause  string `json:"cause"`
	Object string `json:"object"`
}

func (f Failure) cell() cellKey { return cellKey{f.Addon, minor(f.Kubernetes), f.Scenario} }

// Against returns r with its failures sorted into new, fixed and standing ones. Its ExitCode is 1 only for new ones.
func (r Report) Against(baseline Report) Report {
	before := map[cellKey]Cell{}
	for _, c := range baseline.Cells {
		before[c.key()] = c
	}
	r.Baseline = &Comparison{Started: baseline.Started, New: []Failure{}, Fixed: []Failure{}, Standing: []Failure{}}
	for _, c := range r.Cells {
		r.Baseline.add(c, before[c.key()])
	}
	return r
}

func (to *Comparison) add(now, before Cell) {
	roots, all := now.failures()
	oldRoots, oldAll := before.failures()
	wasThere, isThere := matcher(oldAll, all), matcher(all, oldAll)
	for _, f := range roots {
		if wasThere(f) {
			to.Standing = append(to.Standing, f)
		} else if now.Verdict == Fail {
			to.New = append(to.New, f)
		}
	}
	// A provider that checks less may not have looked.
	if now.Verdict == Pass || now.Verdict.judged() && (now.Provider == before.Provider || before.Provider == "api") {
		to.Fixed = append(to.Fixed, slices.DeleteFunc(oldRoots, isThere)...)
	}
}

// matcher tells whether a failure of ours is among theirs: by its object's name, or else by the stem
// of a name that only they have.
func matcher(theirs, ours []Failure) func(Failure) bool {
	own, exact, stems := map[Failure]bool{}, map[Failure]bool{}, map[Failure]bool{}
	for _, f := range ours {
		own[f] = true
	}
	for _, f := range theirs {
		if exact[f] = true; !own[f] {
			stems[f.stem()] = true
		}
	}
	return func(f Failure) bool { return exact[f] || stems[f.stem()] }
}

func (f Failure) stem() Failure {
	f.Object = stem(f.Object)
	return f
}

func (c Cell) failure(cause, object string) Failure {
	return Failure{c.Addon, fmt.Sprintf("1.%d", minor(c.Kubernetes)), c.Scenario, cause, object}
}

// failures lists what a judged cell fails by: the root causes, and those with all their consequences.
func (c Cell) failures() (roots, all []Failure) {
	if c.Verdict != Fail && c.Verdict != Known {
		return nil, nil
	}
	var visit func(findings []Finding, root bool)
	visit = func(findings []Finding, root bool) {
		for _, f := range findings {
			if f.Severity == SeverityError {
				if all = append(all, c.failure(f.Cause, f.Object)); root {
					roots = append(roots, c.failure(f.Cause, f.Object))
				}
			}
			visit(f.Consequences, false)
		}
	}
	visit(c.Findings, true)
	var others []Failure
	for _, entry := range c.Unmatched {
		if c.Verdict == Fail && strings.HasPrefix(entry, "known: ") {
			others = append(others, c.failure("", entry))
		}
	}
	if c.Verdict == Fail && len(roots)+len(others) == 0 {
		others = append(others, c.failure("", c.Reason))
	}
	return append(roots, others...), append(all, others...)
}

package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
)

// lookups finds expected objects that are missing or do not meet their condition.
func lookups(j *judgement) {
	for _, l := range j.Check.Lookups {
		f := Finding{
			Cause: cause.ExpectationUnmet, Object: l.Object, patience: forever, nonspecific: true, unfit: !l.Smoke,
			Hint: "find in the add-on's logs why it did not get there, or correct the expectation",
		}
		switch {
		case l.Stale:
			f.Message = "The smoke workload cannot run again, because this object of its last run does not go away."
			f.Hint = "let users delete their objects: find in the add-on's logs why it holds this one"
			f.lacksProof = true
		case l.Unserved && l.Absent && j.wasServed(l):
			continue
		case l.Unserved:
			f.Message = fmt.Sprintf("The cluster has no kind %s in %s, so it cannot be looked for.", l.Object.Kind, l.APIVersion)
			f.Hint = "correct the expectation's apiVersion and kind, or install the CRD that defines them"
			f.lacksProof = true
		case l.Error != "":
			f.Message = "It could not be looked for."
			f.Evidence = []Line{{"error", l.Error}}
		case l.Absent && l.Holds:
			f.Message = "It should not exist, and does."
		case l.Absent || l.Holds:
			continue
		case l.Found:
			f.Message = fmt.Sprintf("It exists, but does not meet `%s`.", l.Where)
		default:
			f.Message = "It should exist, and does not."
		}
		f.Details = []string{f.Message}
		if l.State != "" {
			f.Evidence = []Line{{"state", l.State}}
		}
		f.Evidence = slices.Concat(f.Evidence, j.logsMentioning(l.Object.Kind))
		j.add(f)
	}
}

// wasServed reports whether a kind that is not served now went with a CRD during the cell.
func (j *judgement) wasServed(l evidence.Lookup) bool {
	_, was := j.Withdrawn.Kind(l.APIVersion, l.Object.Kind)
	return was
}

// logsMentioning gives the last lines of the add-on's logs that hold a word.
func (j *judgement) logsMentioning(word string) []Line {
	var lines []Line
	for _, p := range j.addonPods() {
		for _, c := range p.Containers {
			for _, line := range c.Log {
				aboutDryRun := strings.Contains(line, evidence.DryRunSuffix)
				if !aboutDryRun && strings.Contains(strings.ToLower(line), strings.ToLower(word)) {
					lines = append(lines, Line{"log", p.Name + ": " + line})
				}
			}
		}
	}
	return lines[max(0, len(lines)-3):]
}

package report

import (
	"slices"
	"strings"
)

// An Attempt is how a cell ended after other cells, where it ended otherwise alone.
type Attempt struct {
	After    []string  `json:"after"`
	Verdict  Verdict   `json:"verdict"`
	Reason   string    `json:"reason"`
	Findings []Finding `json:"findings"`
}

// AttemptFolder is the folder, inside a cell's evidence, that holds the evidence of its Attempt.
const AttemptFolder = "chained"

// Alone returns the result of a cell that was run again alone, with that of its chain if the two differ.
func Alone(alone, chained Cell) Cell {
	if alone.Verdict != chained.Verdict || !slices.Equal(errorCauses(alone.Findings), errorCauses(chained.Findings)) {
		alone.Chained = &Attempt{After: chained.After, Verdict: chained.Verdict, Reason: chained.Reason, Findings: chained.Findings}
	}
	return alone
}

func errorCauses(findings []Finding) (causes []string) {
	for _, f := range findings {
		if f.Severity == SeverityError {
			causes = append(causes, f.Cause)
		}
	}
	slices.Sort(causes)
	return slices.Compact(causes)
}

// String gives the outcome in a line: "fail after admission-down: crashloop".
func (a Attempt) String() string {
	why := Cell{Verdict: a.Verdict, Reason: a.Reason, Findings: a.Findings}.why()
	return strings.TrimSuffix(Plain(string(a.Verdict)+" after "+strings.Join(a.After, ", "))+": "+why, ": ")
}

// Before says what ran before the cell on the same install. It is empty for a cell that ran alone or first.
func (c Cell) Before() string {
	var parts []string
	if c.InstalledBy != "" {
		parts = append(parts, "the install that the cell "+c.InstalledBy+" made")
	}
	if len(c.After) > 0 {
		parts = append(parts, "the steps of "+strings.Join(c.After, ", "))
	}
	return Plain(strings.Join(parts, ", and "))
}

// varies reports whether the cell has had more than one outcome.
func (c Cell) varies() bool { return c.Flaky || c.Chained != nil }

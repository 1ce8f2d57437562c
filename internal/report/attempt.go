package report

import (
	"strings"

	"github.com/seatrial/seatrial/internal/diagnose"
)

// An Attempt is how a cell ended after other cells' steps, where it ended otherwise alone. Only stored reports have one.
type Attempt struct {
	After    []string         `json:"after"`
	Verdict  diagnose.Verdict `json:"verdict"`
	Reason   string           `json:"reason"`
	Findings []Finding        `json:"findings"`
}

// String gives the outcome in a line: "fail after admission-down: crashloop".
func (a Attempt) String() string {
	why := Cell{Verdict: a.Verdict, Reason: a.Reason, Findings: a.Findings}.why()
	return strings.TrimSuffix(Plain(string(a.Verdict)+" after "+strings.Join(a.After, ", "))+": "+why, ": ")
}

// Before says what ran before the cell on the same install. It is empty for a cell that made its own.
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

package report

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/diagnose"
)

// This file reads the reports of earlier releases, which have only text where a later one has lines, an identity or a list.

func (f Finding) stored() bool { return len(f.Identity.Objects) == 0 }

// subject is the finding's object, with * for a part of its name that is known to be generated.
func (f Finding) subject() string {
	if f.stored() {
		return f.Object
	}
	return f.Identity.Objects[0]
}

func (c Cell) stale() []string {
	if c.Stale != nil {
		return c.Stale
	}
	return slices.DeleteFunc(slices.Clone(c.Unmatched), func(entry string) bool { return !strings.HasPrefix(entry, "known: ") })
}

var storedLine = regexp.MustCompile(`(?s)^([a-z][a-z -]{0,15}):(?: |\n)(.*)$`)

func (f Finding) lines() []diagnose.Line {
	if f.Lines != nil {
		return f.Lines
	}
	lines := make([]diagnose.Line, len(f.Evidence))
	for i, text := range f.Evidence {
		lines[i].Text = text
		if match := storedLine.FindStringSubmatch(text); match != nil {
			lines[i] = diagnose.Line{Label: match[1], Text: match[2]}
		}
	}
	return lines
}

// sameInText compares two findings of one cause: by their objects, and by the errors that they quote.
func sameInText(f, other Finding) bool {
	if !f.standsFor(other.Object) && !other.standsFor(f.Object) {
		return false
	}
	if strings.HasPrefix(f.Object, "Release ") && !sameFile(f.File, other.File) {
		return false
	}
	theirs := other.errors()
	isNew := func(quote string) bool {
		return !slices.ContainsFunc(theirs, func(old string) bool { return strings.Contains(old, quote) || strings.Contains(quote, old) })
	}
	return len(theirs) == 0 || !slices.ContainsFunc(f.errors(), isNew)
}

func (f Finding) standsFor(object string) bool {
	prefix, generated := strings.CutSuffix(f.subject(), "*")
	return f.Object == object || generated && strings.HasPrefix(object, prefix)
}

// sameFile compares templates by their path in the chart, and manifests by name, since their path depends on the checkout.
func sameFile(a, b string) bool {
	if strings.Contains(a, "templates/") && strings.Contains(b, "templates/") {
		return a == b
	}
	return a == "" || b == "" || path.Base(a) == path.Base(b)
}

// incidental matches what differs between two occurrences of one error: the names of pods, UIDs, folders and numbers.
var incidental = regexp.MustCompile(`[Pp]ods? "[^"]+"|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[^\s"'(]*/|\b\d+`)

// errors lists what a finding quotes of an installer, the API server or a check, and the last words of a command.
func (f Finding) errors() (quotes []string) {
	lines := f.lines()
	for i, line := range lines {
		lastWords := f.Cause == cause.TestFailed && i == len(lines)-1
		if line.Label == "error" || line.Label == "field" || line.Label == "check" || lastWords {
			quotes = append(quotes, incidental.ReplaceAllString(strings.TrimSuffix(line.Text, "…"), ""))
		}
	}
	return quotes
}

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

package report

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// A Failure is one root cause in one cell.
type Failure struct {
	Key
	// Cause is empty where a cell failed without a finding. Object is then the known entry that no longer holds.
	Cause  string `json:"cause"`
	Object string `json:"object"`
}

// staleKnown labels an entry of Cell.Unmatched that comes from the matrix's known.
const staleKnown = "known: "

// failures lists what a judged cell fails by: the root causes, and those together with all their consequences.
func (c Cell) failures() (roots, all []Finding) {
	if c.Verdict != Fail && c.Verdict != Known {
		return nil, nil
	}
	isWarning := func(f Finding) bool { return f.Severity != SeverityError }
	roots = slices.DeleteFunc(slices.Clone(c.Findings), isWarning)
	all = slices.DeleteFunc(flatten(c.Findings), isWarning)
	if c.Verdict == Known {
		return roots, all
	}
	var others []Finding
	for _, entry := range c.Unmatched {
		if strings.HasPrefix(entry, staleKnown) {
			others = append(others, Finding{Object: entry})
		}
	}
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

func (c Cell) failure(f Finding) Failure { return Failure{c.Key(), f.Cause, f.Object} }

// matcher returns a test for whether one of our failures is among theirs. Objects are compared by name.
// A name that only they have also stands for the names that differ from it in generated parts.
func matcher(theirs, ours []Finding) func(Finding) bool {
	type subject struct{ cause, object string }
	own, candidates := map[subject]bool{}, map[subject][]Finding{}
	for _, f := range ours {
		own[subject{f.Cause, f.Object}] = true
	}
	for _, f := range theirs {
		exact, stemmed := subject{f.Cause, f.Object}, subject{f.Cause, stem(f.Object)}
		candidates[exact] = append(candidates[exact], f)
		if !own[exact] {
			candidates[stemmed] = append(candidates[stemmed], f)
		}
	}
	return func(f Finding) bool {
		return slices.ContainsFunc(candidates[subject{f.Cause, f.Object}], f.explainedBy) ||
			slices.ContainsFunc(candidates[subject{f.Cause, stem(f.Object)}], f.explainedBy)
	}
}

// explainedBy reports whether other, which has the same cause and object, is the same failure:
// it points at the same file, and quotes each error that f quotes.
func (f Finding) explainedBy(other Finding) bool {
	// A release is the object of all that is wrong with the package as a whole, so only the file tells those apart.
	if strings.HasPrefix(f.Object, "Release ") && !sameFile(f.File, other.File) {
		return false
	}
	theirs := other.errors()
	isNew := func(quote string) bool {
		return !slices.ContainsFunc(theirs, func(old string) bool { return strings.Contains(old, quote) || strings.Contains(quote, old) })
	}
	return len(theirs) == 0 || !slices.ContainsFunc(f.errors(), isNew)
}

// sameFile compares templates by their path in the chart, and manifests by name, since their path depends on the checkout.
func sameFile(a, b string) bool {
	if strings.Contains(a, "templates/") && strings.Contains(b, "templates/") {
		return a == b
	}
	return a == "" || b == "" || path.Base(a) == path.Base(b)
}

// incidental matches what differs between two occurrences of one error: folders, and numbers such as lines and ports.
var incidental = regexp.MustCompile(`[^\s"'(]*/|\b\d+`)

// errors lists the evidence that quotes an installer, the API server or a check, without its incidental parts.
func (f Finding) errors() (quotes []string) {
	for _, line := range f.Evidence {
		if r := evidenceRow(line); r.Label == "error" || r.Label == "field" || r.Label == "check" {
			quotes = append(quotes, incidental.ReplaceAllString(stem(strings.TrimSuffix(r.Text, "…")), ""))
		}
	}
	return quotes
}

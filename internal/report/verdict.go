package report

import (
	"fmt"
	"slices"
	"strings"
)

// ExitCode is the process's exit status: 1 if a cell failed, otherwise 3 if a cell
// could not be judged, otherwise 0. Against a baseline, only a new failure gives 1.
// A run with no cell gives 3, unless that is because nothing has changed.
func (r Report) ExitCode() int {
	if len(r.Cells) == 0 && r.ChangedSince == "" {
		return 3
	}
	code, failing := 0, r.failing()
	for _, c := range r.Cells {
		switch {
		case failing(c):
			return 1
		case c.Verdict.undecided():
			code = 3
		}
	}
	return code
}

// OK reports whether a cell with this verdict leaves the exit status at 0.
func (v Verdict) OK() bool {
	return v == Pass || v == NotApplicable || v == Known || v == Partial
}

// judged reports whether the add-on was put to the test.
func (v Verdict) judged() bool {
	return v == Pass || v == Fail || v == Known || v == Partial
}

// undecided reports whether the host or the lab kept the cell from being judged.
func (v Verdict) undecided() bool { return v != Fail && !v.OK() }

// untested reports whether no cell was judged.
func (r Report) untested() bool {
	return !slices.ContainsFunc(r.Cells, func(c Cell) bool { return c.Verdict.judged() })
}

const nothingTested = "Nothing was tested"

// notices are the sentences that every output must show, because its verdicts alone would mislead.
func (r Report) notices() (all []string) {
	if !slices.ContainsFunc(r.Cells, func(c Cell) bool { return c.Verdict != NotApplicable }) {
		all = append(all, nothingTested+", because no cell applies.")
	}
	if !r.Release { // whose qualification lists them
		for _, difference := range r.Differences {
			all = append(all, "These runs are not alike, since "+difference+".")
		}
	}
	return all
}

// tally counts the cells by verdict, the worst first: "3 cells: 1 fail, 2 pass".
func (r Report) tally() string {
	if len(r.Cells) == 0 {
		return "No cells"
	}
	count, flaky := map[Verdict]int{}, 0
	for _, c := range r.Cells {
		if count[c.Verdict]++; c.Flaky {
			flaky++
		}
	}
	var parts []string
	for _, v := range worstFirst {
		if count[v] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", count[v], v))
		}
	}
	tally := plural(len(r.Cells), "cell") + ": " + strings.Join(parts, ", ")
	if flaky > 0 {
		tally += fmt.Sprintf(" (%d flaky)", flaky)
	}
	return tally
}

// outcome says in a word or two what the exit status means.
func (r Report) outcome() string {
	switch r.ExitCode() {
	case 0:
		if r.untested() {
			return nothingTested
		}
		if r.Baseline != nil && len(r.Baseline.Standing) > 0 {
			return "No new failures"
		}
		return "Passed"
	case 1:
		return "Failed"
	}
	return "Incomplete"
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// some lists the first few of many names.
func some(names []string) string {
	const most = 5
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

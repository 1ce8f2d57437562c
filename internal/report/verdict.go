package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/lists"
)

// ExitCode is the process's exit status: 1 if a cell failed, otherwise 3 if the run lacks a proof, otherwise 0.
// Against a baseline, only a new failure gives 1.
func (r Report) ExitCode() int {
	switch {
	case slices.ContainsFunc(r.Cells, r.failing()):
		return 1
	case slices.ContainsFunc(r.Cells, func(c Cell) bool { return c.Verdict.Undecided() }), r.Shortfall() != "":
		return 3
	}
	return 0
}

// Shortfall says why the run does not pass although no cell is to blame. It is empty for any other run.
func (r Report) Shortfall() string {
	failing := r.failing()
	if slices.ContainsFunc(r.Cells, func(c Cell) bool { return failing(c) || c.Verdict.Undecided() }) {
		return ""
	}
	if r.untested() && !r.unchanged() {
		return r.whyUntested()
	}
	if q := r.qualification(); q != nil && q.refused {
		return "The release is not qualified: " + Plain(strings.Join(q.Obstacles, "; "))
	}
	return ""
}

// unchanged reports whether --changed-since has found no change.
func (r Report) unchanged() bool { return r.ChangedSince != "" && len(r.Cells)+r.Plan.Cells == 0 }

// untested reports whether no cell was judged.
func (r Report) untested() bool {
	return !slices.ContainsFunc(r.Cells, func(c Cell) bool { return c.Verdict.Judged() })
}

const nothingTested = "Nothing was tested"

func (r Report) whyUntested() string {
	switch {
	case r.unchanged():
		return nothingTested + ", because no add-on has changed since " + Plain(r.ChangedSince) + "."
	case len(r.Cells) == 0 && r.Plan.Sharded():
		return nothingTested + ", because this shard has no cell: use fewer shards."
	case slices.ContainsFunc(r.Cells, func(c Cell) bool { return c.Verdict != diagnose.NotApplicable }):
		return nothingTested + ", because no cell could be judged."
	}
	return nothingTested + ", because no cell applies."
}

// notices are the sentences that every output must show, because its verdicts alone would mislead.
func (r Report) notices() (all []string) {
	if r.untested() {
		all = append(all, r.whyUntested())
	}
	if !r.Release { // whose qualification lists them
		for _, difference := range r.Differences {
			all = append(all, "These runs are not alike, since "+difference+".")
		}
	}
	return append(all, r.previousNotices()...)
}

// tally counts the cells by verdict, the worst first: "3 cells: 1 fail, 2 pass".
func (r Report) tally() string {
	if len(r.Cells) == 0 {
		return "No cells"
	}
	count, flaky := map[diagnose.Verdict]int{}, 0
	for _, c := range r.Cells {
		if count[c.Verdict]++; c.Flaky {
			flaky++
		}
	}
	var parts []string
	for _, v := range diagnose.WorstFirst {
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

// outcome says in a few words what the exit status means.
func (r Report) outcome() string {
	has := func(test func(Cell) bool) bool { return slices.ContainsFunc(r.Cells, test) }
	switch {
	case has(r.failing()):
		return "Failed"
	// The cell that sums up an exploration is undecided where none of the others has run.
	case has(func(c Cell) bool { return c.Verdict.Undecided() && (c.Explored == nil || !r.untested()) }):
		return "Incomplete"
	case r.untested():
		return nothingTested
	case r.Shortfall() != "":
		return "Not qualified"
	case r.Release && r.isPart():
		return "Part of a release"
	case has(func(c Cell) bool { return c.Verdict == diagnose.Fail }):
		return "No new failures"
	case has(func(c Cell) bool { return c.Verdict == diagnose.Partial || c.Verdict.Judged() && c.nodeless() }):
		return "Partly checked"
	case !has(func(c Cell) bool { return c.Verdict == diagnose.Pass }):
		return "Only known failures"
	}
	return "Passed"
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// some lists the first few of many names.
func some(names []string) string { return lists.Brief(names, 5) }

// PreviousRelease says what "upgradeFrom: previous" turned out to be. It is empty for a cell that did not ask.
func (c Cell) PreviousRelease() string {
	if c.NoPrevious != "" {
		return "none, since " + c.NoPrevious
	}
	return c.Previous
}

// previousNotices names the previous release of each add-on once. Its variants mostly share it.
func (r Report) previousNotices() []string {
	var lines []string
	for _, c := range r.Cells {
		if release := c.PreviousRelease(); release != "" {
			addon, _, _ := strings.Cut(c.Addon, "/")
			lines = append(lines, "The previous release of "+addon+" is "+release+".")
		}
	}
	return lists.Sorted(lines)
}

// Fold makes one cell of its repeated runs. The first of the worst stands for them all, so that nothing is
// retried into a pass. A single run is returned as it is.
func Fold(runs []Cell) Cell {
	var worst Cell
	var verdicts []diagnose.Verdict
	for i, c := range runs {
		if verdicts = append(verdicts, c.Verdict); i == 0 || c.Verdict.Worse(worst.Verdict) {
			worst = c
		}
	}
	if len(runs) > 1 {
		worst.Runs = verdicts
		worst.Flaky = slices.Min(verdicts) != slices.Max(verdicts)
	}
	return worst
}

// runs lists the verdicts of a repeated cell: "pass, fail, pass".
func (c Cell) runs() string {
	words := lists.Map(c.Runs, func(v diagnose.Verdict) string { return string(v) })
	return Plain(strings.Join(words, ", "))
}

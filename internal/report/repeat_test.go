package report

import (
	"slices"
	"testing"

	"github.com/seatrial/seatrial/internal/diagnose"
)

func TestFold(t *testing.T) {
	for _, tc := range []struct {
		runs  []diagnose.Verdict
		worst int
		flaky bool
	}{
		{[]diagnose.Verdict{diagnose.Pass, diagnose.Pass}, 0, false},
		{[]diagnose.Verdict{diagnose.Fail, diagnose.Fail}, 0, false},
		{[]diagnose.Verdict{diagnose.Fail, diagnose.Pass, diagnose.Pass}, 0, true},
		{[]diagnose.Verdict{diagnose.Pass, diagnose.Error, diagnose.Fail, diagnose.Fail}, 2, true},
		{[]diagnose.Verdict{diagnose.Skipped, diagnose.Error, diagnose.Pass}, 1, true},
		{[]diagnose.Verdict{diagnose.Known, diagnose.Skipped}, 1, true},
		{[]diagnose.Verdict{diagnose.NotApplicable, diagnose.Pass, diagnose.Partial, diagnose.Known}, 3, true},
		{[]diagnose.Verdict{diagnose.Pass, ""}, 1, true},
	} {
		var runs []Cell
		for i, v := range tc.runs {
			runs = append(runs, Cell{Verdict: v, Seconds: float64(i)})
		}
		if got := Fold(runs); got.Seconds != float64(tc.worst) || got.Verdict != tc.runs[tc.worst] || got.Flaky != tc.flaky || !slices.Equal(got.Runs, tc.runs) {
			t.Errorf("%v: got %+v", tc.runs, got)
		}
	}
	if got := Fold([]Cell{unserved()}); got.Verdict != diagnose.Fail || got.Runs != nil {
		t.Errorf("one run: got %+v", got)
	}
}

func TestEveryOutputShowsFlaky(t *testing.T) {
	for _, worst := range []Cell{failed(30, "crashloop", "Job a/b"), passed("mine", 30, "install")} {
		c := Fold([]Cell{as(diagnose.NotApplicable, passed("mine", 30, "install")), worst})
		all, runs := outputs(t, of(c)), "not-applicable, "+string(worst.Verdict)
		all["cell"] = c.Text()
		wantIn(t, all, map[string][]string{
			"cell": {"install (flaky)", "  flaky  " + runs}, "summary": {"(flaky: " + runs + ")", "(1 flaky)"},
			"summary.md": {", flaky |", runs}, "index.html": {"<small>flaky</small>", "<dd>" + runs}, "junit.xml": {"flaky  " + runs},
			"annotations": {"::warning title=mine%3A flaky::"},
		})
	}
}

package main

import (
	"strings"
	"testing"

	"github.com/seatrial/seatrial/internal/report"
)

func TestCompare(t *testing.T) {
	cell := func(scenario string, verdict report.Verdict, causes ...string) report.Cell {
		c := report.Cell{Addon: "mine", Kubernetes: "v1.34.3", Scenario: scenario, Verdict: verdict}
		for _, cause := range causes {
			c.Findings = append(c.Findings, report.Finding{Cause: cause, Severity: report.SeverityError})
		}
		return c
	}
	broken := func(finding string) report.Cell {
		c := cell("upgrade", report.Error)
		c.Reason = brokenBefore + finding
		return c
	}
	for name, test := range map[string]struct {
		chained, fresh report.Cell
		want           string
	}{
		"the same causes in another order": {
			cell("uninstall", report.Fail, "leftover", "crashloop"), cell("uninstall", report.Fail, "crashloop", "leftover"), "",
		},
		"another cell":    {cell("install", report.Pass), cell("uninstall", report.Fail, "leftover"), ""},
		"a hidden defect": {cell("uninstall", report.Pass), cell("uninstall", report.Fail, "leftover"), "pass in a chain, and fail leftover"},
		"another cause": {
			cell("uninstall", report.Fail, "crashloop"), cell("uninstall", report.Fail, "leftover"), "fail crashloop in a chain, and fail leftover",
		},
		"the same broken older release": {broken("crashloop: Pod a"), broken("crashloop: Pod b"), ""},
		"another broken older release":  {broken("crashloop: Pod a"), broken("not-ready: Pod a"), "error crashloop in a chain"},
		"no verdict either way":         {cell("uninstall", report.Error), cell("uninstall", report.Error), "was not judged"},
	} {
		err := compare([]report.Cell{test.chained}, []report.Cell{test.fresh})
		if (err == nil) != (test.want == "") || err != nil && !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %q", name, err, test.want)
		}
	}
}

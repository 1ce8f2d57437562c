package run

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/fault"
	"github.com/seatrial/seatrial/internal/redact"
	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/spec"
)

func TestJudge(t *testing.T) {
	crash := diagnose.Finding{Cause: "crashloop", Object: evidence.Ref{Kind: "Deployment", Namespace: "a", Name: "b"}}
	denied, restarted := diagnose.Finding{Cause: "rbac-denied"}, diagnose.Finding{Cause: "restarted", Warning: true}
	entry := func(object string, causes ...string) []spec.Exception {
		return []spec.Exception{{Causes: causes, Object: object, Why: "reported"}}
	}
	crds := []diagnose.Finding{{Cause: "crd-not-upgraded", Object: evidence.Ref{Kind: "CRD", Name: "a"}, Others: []evidence.Ref{{Kind: "CRD", Name: "b"}}}}
	first, second := entry("CRD a", "crd-not-upgraded"), entry("CRD b", "crd-not-upgraded")
	nothing := fmt.Errorf("inject: %w", &fault.NotApplicableError{Why: "no webhook"})
	for name, c := range map[string]struct {
		cell      spec.Cell
		findings  []diagnose.Finding
		err       error
		verdict   report.Verdict
		reason    string
		unmatched int
	}{
		"a warning passes":                   {findings: []diagnose.Finding{restarted}, verdict: report.Pass},
		"an error fails":                     {findings: []diagnose.Finding{crash}, verdict: report.Fail},
		"exactly the known cause":            {cell: spec.Cell{Known: entry("Deployment */b", "crashloop")}, findings: []diagnose.Finding{crash, restarted}, verdict: report.Known, reason: "reported"},
		"known, and one more":                {cell: spec.Cell{Known: entry("", "crashloop")}, findings: []diagnose.Finding{crash, denied}, verdict: report.Fail},
		"known, but one fewer":               {cell: spec.Cell{Known: entry("", "crashloop", "rbac-denied")}, findings: []diagnose.Finding{crash}, verdict: report.Fail, reason: "with rbac-denied, and no longer", unmatched: 1},
		"known for another object":           {cell: spec.Cell{Known: entry("Job *", "crashloop")}, findings: []diagnose.Finding{crash}, verdict: report.Fail, reason: "no longer", unmatched: 1},
		"known, and mended":                  {cell: spec.Cell{Known: entry("", "crashloop")}, verdict: report.Fail, reason: "no longer", unmatched: 1},
		"allow that matches":                 {cell: spec.Cell{Allow: entry("", "restarted")}, findings: []diagnose.Finding{restarted}, verdict: report.Pass},
		"allow that does not":                {cell: spec.Cell{Allow: entry("", "leftover")}, verdict: report.Pass, unmatched: 1},
		"allow for what it cannot cover":     {cell: spec.Cell{Allow: entry("", "crashloop")}, findings: []diagnose.Finding{crash}, verdict: report.Fail, reason: "list it under known"},
		"known for each of its objects":      {cell: spec.Cell{Known: append(first, second...)}, findings: crds, verdict: report.Known, reason: "reported"},
		"known for its first object only":    {cell: spec.Cell{Known: first}, findings: crds, verdict: report.Fail},
		"known for its second object only":   {cell: spec.Cell{Known: second}, findings: crds, verdict: report.Fail},
		"nothing to act on":                  {err: nothing, verdict: report.NotApplicable, reason: "no webhook"},
		"nothing to act on hides no failure": {findings: []diagnose.Finding{crash}, err: nothing, verdict: report.Fail},
		"the lab failed":                     {cell: spec.Cell{Known: entry("", "crashloop")}, findings: []diagnose.Finding{crash}, err: errors.New("node died"), verdict: report.Error, reason: "node died"},
		"the host cannot":                    {err: fmt.Errorf("%w: cgroup", cluster.ErrUnsupported), verdict: report.Skipped, reason: "cgroup"},
	} {
		verdict, reason, unmatched := judge(c.cell, c.findings, c.err)
		if verdict != c.verdict || !strings.Contains(reason, c.reason) || c.reason == "" && reason != "" || len(unmatched) != c.unmatched {
			t.Errorf("%s: got %s, %q, %q; want %s, %q and %d unmatched", name, verdict, reason, unmatched, c.verdict, c.reason, c.unmatched)
		}
	}
}

func TestFindingsAreRedactedBeforeTheyAreCut(t *testing.T) {
	r := &cellRun{redactor: new(redact.Redactor)}
	r.redactor.Learn("canary-canary")
	leak := diagnose.Finding{Message: "canary-canary", Evidence: []diagnose.Line{{Label: "error", Text: strings.Repeat("x", longestLine-8) + "canary-canary" + strings.Repeat("y", 50)}}}
	root := leak
	root.Consequences = []diagnose.Finding{leak}
	if got := fmt.Sprintf("%+v", r.finding(root)); strings.Contains(got, "canary") || strings.Contains(got, "yyy") {
		t.Errorf("the finding is %s", got)
	}
}

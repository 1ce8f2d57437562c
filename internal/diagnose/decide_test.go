package diagnose

import (
	"errors"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

func TestDecide(t *testing.T) {
	crash := Finding{Cause: "crashloop", Object: evidence.Ref{Kind: "Deployment", Namespace: "a", Name: "b"}}
	denied, restarted := Finding{Cause: "rbac-denied"}, Finding{Cause: "restarted", Warning: true}
	entry := func(object string, causes ...string) []spec.Exception {
		return []spec.Exception{{Causes: causes, Object: object, Why: "reported"}}
	}
	crds := []Finding{{Cause: "crd-not-upgraded", Object: evidence.Ref{Kind: "CRD", Name: "a"}, Others: []evidence.Ref{{Kind: "CRD", Name: "b"}}}}
	first, second := entry("CRD a", "crd-not-upgraded"), entry("CRD b", "crd-not-upgraded")
	for name, c := range map[string]struct {
		policy    Policy
		findings  []Finding
		outcome   Outcome
		verdict   Verdict
		reason    string
		unmatched int
	}{
		"a warning passes":                   {findings: []Finding{restarted}, verdict: Pass},
		"an error fails":                     {findings: []Finding{crash}, verdict: Fail},
		"exactly the known cause":            {policy: Policy{Known: entry("Deployment */b", "crashloop")}, findings: []Finding{crash, restarted}, verdict: Known, reason: "reported"},
		"known, and one more":                {policy: Policy{Known: entry("", "crashloop")}, findings: []Finding{crash, denied}, verdict: Fail},
		"known, but one fewer":               {policy: Policy{Known: entry("", "crashloop", "rbac-denied")}, findings: []Finding{crash}, verdict: Fail, reason: "with rbac-denied, and no longer", unmatched: 1},
		"known for another object":           {policy: Policy{Known: entry("Job *", "crashloop")}, findings: []Finding{crash}, verdict: Fail, reason: "another way than is listed, and no longer", unmatched: 1},
		"known, and mended":                  {policy: Policy{Known: entry("", "crashloop")}, verdict: Fail, reason: "no longer", unmatched: 1},
		"allow that matches":                 {policy: Policy{Allow: entry("", "restarted")}, findings: []Finding{restarted}, verdict: Pass},
		"allow that does not":                {policy: Policy{Allow: entry("", "leftover")}, verdict: Pass, unmatched: 1},
		"allow for what it cannot cover":     {policy: Policy{Allow: entry("", "crashloop")}, findings: []Finding{crash}, verdict: Fail, reason: "list it under known"},
		"known for each of its objects":      {policy: Policy{Known: append(first, second...)}, findings: crds, verdict: Known, reason: "reported"},
		"known for its first object only":    {policy: Policy{Known: first}, findings: crds, verdict: Fail},
		"known for its second object only":   {policy: Policy{Known: second}, findings: crds, verdict: Fail},
		"nothing to act on":                  {outcome: Outcome{NotApplicable: "no webhook"}, verdict: NotApplicable, reason: "no webhook"},
		"nothing to act on hides no failure": {findings: []Finding{crash}, outcome: Outcome{NotApplicable: "no webhook"}, verdict: Fail},
		"the infrastructure failed":          {policy: Policy{Known: entry("", "crashloop")}, findings: []Finding{crash}, outcome: Outcome{Err: errors.New("node died")}, verdict: Error, reason: "node died"},
		"only a part was checked":            {policy: Policy{Partial: true, Narrow: true, Known: entry("", "crashloop"), Allow: entry("", "leftover")}, verdict: Partial},
		"the host cannot":                    {outcome: Outcome{Skipped: "cgroup"}, verdict: Skipped, reason: "cgroup"},
	} {
		c.outcome.Findings = c.findings
		d := Decide(c.outcome, c.policy)
		if stale := strings.Contains(c.reason, "no longer"); stale != (len(d.Stale) > 0) {
			t.Errorf("%s: the stale entries are %q", name, d.Stale)
		}
		verdict, reason, unmatched := d.Verdict, d.Reason, d.Unmatched
		if verdict != c.verdict || !strings.Contains(reason, c.reason) || c.reason == "" && reason != "" || len(unmatched) != c.unmatched {
			t.Errorf("%s: got %s, %q, %q; want %s, %q and %d unmatched", name, verdict, reason, unmatched, c.verdict, c.reason, c.unmatched)
		}
	}
}

func TestErrorsComeBeforeWarnings(t *testing.T) {
	root := Finding{Cause: "crashloop", Consequences: []Finding{{Cause: "not-ready"}}}
	got := Decide(Outcome{Findings: []Finding{{Cause: "restarted", Warning: true}, root}}, Policy{}).Findings
	if got[0].Severity != SeverityError || got[0].Consequences[0].Severity != SeverityError || got[1].Severity != SeverityWarning {
		t.Errorf("got %+v", got)
	}
}

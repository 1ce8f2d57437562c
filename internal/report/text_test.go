package report

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/seatrial/seatrial/internal/diagnose"
)

func TestText(t *testing.T) {
	for name, tc := range map[string]struct {
		cell Cell
		want string
	}{
		"a failure": {unserved(), `
FAIL volcano · v1.23.6 · install                                                     21s
  runtime-api-unserved  Deployment volcano-system/volcano-admission
    It calls admissionregistration.k8s.io/v1beta1, which Kubernetes removed in 1.22, so its
    webhooks were never registered. Its pods are Ready all the same.
    audit  POST /apis/admissionregistration.k8s.io/v1beta1/validatingwebhookconfigurations → 404
    fix    use admissionregistration.k8s.io/v1, served since 1.16
  again  seatrial run --addon volcano --k8s 1.23 --scenario install --images ./images --keep-failed
`},
		"a pass": {Cell{Addon: "a", Kubernetes: "v1.34.0", Scenario: "b", Verdict: diagnose.Pass, Seconds: 61, Again: "seatrial run"}, `
PASS a · v1.34.0 · b                                                                1m1s
`},
		"what a pass has seen": {Cell{Addon: "a", Kubernetes: "v1.34.0", Scenario: "b", Verdict: diagnose.Pass, WatchedSeconds: 21, Kept: []string{"Lease l: a lock"}}, `
PASS a · v1.34.0 · b                                                                  0s
  watched  its containers stayed up for 21s
  kept   Lease l: a lock
`},
		"not applicable": {Cell{Addon: "a", Kubernetes: "v1.34.0", Scenario: "b", Verdict: diagnose.NotApplicable, Reason: "no webhook"}, `
N/A  a · v1.34.0 · b                                                                  0s
  no webhook
`},
		"everything": {Cell{
			Addon: "a", Kubernetes: "v1.34.0", Scenario: "b", Verdict: diagnose.Fail,
			Findings: []Finding{{
				Cause: "crashloop", Severity: diagnose.SeverityError, Object: "Pod x", Message: "It exits.", Context: "admission-down",
				File: "pod.yaml", Line: 3, Evidence: []string{"log: panic: no\r\n\tmain.go:3\n", "No label: here"},
				Consequences: []Finding{{Cause: "expectation-unmet", Severity: diagnose.SeverityError, Object: "Queue q", Message: "It is absent."}},
			}, {Cause: "leftover", Severity: diagnose.SeverityWarning, Object: "Secret s", Allowed: "the CA"}},
			NotExercised: []string{"webhook w"}, Unmatched: []string{"allow restarted"}, Kubeconfig: "/k", Again: "seatrial run",
		}, `
FAIL a · v1.34.0 · b                                                                  0s
  crashloop  Pod x
    It exits.
    file     pod.yaml:3
    context  admission-down
    log      panic: no
              main.go:3
             No label: here
    ↳ expectation-unmet  Queue q
      It is absent.
  allowed  1 finding
  not exercised  webhook w
  unmatched  allow restarted
  kept   KUBECONFIG=/k
  again  seatrial run
`},
	} {
		if diff := cmp.Diff(tc.want[1:], tc.cell.Text()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestSummary(t *testing.T) {
	want := `fail     volcano · v1.23.6 · install  runtime-api-unserved
known    mine · v1.9.1 · install  leftover
error    mine · v1.30.0 · restart  the node died
skipped  mine · v1.15.0 · install  needs cgroup v1
Failed in 1m15s. 7 cells: 1 fail, 1 error, 1 skipped, 1 known, 1 partial, 1 pass, 1 not-applicable.
`
	if diff := cmp.Diff(want, mixed().Summary()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestExitCode(t *testing.T) {
	for _, tc := range []struct {
		verdicts []diagnose.Verdict
		want     int
	}{
		{nil, 3},
		{[]diagnose.Verdict{diagnose.Pass, diagnose.Known, diagnose.Partial, diagnose.NotApplicable}, 0},
		{[]diagnose.Verdict{diagnose.NotApplicable}, 3},
		{[]diagnose.Verdict{diagnose.Pass, diagnose.Skipped}, 3},
		{[]diagnose.Verdict{diagnose.NotApplicable, diagnose.Error}, 3},
		{[]diagnose.Verdict{diagnose.Pass, ""}, 3},
		{[]diagnose.Verdict{diagnose.Error, diagnose.Fail, diagnose.Skipped}, 1},
	} {
		var r Report
		for _, v := range tc.verdicts {
			r.Cells = append(r.Cells, Cell{Verdict: v})
		}
		if got := r.ExitCode(); got != tc.want {
			t.Errorf("%v: exit status %d, want %d", tc.verdicts, got, tc.want)
		}
	}
}

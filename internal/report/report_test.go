package report

import "time"

// unserved is a failure with one of everything that a short report has.
func unserved() Cell {
	return Cell{
		Addon: "volcano", Kubernetes: "v1.23.6", Scenario: "install", Provider: "kind", Verdict: Fail, Seconds: 21.4,
		Again: "seatrial run --addon volcano --k8s 1.23 --scenario install --images ./images --keep-failed",
		Findings: []Finding{{
			Cause: "runtime-api-unserved", Severity: SeverityError, Object: "Deployment volcano-system/volcano-admission",
			Message: "It calls admissionregistration.k8s.io/v1beta1, which Kubernetes removed in 1.22, so its " +
				"webhooks were never registered. Its pods are Ready all the same.",
			Evidence: []string{"audit: POST /apis/admissionregistration.k8s.io/v1beta1/validatingwebhookconfigurations → 404"},
			Hint:     "use admissionregistration.k8s.io/v1, served since 1.16",
		}},
	}
}

// mixed has a cell of each verdict.
func mixed() Report {
	cell := func(version, scenario string, v Verdict, reason string) Cell {
		return Cell{Addon: "mine", Kubernetes: version, Scenario: scenario, Verdict: v, Reason: reason, Seconds: 2}
	}
	known := cell("v1.9.1", "install", Known, "")
	known.Findings = []Finding{{Cause: "leftover", Severity: SeverityError, Consequences: []Finding{{Cause: "not-ready"}}}}
	failed := unserved()
	failed.Evidence = "cells/a b"
	failed.Timeline = []Span{{"step", "install", 0, 10.7}, {"fault", "admission-down", 10.7, 10.7}}
	return Report{
		SchemaVersion: SchemaVersion, Seatrial: "v0.1.0", Started: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC), Seconds: 75,
		Cells: []Cell{
			failed,
			cell("v1.34.0", "install", Pass, ""),
			cell("v1.34.0", "restart", NotApplicable, "nothing runs"),
			known,
			cell("v1.30.0", "install", Partial, ""),
			cell("v1.30.0", "restart", Error, "the node died\nat noon"),
			cell("v1.15.0", "install", Skipped, "needs cgroup v1"),
		},
	}
}

// everywhere puts text into every field that comes from outside.
func everywhere(text string) Report {
	f := Finding{
		Cause: text, Severity: Severity(text), Object: text, Message: text, Evidence: []string{"log: " + text, text},
		Hint: text, Context: text, File: text, Allowed: text,
	}
	f.Consequences = []Finding{f}
	return Report{Seatrial: text, Profile: text, Cells: []Cell{{
		Addon: text, Kubernetes: text, Scenario: text, Provider: text, Verdict: Verdict(text), Reason: text,
		Findings: []Finding{f}, NotExercised: []string{text}, Unmatched: []string{text},
		Again: text, Evidence: text, Kubeconfig: text, NodeImage: text,
		Sources: []Source{{text, text, text, text}}, Images: []Image{{text, text, text, text, NotYetPublished}},
		Timeline: []Span{{Kind: text, Name: text}},
	}}}
}

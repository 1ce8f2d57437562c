package report

import (
	"encoding/json"
	"time"

	"github.com/seatrial/seatrial/internal/diagnose"
)

// unserved is a failure with one of everything that a short report has.
func unserved() Cell {
	return Cell{
		Addon: "volcano", Kubernetes: "v1.23.6", Scenario: "install", Provider: "kind", Verdict: diagnose.Fail, Seconds: 21.4,
		Again: "seatrial run --addon volcano --k8s 1.23 --scenario install --images ./images --keep-failed",
		Findings: []Finding{{
			Cause: "runtime-api-unserved", Severity: diagnose.SeverityError, Object: "Deployment volcano-system/volcano-admission",
			Message: "It calls admissionregistration.k8s.io/v1beta1, which Kubernetes removed in 1.22, so its " +
				"webhooks were never registered. Its pods are Ready all the same.",
			Evidence: []string{"audit: POST /apis/admissionregistration.k8s.io/v1beta1/validatingwebhookconfigurations → 404"},
			Hint:     "use admissionregistration.k8s.io/v1, served since 1.16",
		}},
	}
}

// mixed has a cell of each verdict.
func mixed() Report {
	cell := func(version, scenario string, v diagnose.Verdict, reason string) Cell {
		return Cell{Addon: "mine", Kubernetes: version, Scenario: scenario, Verdict: v, Reason: reason, Seconds: 2}
	}
	known := cell("v1.9.1", "install", diagnose.Known, "")
	known.Findings = []Finding{{Cause: "leftover", Severity: diagnose.SeverityError, Consequences: []Finding{{Cause: "not-ready"}}}}
	failed := unserved()
	failed.Evidence = "cells/a b"
	failed.Timeline = []Span{{"step", "install", 0, 10.7}, {"fault", "admission-down", 10.7, 10.7}}
	return Report{
		SchemaVersion: SchemaVersion, Seatrial: "v0.1.0", Started: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC), Seconds: 75,
		Cells: []Cell{
			failed,
			cell("v1.34.0", "install", diagnose.Pass, ""),
			cell("v1.34.0", "restart", diagnose.NotApplicable, "nothing runs"),
			known,
			cell("v1.30.0", "install", diagnose.Partial, ""),
			cell("v1.30.0", "restart", diagnose.Error, "the node died\nat noon"),
			cell("v1.15.0", "install", diagnose.Skipped, "needs cgroup v1"),
		},
	}
}

// everywhere puts text into every field that comes from outside, in a cell of each way of being shown.
func everywhere(text string) Report {
	f := Finding{
		Cause: text, Severity: diagnose.Severity(text), Object: text, Message: text, Evidence: []string{"log: " + text, text},
		Hint: text, Context: text, File: text, Path: text, Line: 1, Allowed: text,
	}
	f.Consequences = []Finding{f}
	values, _ := json.Marshal(map[string]string{text: text})
	odd := Cell{
		Addon: text, Kubernetes: text, Scenario: text, Provider: text, Verdict: diagnose.Verdict(text), Reason: text,
		Findings: []Finding{f}, NotExercised: []string{text}, Unmatched: []string{text, "known: " + text},
		Again: text, Evidence: text, Kubeconfig: text, NodeImage: text, NodeImageID: text, Claimed: []string{text},
		Sources: []Source{{text, text, text, text, text}}, Timeline: []Span{{Kind: text, Name: text}},
		Images:    []Image{{text, text, text, text, NotYetPublished}, {Public: Visibility(text)}},
		Installer: text, InstallerVersion: text, FromInstaller: text, From: text,
		Values: values, Runs: []diagnose.Verdict{diagnose.Verdict(text), diagnose.Pass}, Flaky: true,
	}
	f.Severity = diagnose.SeverityError
	failed, known := odd, odd
	failed.Kubernetes, failed.Verdict, failed.Findings = "v1.30."+text, diagnose.Fail, []Finding{f}
	known.Kubernetes, known.Verdict, known.Findings = "v1.31."+text, diagnose.Known, []Finding{f}
	r := Report{Seatrial: text, Profile: text, Release: true, Differences: []string{text}, Cells: []Cell{odd, failed, known}}
	return r.Against(Report{Cells: []Cell{known}})
}

// failed has an error for each pair of a cause and an object.
func failed(minor int, pairs ...string) Cell {
	c := passed("mine", minor, "install")
	for c.Verdict = diagnose.Fail; len(pairs) > 0; pairs = pairs[2:] {
		c.Findings = append(c.Findings, Finding{Cause: pairs[0], Severity: diagnose.SeverityError, Object: pairs[1]})
	}
	return c
}

func as(v diagnose.Verdict, c Cell) Cell {
	c.Verdict = v
	return c
}

func of(cells ...Cell) Report { return Report{Cells: cells} }

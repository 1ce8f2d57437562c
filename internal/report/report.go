// Package report holds the result of a run, and writes it for people and for machines.
package report

import "time"

// SchemaVersion is the version of report.json.
const SchemaVersion = 1

// A Report is the content of report.json.
type Report struct {
	SchemaVersion int       `json:"schemaVersion"`
	Seatrial      string    `json:"seatrial"`
	Profile       string    `json:"profile,omitempty"`
	Started       time.Time `json:"started"`
	Seconds       float64   `json:"seconds"`
	Cells         []Cell    `json:"cells"`
}

// A Verdict is the outcome of a cell.
type Verdict string

// The verdicts.
const (
	Pass          Verdict = "pass"
	NotApplicable Verdict = "not-applicable"
	Known         Verdict = "known"
	Partial       Verdict = "partial"
	Fail          Verdict = "fail"
	Skipped       Verdict = "skipped"
	Error         Verdict = "error"
)

// A Cell is the result of one add-on on one Kubernetes version in one scenario.
type Cell struct {
	Addon      string    `json:"addon"`
	Kubernetes string    `json:"kubernetes"`
	Scenario   string    `json:"scenario"`
	Provider   string    `json:"provider"`
	Verdict    Verdict   `json:"verdict"`
	Reason     string    `json:"reason"`
	Seconds    float64   `json:"seconds"`
	Findings   []Finding `json:"findings"`

	// NotExercised lists what the cell could not try.
	NotExercised []string `json:"notExercised,omitempty"`
	// Unmatched lists the allow and known entries that matched no finding.
	Unmatched []string `json:"unmatched,omitempty"`
	// Again is the shell command that repeats the cell.
	Again string `json:"again,omitempty"`
	// Evidence is the cell's folder, relative to report.json.
	Evidence string `json:"evidence,omitempty"`
	// Kubeconfig is set when the cell's cluster was kept.
	Kubeconfig string   `json:"kubeconfig,omitempty"`
	NodeImage  string   `json:"nodeImage,omitempty"`
	Claimed    []string `json:"claimed,omitempty"`
	Sources    []Source `json:"sources,omitempty"`
	Images     []Image  `json:"images,omitempty"`
	Timeline   []Span   `json:"timeline,omitempty"`
}

// A Severity says whether a finding fails its cell.
type Severity string

// The severities.
const (
	SeverityError   Severity = "error"
	SeverityWarning Severity = "warning"
)

// A Finding is a cause, the object at fault, the evidence for it and what to change.
type Finding struct {
	Cause    string   `json:"cause"`
	Severity Severity `json:"severity"`
	Object   string   `json:"object"`
	Message  string   `json:"message"`
	// Evidence lines start with a label, such as "audit", "event" or "log", and a colon.
	Evidence []string `json:"evidence"`
	Hint     string   `json:"hint"`

	// Context names the fault that was in force.
	Context string `json:"context,omitempty"`
	// File and Line point at the template or manifest, where one is at fault.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// Allowed holds the reason of the allow entry that made this finding a warning.
	Allowed      string    `json:"allowed,omitempty"`
	Consequences []Finding `json:"consequences,omitempty"`
}

// A Source is a chart, manifest or kustomization that the cell installed.
type Source struct {
	// Role is "addon", "previous" or "prerequisite".
	Role   string `json:"role"`
	Name   string `json:"name"`
	Digest string `json:"digest,omitempty"`
	// Mirror is the local copy that stood in for it.
	Mirror string `json:"mirror,omitempty"`
}

// An Image is a container image that the cell asked for.
type Image struct {
	Name string `json:"name"`
	// Origin is "override", "archive", "upstream", "cache", "node" or "missing".
	Origin string `json:"origin"`
	// From names the archive, the registry or the --image reference.
	From   string `json:"from,omitempty"`
	Digest string `json:"digest,omitempty"`
}

// A Span is one entry of a cell's timeline.
type Span struct {
	// Kind is "step", "fault" or "restart".
	Kind string `json:"kind"`
	Name string `json:"name"`
	// Start is in seconds from the cell's start.
	Start   float64 `json:"start"`
	Seconds float64 `json:"seconds"`
}

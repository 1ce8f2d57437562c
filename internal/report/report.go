// Package report holds the result of a run, and writes it for people and for machines.
package report

import (
	"encoding/json"
	"time"

	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

// SchemaVersion is the version of report.json.
const SchemaVersion = 1

// A Report is the content of report.json.
type Report struct {
	SchemaVersion int       `json:"schemaVersion"` // 1
	Seatrial      string    `json:"seatrial"`      // Seatrial's version
	Profile       string    `json:"profile,omitempty"`
	Started       time.Time `json:"started"`
	Seconds       float64   `json:"seconds"` // once merged, for how long any of the runs was going
	// Plan says which part of which plan the cells are.
	Plan spec.Part `json:"plan,omitzero"`
	// Release is set for a run of the release profile.
	Release bool `json:"release,omitempty"`
	// Part is set for a release run that was asked for only some of the profile's cells. A merged report is never a part.
	Part bool `json:"part,omitempty"`
	// ChangedSince is the revision of --changed-since. Such a run may have no cell.
	ChangedSince string `json:"changedSince,omitempty"`
	// Filtered is set where the filters of a Go suite have left out cells of the plan.
	Filtered bool `json:"filtered,omitempty"`
	// Required is the whole profile, in a release run.
	Required Requirement `json:"required,omitzero"`
	// Differences says in what the runs of a merged report were not alike.
	Differences []string `json:"differences,omitempty"`
	// Baseline is the comparison with --baseline.
	Baseline *Comparison `json:"baseline,omitempty"`
	Cells    []Cell      `json:"cells"`
}

// A Requirement is the whole release profile, however much of it the flags selected.
type Requirement struct {
	// Digest is equal for runs with the same matrix, values and images.
	Digest string `json:"digest,omitempty"`
	// Cells are those that apply.
	Cells []spec.Key `json:"cells,omitempty"`
	// Unknown says why the profile could not be planned.
	Unknown string `json:"unknown,omitempty"`
}

// A Cell is the result of one add-on on one Kubernetes version in one scenario.
type Cell struct {
	Addon      string           `json:"addon"`
	Kubernetes string           `json:"kubernetes"` // such as v1.34.3
	Scenario   string           `json:"scenario"`
	Provider   string           `json:"provider"`
	Verdict    diagnose.Verdict `json:"verdict"`
	Reason     string           `json:"reason"`   // why, where the findings do not say
	Seconds    float64          `json:"seconds"`  // without the wait for a cluster, which is on the timeline
	Findings   []Finding        `json:"findings"` // root causes and warnings

	// Installer, at InstallerVersion, put the release in. DefaultInstaller is set where Seatrial chose it.
	Installer        string `json:"installer,omitempty"`
	InstallerVersion string `json:"installerVersion,omitempty"`
	DefaultInstaller bool   `json:"defaultInstaller,omitempty"`
	// FromInstaller installed the older release, if that is another one. From names that release, if upgradeFrom lists several. Setting
	// has the values that explore added.
	FromInstaller string `json:"fromInstaller,omitempty"`
	From          string `json:"from,omitempty"`
	Setting       string `json:"setting,omitempty"`
	// Previous names the release that "upgradeFrom: previous" found, such as its tag.
	Previous string `json:"previous,omitempty"`
	// NoPrevious says why it found none.
	NoPrevious string `json:"noPrevious,omitempty"`
	// Explored is set in the cell that sums up an exploration.
	Explored *Exploration `json:"explored,omitempty"`

	// WatchedSeconds is how long all the add-on's containers were seen to stay up. A crash after that would have been missed.
	WatchedSeconds float64 `json:"watchedSeconds,omitempty"`
	// Kept lists what an uninstall has left by design, and why.
	Kept []string `json:"kept,omitempty"`
	// NotExercised lists what the cell could not try.
	NotExercised []string `json:"notExercised,omitempty"`
	// TestsNotRun lists the chart's own tests that could not be run.
	TestsNotRun []string `json:"testsNotRun,omitempty"`
	// Unfinished is set where a failure left an operation, a check or a later step undone.
	Unfinished bool `json:"unfinished,omitempty"`
	// Unmatched lists the allow and known entries that matched no finding.
	Unmatched []string `json:"unmatched,omitempty"`
	// Stale lists those of them that are under known, and so fail the cell.
	Stale []string `json:"stale,omitempty"`
	// Again is the shell command that repeats the cell.
	Again string `json:"again,omitempty"`
	// Evidence is the cell's folder, relative to report.json.
	Evidence string `json:"evidence,omitempty"`
	// Kubeconfig leads into the cluster that --keep-failed kept.
	Kubeconfig string   `json:"kubeconfig,omitempty"`
	NodeImage  string   `json:"nodeImage,omitempty"`
	Claimed    []string `json:"claimed,omitempty"` // the versions that the add-on claims, unless it claims all
	Sources    []Source `json:"sources,omitempty"`
	Images     []Image  `json:"images,omitempty"`
	Timeline   []Span   `json:"timeline,omitempty"`
	// NodeImageID is the digest of the node image that ran.
	NodeImageID string `json:"nodeImageID,omitempty"`
	// Kubelet is the version of the kubelet, where it is not that of the control plane.
	Kubelet string `json:"kubelet,omitempty"`
	// Values are the chart values that were given, redacted.
	Values json.RawMessage `json:"values,omitempty"`
	// ValuesDigest is equal for the cells of an add-on that were given the same values.
	ValuesDigest string `json:"valuesDigest,omitempty"`
	// Runs has the verdict of each run under --repeat, and Flaky is set where they differ.
	Runs  []diagnose.Verdict `json:"runs,omitempty"`
	Flaky bool               `json:"flaky,omitempty"`
	// InstalledBy is the scenario of the cell whose install this one used.
	InstalledBy string `json:"installedBy,omitempty"`
	// After lists the scenarios whose steps ran on that install before this one's. Only stored reports have it.
	After []string `json:"after,omitempty"`
	// Chained is set where the cell ended otherwise after other cells than alone. Only stored reports have it.
	Chained *Attempt `json:"chained,omitempty"`
}

// A Finding is a cause, the object at fault, the evidence for it and what to change.
type Finding struct {
	Cause    string            `json:"cause"`
	Severity diagnose.Severity `json:"severity"` // error, which fails the cell, or warning
	Object   string            `json:"object"`
	Message  string            `json:"message"`
	// Evidence has the Lines as text: the label, a colon and the rest.
	Evidence []string `json:"evidence"`
	Hint     string   `json:"hint"` // what to change

	// Ref is Object, and Lines is Evidence, in their parts. Identity tells the defect from others of its cause.
	// A report of an earlier release has none of the three.
	Ref      evidence.Ref      `json:"ref,omitzero"`
	Lines    []diagnose.Line   `json:"lines,omitempty"`
	Identity evidence.Identity `json:"identity,omitzero"`

	// Context names the fault that was in force.
	Context string `json:"context,omitempty"`
	// File and Line point at the template or manifest, where one is at fault.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// Path is File as seen from the working directory, where it is one of the user's own.
	Path string `json:"path,omitempty"`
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
	// ID is equal for the same source of an add-on in every checkout, whatever its content.
	ID string `json:"id,omitempty"`
}

// An Image is a container image that the cell asked for.
type Image struct {
	Name string `json:"name"`
	// Origin is "override", "archive", "upstream", "cache", "node" or "missing".
	Origin string `json:"origin"`
	// From names the archive, the registry or the --image reference.
	From   string `json:"from,omitempty"`
	Digest string `json:"digest,omitempty"`
	// Public is "published" or "not yet published". Only a release run asks.
	Public Visibility `json:"public,omitempty"`
}

// A Visibility says whether anybody can pull an image.
type Visibility string

// The publicities. An image that is neither is the finding image-missing.
const (
	Published       Visibility = "published"
	NotYetPublished Visibility = "not yet published"
)

// A Span is one entry of a cell's timeline.
type Span struct {
	// Kind is "cluster", "step", "fault" or "restart".
	Kind string `json:"kind"`
	Name string `json:"name"`
	// Start is in seconds from the cell's start.
	Start   float64 `json:"start"`
	Seconds float64 `json:"seconds"`
}

package evidence

import (
	"slices"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/internal/spec"
)

// A Check is one expect step: what it asks for, and what its probes have seen so far.
type Check struct {
	Names []spec.Check `json:"names,omitempty"`
	Start time.Time    `json:"start"`
	// Hold is the time until which all must go on holding. It is zero where it only has to hold eventually.
	Hold     time.Time `json:"hold,omitzero"`
	Deadline time.Time `json:"deadline"`
	// Watch is how long each container has to stay up, where the cell asks for more than the usual.
	Watch time.Duration `json:"watch,omitempty"`

	// Pending names the probes that have not run, because the add-on was not fit to be given work.
	Pending []string `json:"pending,omitempty"`

	// Due lists the project's own tests that are to run once all else in this step holds.
	Due []TestKind `json:"due,omitempty"`
	// Tests are those that have run since the expect step before.
	Tests []Test `json:"tests,omitempty"`

	Lookups  []Lookup  `json:"lookups,omitempty"`
	Requests []Request `json:"requests,omitempty"`
	// Answers has an entry for each webhook and APIService that has been tried.
	Answers []Answer `json:"answers,omitempty"`
	// Runs lists the pods that were asked for.
	Runs []Run `json:"runs,omitempty"`

	// Customs are the custom resources to be judged, and UnusedKinds the add-on's kinds of which no object was made.
	Customs     []Custom `json:"customs,omitempty"`
	UnusedKinds []string `json:"unusedKinds,omitempty"`
	// Retries are the reconciler errors in the add-on's logs.
	Retries []Retry `json:"retries,omitempty"`

	// Dials has the last attempt to connect to each endpoint, and CronRuns the CronJobs that were started.
	Dials    []Dial    `json:"dials,omitempty"`
	CronRuns []CronRun `json:"cronRuns,omitempty"`
	// Unbacked lists the Services that have no selector, and that nobody has given an endpoint.
	Unbacked []Ref `json:"unbacked,omitempty"`
	// Liveness has the last attempt at each liveness probe.
	Liveness []Liveness `json:"liveness,omitempty"`
	// Survivors are the objects from before an upgrade, and Drift what the cluster's CRDs lack of the package's.
	Survivors []Survivor   `json:"survivors,omitempty"`
	Drift     []Difference `json:"drift,omitempty"`
	// Divergences are the differences from a clean install.
	Divergences []Divergence `json:"divergences,omitempty"`
	// OutOfSync lists the objects that differ from the render, and WasOutOfSync those that did before the last sync.
	OutOfSync    []OutOfSync `json:"outOfSync,omitempty"`
	WasOutOfSync []Ref       `json:"wasOutOfSync,omitempty"`
	// Remains are the objects that were not there before the install.
	Remains []Leftover `json:"remains,omitempty"`
	// SmokeKept is set where the smoke workload was not deleted before the uninstall.
	SmokeKept bool `json:"smokeKept,omitempty"`
	// Undeleted are the objects that a step has deleted and that are still there, and those that hold up such a namespace.
	Undeleted []Leftover `json:"undeleted,omitempty"`
	// Outages are the refusals since the last upgrade began. Rolling is set until its old pods are gone.
	Outages []Outage `json:"outages,omitempty"`
	Rolling bool     `json:"rolling,omitempty"`
}

// Has reports whether the step asks for a built-in check.
func (c Check) Has(name spec.Check) bool { return slices.Contains(c.Names, name) }

// A Lookup is the search for an expected object.
type Lookup struct {
	Object     Ref    `json:"object"`
	APIVersion string `json:"apiVersion,omitempty"`
	Where      string `json:"where,omitempty"`
	Absent     bool   `json:"absent,omitempty"`
	// Smoke is set for an object that the smoke workload should bring about.
	Smoke bool `json:"smoke,omitempty"`
	// Stale is set for what is left of the smoke workload's last run, and keeps it from running again.
	Stale bool `json:"stale,omitempty"`
	// Found says that there is such an object, and Holds that it meets Where.
	Found bool `json:"found"`
	Holds bool `json:"holds"`
	// State is the object's status, with any error of the condition.
	State string `json:"state,omitempty"`
	// Error is why the search could not be made. Unserved is set where the cluster has no such kind.
	Error    string `json:"error,omitempty"`
	Unserved bool   `json:"unserved,omitempty"`
}

// A Purpose says why a request was made or a pod was asked for.
type Purpose string

// The purposes.
const (
	// ForEveryday is somebody else's ordinary work.
	ForEveryday Purpose = "everyday"
	ForSmoke    Purpose = "smoke"
	// ForWebhook is a dry run that was made to match a webhook, such as one of the add-on's own kinds.
	ForWebhook Purpose = "webhook"
	// ForOwnPod is a dry run of one of the add-on's pods, where no controller makes them. Its object is the workload.
	ForOwnPod Purpose = "own-pod"
	// ForApplied, ForAccepted and ForRefused are a scenario's own requests.
	ForApplied  Purpose = "applied"
	ForAccepted Purpose = "accepted"
	ForRefused  Purpose = "refused"
)

// A Request is an attempt to write an object.
type Request struct {
	Purpose         Purpose                     `json:"purpose"`
	Object          Ref                         `json:"object"`
	Operation       admissionv1.OperationType   `json:"operation"`
	Resource        schema.GroupVersionResource `json:"resource"`
	Subresource     string                      `json:"subresource,omitempty"`
	DryRun          bool                        `json:"dryRun,omitempty"`
	Labels          map[string]string           `json:"labels,omitempty"`
	NamespaceLabels map[string]string           `json:"namespaceLabels,omitempty"`
	// Error is the last refusal, and empty once the request was accepted. Want is what a refusal has to say.
	Error string `json:"error,omitempty"`
	Want  string `json:"want,omitempty"`
	// Since is the time of the first attempt.
	Since time.Time `json:"since"`
}

// A Run asks for pods that must be bound and run.
type Run struct {
	Purpose Purpose `json:"purpose"`
	// Object is what was created. Pods count if they belong to it, or for the smoke workload, if they are new.
	Object    Ref       `json:"object"`
	Pods      int       `json:"pods"`
	Scheduler string    `json:"scheduler,omitempty"`
	Since     time.Time `json:"since"`
}

// A CronRun is a Job that was made from a CronJob, out of its schedule.
type CronRun struct {
	CronJob Ref `json:"cronJob"`
	// Job is empty where Error says why it could not be created.
	Job   Ref       `json:"job,omitzero"`
	Error string    `json:"error,omitempty"`
	Since time.Time `json:"since"`
}

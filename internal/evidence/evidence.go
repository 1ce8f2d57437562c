// Package evidence describes what was recorded while a cell ran.
// It holds facts only: package diagnose draws the conclusions.
package evidence

import (
	"slices"
	"time"

	"github.com/seatrial/seatrial/internal/spec"
)

// Evidence is all that is known of a cell at one moment.
type Evidence struct {
	Now time.Time `json:"now"`
	// Minor is 34 on Kubernetes 1.34.
	Minor int   `json:"minor"`
	Addon Addon `json:"addon"`
	// Capabilities say what the cluster can do, and so what could be seen.
	spec.Capabilities `json:"capabilities"`

	Operations []Operation `json:"operations,omitempty"`
	Faults     []Fault     `json:"faults,omitempty"`
	// Check is the expect step in progress, if there is one.
	Check Check `json:"check,omitzero"`

	// Omissions are the parts of the scenario that steps and probes have left out.
	Omissions []Omission `json:"omissions,omitempty"`

	// Served is what the API server serves now, and Withdrawn what a CRD that is gone served earlier in the cell.
	Served      Served       `json:"served"`
	Withdrawn   Served       `json:"withdrawn,omitempty"`
	Workloads   []Workload   `json:"workloads,omitempty"`
	SmokeJobs   []Workload   `json:"smokeJobs,omitempty"`
	Claims      []Claim      `json:"claims,omitempty"`
	Pods        []Pod        `json:"pods,omitempty"`
	Services    []Service    `json:"services,omitempty"`
	Webhooks    []Webhook    `json:"webhooks,omitempty"`
	APIServices []APIService `json:"apiServices,omitempty"`
	Events      []Event      `json:"events,omitempty"`
	Calls       []Call       `json:"calls,omitempty"`
	Images      []Image      `json:"images,omitempty"`

	// Rewrites are the add-on's writes to one object that follow each other faster than once a second, and have not stopped.
	Rewrites []Call `json:"rewrites,omitempty"`
	// NamePrefixes has the NamePrefix of each new object that has one, by its Ref as a string.
	NamePrefixes map[string]string `json:"namePrefixes,omitempty"`
	// AbsentServices are those that the latest operation's documents name as hosts, and that the cluster does not have.
	AbsentServices []Ref `json:"absentServices,omitempty"`
	// Domain is the cluster's DNS domain, where the scenario or the matrix has chosen one.
	Domain string `json:"domain,omitempty"`

	// Progress is when one of the add-on's pods last did something for the first time, or an image was last on its way.
	Progress time.Time `json:"progress,omitzero"`
	// Troubles are failures of the infrastructure: of a node, of the mirror or of the audit log.
	Troubles []string `json:"troubles,omitempty"`
	// Stalls are the probes of the cluster's own pods that have timed out.
	Stalls []Event `json:"stalls,omitempty"`
}

// Addon says what is installed, and under which names.
type Addon struct {
	Release    string   `json:"release"`
	Namespace  string   `json:"namespace"`
	Chart      bool     `json:"chart,omitempty"`
	Intercepts []string `json:"intercepts,omitempty"`
	// NotUnderTest is set while a prerequisite or the upgradeFrom release is installed, which only has to work.
	NotUnderTest bool `json:"notUnderTest,omitempty"`
	// HelmTestDue is set from an install or an upgrade of a chart with tests until they have run.
	HelmTestDue bool `json:"helmTestDue,omitempty"`
	// Prerequisite is set where the subject is one, and not the add-on.
	Prerequisite bool `json:"prerequisite,omitempty"`
	// PreparedNamespace is the add-on's namespace, if the scenario has set it up itself.
	PreparedNamespace string `json:"preparedNamespace,omitempty"`
	// FormerNames are the names that the add-on's namespace and objects would have had without a rename.
	FormerNames []string `json:"formerNames,omitempty"`
	// FormerKinds gives the kinds of the objects that had each of those names.
	FormerKinds map[string][]string `json:"formerKinds,omitempty"`
}

// PrerequisiteWithheld is the fault of an install that goes without one of its prerequisites.
const PrerequisiteWithheld spec.Fault = "prerequisite-withheld"

// A Fault is one injected fault.
type Fault struct {
	Kind spec.Fault `json:"kind"`
	// Effect says what was done, and how it was seen to bite.
	Effect  string    `json:"effect,omitempty"`
	Targets []Ref     `json:"targets,omitempty"`
	Start   time.Time `json:"start"`
	End     time.Time `json:"end,omitzero"`
	// Refusal is the cluster's answer where it would not let the fault be injected or healed.
	Refusal string `json:"refusal,omitempty"`
}

// Covers reports whether the fault was in force at t. Kubernetes cuts its times to whole seconds.
func (f Fault) Covers(t time.Time) bool {
	return !t.Before(f.Start.Truncate(time.Second)) && (f.End.IsZero() || !t.After(f.End))
}

// BeginFault records the start of a fault, unless it is in force already.
func (e *Evidence) BeginFault(kind spec.Fault, effect string, targets ...Ref) {
	if now := time.Now(); !e.During(now, kind) {
		e.Faults = append(e.Faults, Fault{Kind: kind, Effect: effect, Targets: targets, Start: now})
	}
}

// EndFault records the end of a fault, if it is in force.
func (e *Evidence) EndFault(kind spec.Fault, refusal string) {
	for i := range e.Faults {
		if f := &e.Faults[i]; f.Kind == kind && f.End.IsZero() {
			f.End = time.Now()
			f.Refusal = refusal
		}
	}
}

// During reports whether a fault of one of these kinds was in force at t.
func (e *Evidence) During(t time.Time, kinds ...spec.Fault) bool {
	return slices.ContainsFunc(e.Faults, func(f Fault) bool { return slices.Contains(kinds, f.Kind) && f.Covers(t) })
}

// WithoutAPI reports whether a fault had taken the API server away at t.
func (e *Evidence) WithoutAPI(t time.Time) bool {
	return slices.ContainsFunc(e.Faults, func(f Fault) bool { return f.Kind.Traits().StopsAPI && f.Covers(t) })
}

// After reports whether a fault of that kind has begun since the newest operation did.
func (e *Evidence) After(kind spec.Fault) bool {
	return slices.ContainsFunc(e.Faults, func(f Fault) bool { return f.Kind == kind && f.Start.After(e.Latest().Start) })
}

// Latest returns the newest operation, or a zero one.
func (e *Evidence) Latest() Operation {
	if len(e.Operations) == 0 {
		return Operation{}
	}
	return e.Operations[len(e.Operations)-1]
}

// Up reports whether every workload of the add-on is ready and every Job has succeeded.
func (e *Evidence) Up() bool {
	return !slices.ContainsFunc(e.Workloads, func(w Workload) bool { return !w.Ready })
}

// A Ref names an object.
type Ref struct {
	Group     string `json:"group,omitempty"`
	Kind      string `json:"kind,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name,omitempty"`
}

// String gives "Kind namespace/name", or "Kind name" for an object that has no namespace.
func (r Ref) String() string {
	switch {
	case r.Name == "":
		return r.Kind
	case r.Namespace == "":
		return r.Kind + " " + r.Name
	}
	return r.Kind + " " + r.Namespace + "/" + r.Name
}

// Serves reports whether the object is a workload that keeps its pods running.
func (r Ref) Serves() bool {
	return r.Group == "apps" && slices.Contains([]string{"Deployment", "StatefulSet", "DaemonSet"}, r.Kind)
}

// An Omission is a part of a scenario that was not exercised.
type Omission struct {
	What string `json:"what"`
	// Lacks is the capability that the cluster would have needed. Any other reason is in Why.
	Lacks spec.Capability `json:"lacks,omitempty"`
	Why   string          `json:"why,omitempty"`
	// Test is set for a test of the chart's own that could not be run.
	Test Ref `json:"test,omitzero"`
}

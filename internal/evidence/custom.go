package evidence

import "time"

// A Reporting says what a custom kind's schema has in the way of a status.
type Reporting string

// The ways of reporting.
const (
	// NoStatus is for a kind that has no status, or an empty one.
	NoStatus Reporting = ""
	// OwnStatus is for a status that has none of the fields which controllers set on every object.
	OwnStatus Reporting = "own"
	// UsualStatus is for a status with conditions, a phase or the like, or with no schema.
	UsualStatus Reporting = "usual"
)

// A CustomKind is what a CRD defines.
type CustomKind struct {
	// Resource is at the stored version, which needs no conversion.
	Resource  Resource
	Reporting Reporting
	// Own is set where the CRD came with the add-on.
	Own bool
	// Watched is set once a pod has listed or watched the kind, and Made once a pod has created an object of it.
	Watched, Made bool
}

// An Origin says who made a custom resource.
type Origin string

// The origins.
const (
	FromPackage  Origin = "package"
	FromSmoke    Origin = "smoke"
	FromOperator Origin = "operator"
)

// A Custom is a custom resource of the package, of the smoke workload, or of an operator's making.
type Custom struct {
	Ref
	Origin Origin `json:"origin"`
	// Earlier is set on an object that an earlier step made for the smoke workload.
	Earlier   bool      `json:"earlier,omitempty"`
	Reporting Reporting `json:"reporting,omitempty"`
	// OwnKind is set where the add-on has brought its CRD, and Watched where a pod watches its kind.
	OwnKind bool `json:"ownKind,omitempty"`
	Watched bool `json:"watched,omitempty"`
	// Owner is the custom resource that it belongs to.
	Owner Ref `json:"owner,omitzero"`
	// Changed is when it, or the readiness of one of its Children, was last seen to change in this step.
	Changed time.Time `json:"changed"`

	// Reported is set once something has written its status. The defaults of a schema do not count.
	Reported bool `json:"reported,omitempty"`
	// Touched is set once something else than its maker has written to it, or has made an object for it.
	Touched    bool        `json:"touched,omitempty"`
	Conditions []Condition `json:"conditions,omitempty"`
	// Phase is its status.phase or status.state.
	Phase string `json:"phase,omitempty"`
	// Behind is set where its observedGeneration is that of an earlier spec.
	Behind bool `json:"behind,omitempty"`
	// Paused is set where its spec asks the controller to leave it alone.
	Paused bool `json:"paused,omitempty"`

	Children []Child `json:"children,omitempty"`
	// Early is a workload that had never been ready while the resource read Ready, from EarlySince until EarlyUntil.
	Early      Ref       `json:"early,omitzero"`
	EarlySince time.Time `json:"earlySince,omitzero"`
	EarlyUntil time.Time `json:"earlyUntil,omitzero"`
	// Events are its last warnings, and Log the operators' last lines about it.
	Events []string `json:"events,omitempty"`
	Log    []string `json:"log,omitempty"`
}

// Condition returns the first condition that has this status, and one of the types.
func (c Custom) Condition(status string, types ...string) (Condition, bool) {
	for _, name := range types {
		for _, condition := range c.Conditions {
			if condition.Type == name && condition.Status == status {
				return condition, true
			}
		}
	}
	return Condition{}, false
}

// ReadsReady reports whether it says in so many words that it is ready.
func (c Custom) ReadsReady() bool {
	_, ready := c.Condition("True", "Ready")
	return ready || len(c.Conditions) == 0 && c.Phase == "Ready"
}

// A Child is a workload or a pod that a custom resource owns.
type Child struct {
	Ref
	Ready    bool   `json:"ready,omitempty"`
	WasReady bool   `json:"wasReady,omitempty"`
	Status   string `json:"status,omitempty"`
}

// A Retry sums up the lines in which one of the add-on's workloads has logged the same reconciler error.
type Retry struct {
	Workload Ref    `json:"workload"`
	Line     string `json:"line"`
	Count    int    `json:"count"`
	// Last is the time of the last line, and Pause how long after the one before it that came.
	Last  time.Time     `json:"last"`
	Pause time.Duration `json:"pause,omitempty"`
}

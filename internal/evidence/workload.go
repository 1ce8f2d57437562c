package evidence

import (
	"regexp"
	"time"
)

// A Role says whose an object is.
type Role string

// The roles.
const (
	// RoleCluster is for what was there before, and for prerequisites.
	RoleCluster Role = "cluster"
	RoleAddon   Role = "addon"
	RoleSmoke   Role = "smoke"
	// RoleProbe is for what Seatrial's checks and a scenario's apply steps create.
	RoleProbe Role = "probe"
)

// ProbePrefix starts the name of each object that a check creates.
const ProbePrefix = "seatrial-probe"

// DryRunSuffix ends the name of each object that is sent only to make a webhook answer.
const DryRunSuffix = "-dry-run"

// A Workload is one of the add-on's Deployments, StatefulSets, DaemonSets, Jobs or bare pods.
type Workload struct {
	Ref
	Ready bool `json:"ready"`
	// Failed is set for a Job or a pod that has given up.
	Failed   bool   `json:"failed,omitempty"`
	Status   string `json:"status,omitempty"`
	Replicas int64  `json:"replicas,omitempty"`
	// Labels, Ports and ServiceAccount are those of its pods.
	Labels         map[string]string `json:"labels,omitempty"`
	Ports          []string          `json:"ports,omitempty"`
	ServiceAccount string            `json:"serviceAccount,omitempty"`
	// Refusal is why its last pod could not be created, unless one has been created since.
	Refusal string `json:"refusal,omitempty"`
}

// A Pod is a pod in its last known state.
type Pod struct {
	Ref
	Role Role `json:"role"`
	// Owner is the workload that it belongs to, or the pod itself.
	Owner  Ref               `json:"owner"`
	Labels map[string]string `json:"labels,omitempty"`
	// Controlled is set for a pod that the garbage collector deletes with its controller, of whatever kind.
	Controlled bool `json:"controlled,omitempty"`
	// RunsOnce is set for a pod that is meant to end, such as a Job's.
	RunsOnce  bool   `json:"runsOnce,omitempty"`
	Scheduler string `json:"scheduler,omitempty"`
	// Preassigned is set when it was created with a node, so that no scheduler bound it.
	Preassigned bool   `json:"preassigned,omitempty"`
	Node        string `json:"node,omitempty"`
	IP          string `json:"ip,omitempty"`
	Phase       string `json:"phase"`
	Ready       bool   `json:"ready,omitempty"`
	// Ran is set once it has been seen to run, or to have run to its end.
	Ran bool `json:"ran,omitempty"`
	// Message says why it has no node, or why it failed.
	Message string    `json:"message,omitempty"`
	Created time.Time `json:"created"`
	// Deleted is when its deletion began, and Gone says that it is over.
	Deleted    time.Time   `json:"deleted,omitzero"`
	Gone       bool        `json:"gone,omitempty"`
	Containers []Container `json:"containers"`
}

// Live reports whether nobody has deleted the pod.
func (p Pod) Live() bool { return p.Deleted.IsZero() }

// A Container is one container of a pod, with all its runs.
type Container struct {
	Name  string `json:"name"`
	Image string `json:"image"`
	// Init is set for an init container that has to end, and Done once it has ended well.
	Init        bool   `json:"init,omitempty"`
	Done        bool   `json:"done,omitempty"`
	MemoryLimit string `json:"memoryLimit,omitempty"`
	// Ports maps the names of its ports to their numbers.
	Ports map[string]int32 `json:"ports,omitempty"`
	// TimeToKill is how long its liveness probe needs to kill it, and TimeToReady how long its probes let it take to start.
	TimeToKill  time.Duration `json:"timeToKill,omitempty"`
	TimeToReady time.Duration `json:"timeToReady,omitempty"`

	// Running is when the run in progress began.
	Running time.Time `json:"running,omitzero"`
	// Waiting is the kubelet's reason, and its message, for a container that does not run.
	Waiting string `json:"waiting,omitempty"`
	Exits   []Exit `json:"exits,omitempty"`
	// Log and PreviousLog are the telling lines of this run and the one before.
	Log         []string `json:"log,omitempty"`
	PreviousLog []string `json:"previousLog,omitempty"`
}

// An Exit is the end of one run of a container.
type Exit struct {
	Started  time.Time `json:"started,omitzero"`
	Finished time.Time `json:"finished"`
	Code     int32     `json:"code"`
	Reason   string    `json:"reason,omitempty"`
	Message  string    `json:"message,omitempty"`
}

// PodsOf lists a workload's pods that are not gone.
func (e *Evidence) PodsOf(owner Ref) []Pod {
	var found []Pod
	for _, p := range e.Pods {
		if p.Owner == owner && !p.Gone {
			found = append(found, p)
		}
	}
	return found
}

// An Event is a Kubernetes event, with Owner set to the workload that its object belongs to.
type Event struct {
	Object  Ref       `json:"object"`
	Owner   Ref       `json:"owner"`
	Warning bool      `json:"warning,omitempty"`
	Reason  string    `json:"reason"`
	Message string    `json:"message"`
	Last    time.Time `json:"last"`
}

var timedOut = regexp.MustCompile(`deadline exceeded|Client\.Timeout|i/o timeout|handshake timeout|timed out`)

// ProbeTimedOut reports whether the event is of a probe that got no answer in time.
func (e Event) ProbeTimedOut() bool {
	return e.Reason == "Unhealthy" && timedOut.MatchString(e.Message)
}

// An Image is a container image that the add-on names, and where it comes from.
type Image struct {
	Name   string `json:"name"`
	Origin string `json:"origin,omitempty"`
	From   string `json:"from,omitempty"`
	Digest string `json:"digest,omitempty"`
	// Missing says why it cannot be had, and Unreachable why nobody could be asked.
	Missing     string `json:"missing,omitempty"`
	Unreachable string `json:"unreachable,omitempty"`
	// Private says why a stranger cannot pull it, and Public is set once one could. Only a release run asks.
	Private string `json:"private,omitempty"`
	Public  bool   `json:"public,omitempty"`
}

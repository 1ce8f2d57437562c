package evidence

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/internal/lists"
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
	// RoleTest is for what `helm test` and the user's run commands create.
	RoleTest Role = "test"
)

// ProbePrefix starts the name of each object that a check creates.
const ProbePrefix = "seatrial-probe"

// DryRunSuffix ends the name of each object that is sent only to make a webhook answer.
const DryRunSuffix = "-dry-run"

// A Workload is one of the add-on's Deployments, StatefulSets, DaemonSets, Jobs, CronJobs or bare pods.
type Workload struct {
	Ref
	// Ready is set once there is nothing more to wait for. That includes a CronJob, and a workload for another OS.
	Ready bool `json:"ready"`
	// Failed is set for a Job or a pod that has given up.
	Failed bool   `json:"failed,omitempty"`
	Status string `json:"status,omitempty"`
	// Created is when it was first seen.
	Created  time.Time `json:"created,omitzero"`
	Replicas int64     `json:"replicas,omitempty"`
	// Idle is set where it asks for no pod: it has no replicas, is suspended, or is a DaemonSet that matches no node.
	Idle bool `json:"idle,omitempty"`
	// OnDelete is set where a changed template reaches its pods only when somebody deletes them.
	OnDelete bool `json:"onDelete,omitempty"`
	// Expires is set for a Job that is deleted some time after it has ended.
	Expires bool `json:"expires,omitempty"`
	// Windows is set where its pods can run only there.
	Windows bool `json:"windows,omitempty"`
	// Images maps its containers' names to their images, and NodeSelector is what its pods ask of a node.
	Images       map[string]string `json:"images,omitempty"`
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`
	// Runs lists the Jobs of a CronJob.
	Runs []Workload `json:"runs,omitempty"`
	// Labels, Ports and ServiceAccount are those of its pods.
	Labels         map[string]string `json:"labels,omitempty"`
	Ports          []string          `json:"ports,omitempty"`
	ServiceAccount string            `json:"serviceAccount,omitempty"`
	// Refusal is why its last pod could not be created, unless one has been created since.
	Refusal string `json:"refusal,omitempty"`
}

// RunsOnce reports whether the workload's pods are meant to end.
func (w Workload) RunsOnce() bool { return w.Kind == "Job" || w.Kind == "CronJob" }

// A Claim is one of the add-on's PersistentVolumeClaims.
type Claim struct {
	Ref
	Bound   bool      `json:"bound,omitempty"`
	Created time.Time `json:"created"`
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
	// ReadySince is when it was last seen to become Ready.
	ReadySince time.Time `json:"readySince,omitzero"`
	// Subdomain names the Service that gives it a name in the DNS.
	Subdomain string `json:"subdomain,omitempty"`
	// SecretChanged is when a Secret that it mounts was last written, if that was after the pod was made.
	SecretChanged time.Time `json:"secretChanged,omitzero"`
	// Ran is set once it has been seen to run, or to have run to its end.
	Ran bool `json:"ran,omitempty"`
	// Failed is set if it failed before anybody deleted it.
	Failed bool `json:"failed,omitempty"`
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

// OfJob reports whether the pod belongs to a Job or a CronJob.
func (p Pod) OfJob() bool { return p.RunsOnce && p.Owner.Kind != "Pod" }

// Replaceable reports whether the pod is the add-on's, and would be replaced if it were deleted.
func (p Pod) Replaceable() bool {
	return p.Role == RoleAddon && p.Live() && !p.RunsOnce && p.Owner != p.Ref
}

// Runs reports whether the pod's containers have the images that a template gives them.
func (p Pod) Runs(images map[string]string) bool {
	return !slices.ContainsFunc(p.Containers, func(c Container) bool { return cmp.Or(images[c.Name], c.Image) != c.Image })
}

// A Container is one container of a pod, with all its runs.
type Container struct {
	Name  string `json:"name"`
	Image string `json:"image"`
	// ImageID is the digest of the image that the node started it from.
	ImageID string `json:"imageID,omitempty"`
	// Sleeps is set where its command shows that it does nothing but sleep.
	Sleeps bool `json:"sleeps,omitempty"`
	// Init is set for an init container that has to end, and Done once it has ended well.
	Init        bool   `json:"init,omitempty"`
	Done        bool   `json:"done,omitempty"`
	MemoryLimit string `json:"memoryLimit,omitempty"`
	// Ports maps the names of its ports to their numbers.
	Ports map[string]int32 `json:"ports,omitempty"`
	// Declared lists the TCP ports that it declares, and those that its probes ask.
	Declared []int32 `json:"declared,omitempty"`
	// TimeToKill is how long its liveness probe needs to kill it, and TimeToReady how long its probes let it take to start.
	TimeToKill  time.Duration `json:"timeToKill,omitempty"`
	TimeToReady time.Duration `json:"timeToReady,omitempty"`
	// Grace is how long after its start the probes leave it alone: their longest delay, or what a startup probe has yet to wait.
	Grace time.Duration `json:"grace,omitempty"`
	// ReadinessPort is the port that its readiness probe asks. It is zero if it has none, or one that runs a command.
	ReadinessPort int32 `json:"readinessPort,omitempty"`

	// Running is when the run in progress began.
	Running time.Time `json:"running,omitzero"`
	Ready   bool      `json:"ready,omitempty"`
	// Activity is nil unless something has given cause to look at it from its node.
	Activity *Activity `json:"activity,omitempty"`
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
	return lists.Filter(e.Pods, func(p Pod) bool { return p.Owner == owner && !p.Gone })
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

// LivenessFailed reports whether the event is of a liveness probe that the kubelet counts against a container.
func (e Event) LivenessFailed() bool {
	return e.Reason == "Unhealthy" && strings.HasPrefix(e.Message, "Liveness probe failed")
}

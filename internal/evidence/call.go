package evidence

import (
	"time"

	"github.com/seatrial/seatrial/internal/lists"
)

// A Call sums up the requests of one sort, from one service account, that failed or were deprecated.
type Call struct {
	// Account is the ServiceAccount, and Pod the last pod to make the call, where the audit log names it.
	Account    Ref    `json:"account"`
	Pod        string `json:"pod,omitempty"`
	Verb       string `json:"verb"`
	APIVersion string `json:"apiVersion"`
	// Resource includes any subresource, as in "pods/status".
	Resource  string `json:"resource"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name,omitempty"`
	Path      string `json:"path"`

	Code int `json:"code"`
	// Forbidden tells a refusal by authorization from one by admission.
	Forbidden bool      `json:"forbidden,omitempty"`
	Count     int       `json:"count"`
	First     time.Time `json:"first"`
	Last      time.Time `json:"last"`
	// OverOwner is set where the right that is missing is one that the object's ownerReferences ask for.
	OverOwner bool `json:"overOwner,omitempty"`
	// Pauses has the seconds between two rounds of requests for a discovery document, each time that they were more than ever before.
	Pauses []float64 `json:"pauses,omitempty"`
	// Succeeded is set once the same call has gone through, at any version, after the last failure.
	Succeeded bool `json:"succeeded,omitempty"`
	// Deprecated is the API server's verdict, and RemovedIn the release that it names.
	Deprecated bool   `json:"deprecated,omitempty"`
	RemovedIn  string `json:"removedIn,omitempty"`
}

// Discovery reports whether the call asked for the discovery document of a group or a version, and not for objects.
func (c Call) Discovery() bool { return c.Resource == "" }

// Write reports whether the call would change something.
func (c Call) Write() bool { return c.Verb != "get" && c.Verb != "list" && c.Verb != "watch" }

// RunsAs finds the workload that made a call. The calls of a deleted pod are nobody's, unless it was a Job's:
// it may belong to the release before, or have lost its rights on the way out.
func (e *Evidence) RunsAs(call Call) (Ref, bool) {
	if call.Pod != "" {
		pod, found := lists.Find(e.Pods, func(p Pod) bool {
			return p.Role == RoleAddon && (p.Live() || p.RunsOnce) && p.Name == call.Pod && p.Namespace == call.Account.Namespace
		})
		return pod.Owner, found
	}
	workload, found := lists.Find(e.Workloads, func(w Workload) bool {
		return w.Namespace == call.Account.Namespace && w.ServiceAccount == call.Account.Name
	})
	return workload.Ref, found
}

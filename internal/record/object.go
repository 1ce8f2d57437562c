package record

import (
	"cmp"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
)

const maxChanges = 5000

// An object is what is kept of one watched object. Only the fields for its kind are set.
type object struct {
	ref     evidence.Ref
	owner   types.UID
	role    evidence.Role
	initial bool
	seen    time.Time
	deleted bool
	gone    bool
	state   string
	// namePrefix is set where the rest of its name was generated.
	namePrefix string

	pod        *evidence.Pod
	intrusive  bool
	workload   *evidence.Workload
	service    *evidence.Service
	apiService *evidence.APIService
	claim      *evidence.Claim
	webhooks   []evidence.Webhook
	defines    evidence.Served
	kind       *evidence.CustomKind
	trouble    string

	// owners has its controller and all other owners. wasReady is set once a workload has been ready.
	owners   []types.UID
	wasReady bool

	// containerIDs and samples are a pod's, by the names of its containers. secrets names those that it mounts.
	containerIDs map[string]string
	samples      map[string]sample
	secrets      []string
	// claimTemplates names those of a StatefulSet, and volume is the one that a claim is bound to.
	claimTemplates []string
	volume         string
}

// see takes in a new state of an object.
func (r *Recorder) see(u *unstructured.Unstructured, gone bool) error {
	if u.GetKind() == "Event" {
		return r.seeEvent(u, gone)
	}
	r.redactor.LearnObject(u.Object)
	if u.GetKind() == "Secret" {
		r.seeSecret(u)
		return nil
	}
	o := r.objects[u.GetUID()]
	if o == nil {
		o = &object{
			ref:  evidence.Ref{Group: u.GroupVersionKind().Group, Kind: u.GetKind(), Namespace: u.GetNamespace(), Name: u.GetName()},
			role: evidence.RoleCluster, initial: r.claim == nil, seen: time.Now(), namePrefix: evidence.NamePrefix(u),
			samples: map[string]sample{},
		}
		if _, static := u.GetAnnotations()["kubernetes.io/config.mirror"]; !o.initial && !static {
			o.role = r.claim(o.ref)
		}
		if o.ref.Kind == "CustomResourceDefinition" && o.role == evidence.RoleAddon {
			r.progress = o.seen // another of its programs may be waiting for it
		}
		r.objects[u.GetUID()] = o
	}
	if owner := metav1.GetControllerOf(u); owner != nil {
		o.owner = owner.UID
	}
	o.owners = lists.Map(u.GetOwnerReferences(), func(owner metav1.OwnerReference) types.UID { return owner.UID })
	state, err := r.read(o, u)
	o.wasReady = o.wasReady || o.workload != nil && o.workload.Ready
	if o.deleted = u.GetDeletionTimestamp() != nil; o.deleted {
		state = "being deleted"
	}
	r.note(o, cmp.Or(state, "there"))
	if gone {
		r.forget(o)
	}
	return err
}

func (r *Recorder) read(o *object, u *unstructured.Unstructured) (state string, err error) {
	switch o.ref.Kind {
	case "Pod":
		return r.readPod(o, u)
	case "Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "Job", "CronJob":
		return readWorkload(o, u)
	case "PersistentVolumeClaim":
		return readClaim(o, u), nil
	case "Service":
		return "", readService(o, u)
	case "ValidatingWebhookConfiguration", "MutatingWebhookConfiguration":
		return readWebhooks(o, u)
	case "APIService":
		return readAPIService(o, u), nil
	case "CustomResourceDefinition":
		return readCRD(o, u)
	case "Node":
		return readNode(o, u), nil
	}
	return "", nil
}

func (r *Recorder) forget(o *object) {
	o.gone = true
	if o.pod != nil && o.pod.Live() {
		o.pod.Deleted = time.Now()
	}
	r.note(o, "gone")
}

func (r *Recorder) note(o *object, state string) {
	if state != o.state && len(r.changes) < maxChanges {
		r.changes = append(r.changes, evidence.Change{At: time.Now(), Object: o.ref.String(), State: state})
	}
	o.state = state
}

// top follows an object's controllers for as long as they are watched.
func (r *Recorder) top(o *object) *object {
	// Owners can form a circle.
	for range 5 {
		owner := r.objects[o.owner]
		if owner == nil || owner.workload == nil || owner.pod != nil {
			break
		}
		o = owner
	}
	return o
}

func (r *Recorder) sorted() []*object {
	return slices.SortedFunc(maps.Values(r.objects), func(a, b *object) int {
		return cmp.Or(cmp.Compare(a.ref.String(), b.ref.String()), a.seen.Compare(b.seen))
	})
}

// has reports whether any recorded object matches.
func (r *Recorder) has(matches func(*object) bool) bool {
	for _, o := range r.objects {
		if matches(o) {
			return true
		}
	}
	return false
}

// runsAs reports whether the object is a pod of a service account.
func (o *object) runsAs(account evidence.Ref) bool {
	return o.pod != nil && o.ref.Namespace == account.Namespace && o.workload.ServiceAccount == account.Name
}

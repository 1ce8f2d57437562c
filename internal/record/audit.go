package record

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/internal/evidence"
)

// Limits on what is kept of the audit log, so that a busy controller costs bounded memory.
const (
	maxAuditBytes = 4 << 20
	maxCalls      = 2000
	maxCreators   = 20000
)

// oneRound is how close together the requests are that a program's threads make at the same moment.
const oneRound = 400 * time.Millisecond

// growth is by how much a pause must exceed the earlier ones to be longer, and not only late.
const growth = 1.4

type audit struct {
	lines    []byte
	calls    map[callKey]*evidence.Call
	creators map[creation]evidence.Ref
	// writers has the account that last changed each ConfigMap and Secret.
	writers map[evidence.Ref]evidence.Ref
	// rounds has the API server's time of the last round of each call for a discovery document.
	rounds map[*evidence.Call]time.Time
	// watchers has the service accounts that have listed or watched each resource.
	watchers map[schema.GroupResource]map[evidence.Ref]bool
	streaks  map[streakKey]*streak
}

// A callKey leaves out the version, because a call that succeeds at another version has succeeded.
type callKey struct {
	account                                evidence.Ref
	verb, group, resource, namespace, name string
	// code is 0 for a call that is only deprecated.
	code int
}

func (k callKey) failed(code int) callKey {
	if k.code = code; code == http.StatusNotFound {
		k.group = "" // the version that is served may be in another group, as with Ingress
	}
	return k
}

type creation struct{ group, resource, namespace, name string }

// auditEvent has the fields of an audit.k8s.io/v1 Event that matter here.
type auditEvent struct {
	Stage, Verb string
	RequestURI  string
	User        struct {
		Username string
		Extra    map[string][]string
	}
	ObjectRef      *struct{ APIGroup, APIVersion, Resource, Subresource, Namespace, Name string }
	ResponseStatus struct {
		Code    int
		Message string
		Details struct{ Name string }
	}
	Annotations              map[string]string
	RequestReceivedTimestamp time.Time
}

func (e auditEvent) account() evidence.Ref {
	namespace, name, _ := strings.Cut(strings.TrimPrefix(e.User.Username, "system:serviceaccount:"), ":")
	return evidence.Ref{Kind: "ServiceAccount", Namespace: namespace, Name: name}
}

// pod is the caller's name. The audit log has it from 1.21 on.
func (e auditEvent) pod() string {
	return strings.Join(e.User.Extra["authentication.kubernetes.io/pod-name"], "")
}

func (e auditEvent) path() string {
	path, _, _ := strings.Cut(e.RequestURI, "?")
	return path
}

var discoveryPath = regexp.MustCompile(`^/apis/([^/]+(?:/[^/]+)?)/?$`)

func (r *Recorder) auditLine(line []byte) {
	var e auditEvent
	if json.Unmarshal(line, &e) != nil {
		return
	}
	code := e.ResponseStatus.Code
	// A refused watch is logged as it starts and again as it ends.
	repeated := e.Verb == "watch" && e.Stage == "ResponseStarted" && code >= http.StatusBadRequest
	absentAPI := code == http.StatusNotFound && discoveryPath.MatchString(e.path())
	if repeated || e.ObjectRef == nil && !absentAPI {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	_ = r.guarded(func() error { r.seeCall(e, line); return nil })
}

func (r *Recorder) seeCall(e auditEvent, line []byte) {
	target := e.ObjectRef
	created := target != nil && e.ResponseStatus.Code == http.StatusCreated && target.Subresource == ""
	if created && len(r.audit.creators) < maxCreators {
		r.audit.creators[creation{target.APIGroup, target.Resource, target.Namespace, target.Name}] = e.account()
	}
	r.audit.noteWriter(e)
	if r.cluster.HasAccount(e.account()) {
		return
	}
	if len(r.audit.lines)+len(line) < maxAuditBytes {
		r.audit.lines = append(append(r.audit.lines, line...), '\n')
	}
	if target == nil {
		r.seeDiscovery(e)
	} else {
		r.seeResourceCall(e)
		r.audit.seeUse(e)
	}
}

// seeDiscovery counts a request for the discovery document of an API that is absent.
// Each run of each pod has its own count, because one look at each start is healthy.
func (r *Recorder) seeDiscovery(e auditEvent) {
	exits := 0
	for _, o := range r.objects {
		if o.runsAs(e.account()) {
			exits += exitsOf(o.pod)
		}
	}
	key := callKey{account: e.account(), verb: e.Verb, group: fmt.Sprint(e.path(), " ", e.pod(), " ", exits)}
	if call := r.count(key, e, discoveryPath.FindStringSubmatch(e.path())[1]); r.audit.calls[key] == call {
		r.audit.notePause(call, e.RequestReceivedTimestamp)
	}
}

func (a *audit) notePause(call *evidence.Call, at time.Time) {
	last, repeated := a.rounds[call]
	if repeated && at.Sub(last) < oneRound {
		return
	}
	a.rounds[call] = at
	// Several threads may each look at their own pace. Only the pauses in which all of them rest show how that changes.
	pause := at.Sub(last).Round(100 * time.Millisecond).Seconds()
	if repeated && (len(call.Pauses) == 0 || pause > growth*call.Pauses[len(call.Pauses)-1]) {
		call.Pauses = append(call.Pauses, pause)
	}
}

func (r *Recorder) seeResourceCall(e auditEvent) {
	target, code := e.ObjectRef, e.ResponseStatus.Code
	key := callKey{
		account: e.account(), verb: e.Verb, group: target.APIGroup, namespace: target.Namespace, name: target.Name,
		resource: strings.TrimSuffix(target.Resource+"/"+target.Subresource, "/"),
	}
	// A create has a name only once its body has been read, which a refused one never is.
	if e.Verb == "create" || target.Resource == "events" {
		key.name = ""
	}
	apiVersion := strings.TrimPrefix(target.APIGroup+"/"+target.APIVersion, "/")
	forbidden, unserved := r.forbidden(e), r.unserved(e, apiVersion)
	// A get of an absent object shows which names a program looks for.
	if forbidden || unserved || code == http.StatusNotFound && e.Verb == "get" {
		call := r.count(key.failed(code), e, apiVersion)
		call.Forbidden = forbidden
		call.OverOwner = e.overOwner()
	}
	if forbidden || unserved {
		return
	}
	for _, earlier := range []int{http.StatusForbidden, http.StatusNotFound} {
		if call := r.audit.calls[key.failed(earlier)]; call != nil && earlier != code {
			call.Succeeded = true
		}
	}
	if e.Annotations["k8s.io/deprecated"] == "true" {
		key.namespace = ""
		key.name = ""
		call := r.count(key, e, apiVersion)
		call.Deprecated = true
		call.RemovedIn = e.Annotations["k8s.io/removed-release"]
	}
}

// terse reports whether the audit log lacks the message and the details of each reply, as it does before 1.24.
func (r *Recorder) terse() bool { return r.cluster.Minor < 24 }

// forbidden reports whether authorization refused a call, as opposed to admission.
func (r *Recorder) forbidden(e auditEvent) bool {
	denied := e.Annotations["authorization.k8s.io/decision"] == "forbid"
	escalates := strings.Contains(e.ResponseStatus.Message, "attempting to grant RBAC")
	mayEscalate := r.terse() && e.ObjectRef.APIGroup == "rbac.authorization.k8s.io"
	return e.ResponseStatus.Code == http.StatusForbidden && (denied || escalates || e.overOwner() || mayEscalate)
}

// unserved reports whether a call went to an API that is absent. A 404 that names its object comes from one that is served.
func (r *Recorder) unserved(e auditEvent, apiVersion string) bool {
	if e.ResponseStatus.Code != http.StatusNotFound || e.ResponseStatus.Details.Name != "" {
		return false
	}
	return !r.terse() || !r.serves(apiVersion, e.ObjectRef.Resource)
}

func (r *Recorder) serves(apiVersion, resource string) bool {
	return r.cluster.Served.Has(apiVersion, resource) || r.has(func(o *object) bool { return !o.gone && o.defines.Has(apiVersion, resource) })
}

// count adds a request to the call with that key. Beyond the limit, a new call is returned and not kept.
func (r *Recorder) count(key callKey, e auditEvent, apiVersion string) *evidence.Call {
	call := r.audit.calls[key]
	if call == nil || call.Succeeded {
		fits := call != nil || len(r.audit.calls) < maxCalls
		call = &evidence.Call{
			Account: key.account, Verb: key.verb, Resource: key.resource, Namespace: key.namespace, Name: key.name, First: time.Now(),
		}
		if fits {
			r.audit.calls[key] = call
		}
	}
	call.Path = e.path()
	call.Pod = e.pod()
	call.APIVersion = apiVersion
	call.Code = e.ResponseStatus.Code
	call.Last = time.Now()
	call.Count++
	return call
}

// addonCalls lists the calls of the service accounts that the add-on's workloads run as.
func (r *Recorder) addonCalls(e *evidence.Evidence) []evidence.Call {
	calls := slices.SortedFunc(maps.Values(r.audit.calls), func(a, b *evidence.Call) int {
		return cmp.Or(a.First.Compare(b.First), cmp.Compare(a.Path, b.Path))
	})
	var found []evidence.Call
	for _, call := range calls {
		if _, ok := e.RunsAs(*call); ok {
			found = append(found, *call)
		}
	}
	return found
}

// ForgetCalls drops the calls so far, which were another release's or were made while it had lost its rights.
func (r *Recorder) ForgetCalls() {
	r.mu.Lock()
	defer r.mu.Unlock()
	clear(r.audit.calls)
	clear(r.audit.rounds)
	clear(r.audit.streaks)
}

// Creator is the service account that created an object, and whether one of the add-on's pods ran as it.
func (r *Recorder) Creator(resource string, ref evidence.Ref) (account evidence.Ref, addon bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if ref.Kind == "Namespace" {
		account = r.audit.creators[creation{"", resource, ref.Name, ref.Name}]
	}
	account = cmp.Or(account, r.audit.creators[creation{ref.Group, resource, ref.Namespace, ref.Name}])
	return account, r.has(func(o *object) bool { return o.runsAs(account) && r.top(o).role == evidence.RoleAddon })
}

package record

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/internal/evidence"
)

// Limits on what is kept of the audit log, so that a busy controller costs bounded memory.
const (
	maxAuditBytes = 4 << 20
	maxCalls      = 2000
	maxCreators   = 20000
)

type audit struct {
	lines    []byte
	calls    map[callKey]*evidence.Call
	creators map[creation]evidence.Ref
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
	Annotations map[string]string
}

func (r *Recorder) auditLine(line []byte) {
	var e auditEvent
	// A request with no objectRef is for a discovery document, and asking for one is healthy.
	// A watch is logged as it starts and again as it ends.
	if json.Unmarshal(line, &e) != nil || e.ObjectRef == nil || e.Verb == "watch" && e.Stage == "ResponseStarted" && e.ResponseStatus.Code >= http.StatusBadRequest {
		return
	}
	namespace, name, _ := strings.Cut(strings.TrimPrefix(e.User.Username, "system:serviceaccount:"), ":")
	account, target, code := evidence.Ref{Kind: "ServiceAccount", Namespace: namespace, Name: name}, e.ObjectRef, e.ResponseStatus.Code
	r.mu.Lock()
	defer r.mu.Unlock()
	if code == http.StatusCreated && target.Subresource == "" && len(r.audit.creators) < maxCreators {
		r.audit.creators[creation{target.APIGroup, target.Resource, target.Namespace, target.Name}] = account
	}
	if r.cluster.HasAccount(account) {
		return
	}
	if len(r.audit.lines)+len(line) < maxAuditBytes {
		r.audit.lines = append(append(r.audit.lines, line...), '\n')
	}

	key := callKey{
		account: account, verb: e.Verb, group: target.APIGroup, namespace: target.Namespace, name: target.Name,
		resource: strings.TrimSuffix(target.Resource+"/"+target.Subresource, "/"),
	}
	// A create has a name only once its body has been read, which a refused one never is.
	if e.Verb == "create" || target.Resource == "events" {
		key.name = ""
	}
	// Before 1.24 a line has neither the message nor the details of the reply.
	terse := r.cluster.Minor < 24
	escalates := strings.Contains(e.ResponseStatus.Message, "attempting to grant RBAC") || terse && target.APIGroup == "rbac.authorization.k8s.io"
	forbidden := code == http.StatusForbidden && (e.Annotations["authorization.k8s.io/decision"] == "forbid" || escalates)
	apiVersion := strings.TrimPrefix(target.APIGroup+"/"+target.APIVersion, "/")
	// A 404 that names its object comes from an API that is served. A get shows which names a program looks for.
	unserved := code == http.StatusNotFound && e.ResponseStatus.Details.Name == "" && (!terse || !r.serves(apiVersion, target.Resource))
	if forbidden || unserved || code == http.StatusNotFound && e.Verb == "get" {
		if call := r.count(key.failed(code), e, apiVersion); call != nil {
			call.Forbidden = forbidden
		}
		if forbidden || unserved {
			return
		}
	}
	for _, earlier := range []int{http.StatusForbidden, http.StatusNotFound} {
		if call := r.audit.calls[key.failed(earlier)]; call != nil && earlier != code {
			call.Succeeded = true
		}
	}
	if e.Annotations["k8s.io/deprecated"] == "true" {
		key.namespace, key.name = "", ""
		if call := r.count(key, e, apiVersion); call != nil {
			call.Deprecated, call.RemovedIn = true, e.Annotations["k8s.io/removed-release"]
		}
	}
}

func (r *Recorder) serves(apiVersion, resource string) bool {
	for _, o := range r.objects {
		if !o.gone && o.defines.Has(apiVersion, resource) {
			return true
		}
	}
	return r.cluster.Served.Has(apiVersion, resource)
}

func (r *Recorder) count(key callKey, e auditEvent, apiVersion string) *evidence.Call {
	call := r.audit.calls[key]
	if call == nil || call.Succeeded {
		if call == nil && len(r.audit.calls) >= maxCalls {
			return nil
		}
		call = &evidence.Call{Account: key.account, Verb: key.verb, Resource: key.resource, Namespace: key.namespace, Name: key.name, First: time.Now()}
		r.audit.calls[key] = call
	}
	call.Path, _, _ = strings.Cut(e.RequestURI, "?")
	call.APIVersion, call.Code, call.Last = apiVersion, e.ResponseStatus.Code, time.Now()
	call.Count++
	call.Pod = strings.Join(e.User.Extra["authentication.kubernetes.io/pod-name"], "")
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
}

// Creator is the service account that created an object, and whether one of the add-on's pods ran as it.
func (r *Recorder) Creator(resource string, ref evidence.Ref) (account evidence.Ref, addon bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if ref.Kind == "Namespace" {
		account = r.audit.creators[creation{"", resource, ref.Name, ref.Name}]
	}
	account = cmp.Or(account, r.audit.creators[creation{ref.Group, resource, ref.Namespace, ref.Name}])
	for _, o := range r.objects {
		if o.pod != nil && r.top(o).role == evidence.RoleAddon && o.ref.Namespace == account.Namespace && o.workload.ServiceAccount == account.Name {
			return account, true
		}
	}
	return account, false
}

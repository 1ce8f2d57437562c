package record

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/internal/evidence"
)

// overOwner reports whether the admission plugin OwnerReferencesPermissionEnforcement has refused a write.
func (e auditEvent) overOwner() bool {
	message := e.ResponseStatus.Message
	return strings.Contains(message, "cannot set blockOwnerDeletion") || strings.Contains(message, "cannot set an ownerRef")
}

// noteWriter keeps the service account behind a change to a ConfigMap or a Secret.
func (a *audit) noteWriter(e auditEvent) {
	if e.ObjectRef == nil || e.ResponseStatus.Code != http.StatusOK || e.Verb != "update" && e.Verb != "patch" {
		return
	}
	kind := map[string]string{"configmaps": "ConfigMap", "secrets": "Secret"}[e.ObjectRef.Resource]
	if kind != "" && len(a.writers) < maxCreators {
		a.writers[evidence.Ref{Kind: kind, Namespace: e.ObjectRef.Namespace, Name: e.ObjectRef.Name}] = e.account()
	}
}

// LastWriter is the service account that last changed a ConfigMap or a Secret, if the audit log shows one.
func (r *Recorder) LastWriter(object evidence.Ref) evidence.Ref {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.audit.writers[object]
}

// A streak of writes goes on while any streakWrites of them take no longer than streakSpan.
// That is faster than a heartbeat, a resync or a poll, none of which comes more often than once a second.
const (
	streakWrites = 7
	streakSpan   = 4500 * time.Millisecond
)

// A streak is one pod's writes to one object, in quick succession.
type streak struct {
	evidence.Call
	// recent has the API server's times of the last few.
	recent []time.Time
}

type streakKey struct {
	account                               evidence.Ref
	pod, group, resource, namespace, name string
}

// seeUse notes who watches a resource, and who keeps writing to an object.
func (a *audit) seeUse(e auditEvent) {
	target := e.ObjectRef
	switch e.Verb {
	case "list", "watch":
		resource := schema.GroupResource{Group: target.APIGroup, Resource: target.Resource}
		if a.watchers[resource] == nil {
			a.watchers[resource] = map[evidence.Ref]bool{}
		}
		a.watchers[resource][e.account()] = true
	case "update", "patch", "delete":
		routine := target.Resource == "leases" || target.Resource == "events" || strings.Contains(e.RequestURI, "dryRun=")
		if !routine && e.ResponseStatus.Code < http.StatusMultipleChoices {
			a.seeWrite(e)
		}
	}
}

func (a *audit) seeWrite(e auditEvent) {
	target := e.ObjectRef
	resource := strings.TrimSuffix(target.Resource+"/"+target.Subresource, "/")
	key := streakKey{e.account(), e.pod(), target.APIGroup, resource, target.Namespace, target.Name}
	s := a.streaks[key]
	if s == nil {
		if len(a.streaks) >= maxCalls {
			return
		}
		s = &streak{Call: evidence.Call{Account: key.account, Pod: key.pod, Resource: resource, Namespace: key.namespace, Name: key.name}}
		a.streaks[key] = s
	}
	s.recent = append(s.recent[max(0, len(s.recent)-streakWrites+1):], e.RequestReceivedTimestamp)
	if len(s.recent) < streakWrites || e.RequestReceivedTimestamp.Sub(s.recent[0]) > streakSpan {
		s.Count = 0
		return
	}
	if s.Count == 0 {
		s.First = time.Now()
	}
	s.Count++
	s.Last = time.Now()
	s.Verb = e.Verb
	s.Path = e.path()
}

// rewrites lists the streaks of the add-on's workloads that have not ended.
func (r *Recorder) rewrites(e *evidence.Evidence) (calls []evidence.Call) {
	for _, s := range r.audit.streaks {
		if s.Count == 0 || e.Now.Sub(s.Last) > streakSpan {
			continue
		}
		if _, own := e.RunsAs(s.Call); own {
			calls = append(calls, s.Call)
		}
	}
	slices.SortFunc(calls, func(a, b evidence.Call) int { return cmp.Compare(a.Path, b.Path) })
	return calls
}

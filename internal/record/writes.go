package record

import (
	"net/http"
	"strings"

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

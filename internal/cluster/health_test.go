package cluster

import (
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"testing"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

func TestRunningPodsThatAreNotReadyAreProbedAgain(t *testing.T) {
	var patched []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if r.Method == http.MethodPatch {
			patched = append(patched, path.Base(r.URL.Path))
			_, _ = io.WriteString(w, `{"apiVersion": "v1", "kind": "Pod"}`)
			return
		}
		_, _ = io.WriteString(w, `{"apiVersion": "v1", "kind": "PodList", "items": [
			{"metadata": {"namespace": "n", "name": "pending"}, "status": {"phase": "Pending"}},
			{"metadata": {"namespace": "n", "name": "late"}, "status": {"phase": "Running"}},
			{"metadata": {"namespace": "n", "name": "ready"}, "status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}}]}`)
	}))
	err := (&Cluster{Client: kubernetes.NewForConfigOrDie(&rest.Config{Host: server.URL})}).podsReady(t.Context())
	if server.Close(); err == nil || !strings.Contains(err.Error(), "n/late is not ready") || !slices.Equal(patched, []string{"late"}) {
		t.Errorf("%v were patched, and the error is %v", patched, err)
	}
}

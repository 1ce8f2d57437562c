package cluster

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

func TestATaintThatCameBackIsLifted(t *testing.T) {
	for _, borrowed := range []bool{false, true} {
		node := `{"apiVersion": "v1", "kind": "Node", "metadata": {"name": "n"}, "spec": {"taints": [{"key": "node-role.kubernetes.io/master"}, {"key": "other"}]}}`
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if body, _ := io.ReadAll(r.Body); r.Method == http.MethodPut {
				node = string(body)
			}
			w.Header().Set("Content-Type", "application/json")
			_, _ = io.WriteString(w, node)
		}))
		client := kubernetes.NewForConfigOrDie(&rest.Config{Host: server.URL, ContentConfig: rest.ContentConfig{ContentType: "application/json"}})
		err := (&Cluster{Client: client, Borrowed: borrowed}).untaint(t.Context(), "n")
		if server.Close(); err != nil || strings.Contains(node, "master") != borrowed || !strings.Contains(node, "other") {
			t.Errorf("where borrowed is %t, the node is %s: %v", borrowed, node, err)
		}
	}
}

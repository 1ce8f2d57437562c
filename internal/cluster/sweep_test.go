package cluster

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
)

func TestANamespaceIsFinalizedOnlyWhereNoControllerWould(t *testing.T) {
	namespace := Item{
		Kind: "Namespace", Resource: corev1.SchemeGroupVersion.WithResource("namespaces"),
		ObjectMeta: metav1.ObjectMeta{Name: "n", DeletionTimestamp: new(metav1.Now())},
	}
	for name, test := range map[string]struct {
		cluster        *Cluster
		occupied, want bool
	}{
		"kind":                     {cluster: &Cluster{}},
		"borrowed":                 {cluster: &Cluster{Borrowed: true}},
		"only an API server":       {cluster: &Cluster{Podless: true}, want: true},
		"with objects still in it": {cluster: &Cluster{Podless: true}, occupied: true},
	} {
		t.Run(name, func(t *testing.T) {
			var finalized atomic.Bool
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if strings.HasSuffix(r.URL.Path, "/namespaces/n/finalize") {
					finalized.Store(true)
				}
				w.Header().Set("Content-Type", "application/json")
				_, _ = io.WriteString(w, `{"apiVersion": "v1", "kind": "Namespace"}`)
			}))
			defer server.Close()
			if err := test.cluster.connect(&rest.Config{Host: server.URL}); err != nil {
				t.Fatal(err)
			}
			err := test.cluster.destroy(t.Context(), namespace, map[string]bool{"n": test.occupied})
			if err != nil || finalized.Load() != test.want {
				t.Errorf("finalized is %t, want %t: %v", finalized.Load(), test.want, err)
			}
		})
	}
}

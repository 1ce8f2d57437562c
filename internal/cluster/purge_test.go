package cluster

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/seatrial/seatrial/internal/evidence"
)

func TestANamespaceIsFinalizedOnlyWhereNoControllerWould(t *testing.T) {
	namespace := Item{
		Kind: "Namespace", Resource: corev1.SchemeGroupVersion.WithResource("namespaces"),
		ObjectMeta: metav1.ObjectMeta{Name: "n", DeletionTimestamp: new(metav1.Now())},
	}
	with := func(can ...evidence.Capability) *Cluster { return &Cluster{Capabilities: can} }
	for name, test := range map[string]struct {
		cluster        *Cluster
		occupied, want bool
	}{
		"kind":                     {cluster: with(evidence.RunsPods, evidence.Disposable)},
		"only an API server":       {cluster: with(evidence.Disposable), want: true},
		"with objects still in it": {cluster: with(evidence.Disposable), occupied: true},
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
			if err := test.cluster.Connect(&rest.Config{Host: server.URL}); err != nil {
				t.Fatal(err)
			}
			items := []Item{namespace}
			if test.occupied {
				items = append(items, Item{Resource: corev1.SchemeGroupVersion.WithResource("secrets"), ObjectMeta: metav1.ObjectMeta{Namespace: "n", Name: "s"}})
			}
			err := test.cluster.deleteAll(t.Context(), items)
			if err != nil || finalized.Load() != test.want {
				t.Errorf("finalized is %t, want %t: %v", finalized.Load(), test.want, err)
			}
		})
	}
}

func TestWebhooksAreGoneBeforeAnythingElseIsDeleted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var webhooks, early atomic.Int32
		c := &Cluster{}
		err := c.Connect(&rest.Config{Host: "http://cluster.test", Transport: answer(func(r *http.Request) {
			if strings.Contains(r.URL.Path, "webhook") {
				time.Sleep(time.Second)
				webhooks.Add(1)
			} else if webhooks.Load() < 2 {
				early.Add(1)
			}
		})})
		item := func(group, resource, name string) Item {
			return Item{Resource: schema.GroupVersionResource{Group: group, Version: "v1", Resource: resource}, ObjectMeta: metav1.ObjectMeta{Name: name}}
		}
		start := time.Now()
		err = errors.Join(err, c.deleteAll(t.Context(), []Item{
			item("", "secrets", "s"),
			item("admissionregistration.k8s.io", "validatingwebhookconfigurations", "a"),
			item("admissionregistration.k8s.io", "validatingwebhookconfigurations", "b"),
		}))
		if took := time.Since(start); err != nil || early.Load() > 0 || took != time.Second {
			t.Errorf("%d went too early, and all took %s: %v", early.Load(), took, err)
		}
	})
}

// answer is a transport that sees each request, and accepts it.
type answer func(*http.Request)

func (a answer) RoundTrip(r *http.Request) (*http.Response, error) {
	a(r)
	return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, nil
}

package existing

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/internal/cluster"
)

func TestOnlyWhatWasCreatedIsOwn(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			w.WriteHeader(http.StatusCreated)
		}
		fmt.Fprintf(w, `{"metadata": {"uid": %q}}`, path.Base(r.URL.Path))
	}))
	defer server.Close()
	var l ledger
	client := http.Client{Transport: l.wrap(http.DefaultTransport)}
	for name, method := range map[string]string{"ours": "POST", "queues.example.com": "POST", "tried?dryRun=All": "POST", "patched": "PATCH", "read": "GET"} {
		request, _ := http.NewRequest(method, server.URL+"/"+name, nil)
		response, err := client.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
	}

	now := cluster.Inventory{}
	for _, i := range []struct{ kind, group, resource, namespace, name string }{
		{"Namespace", "", "namespaces", "", "ours"},
		{"Namespace", "", "namespaces", "", "patched"},
		{"CustomResourceDefinition", "apiextensions.k8s.io", "customresourcedefinitions", "", "queues.example.com"},
		{"Secret", "", "secrets", "ours", "inside"},
		{"Secret", "", "secrets", "patched", "read"},
		{"Secret", "", "secrets", "patched", "tried"},
		{"Queue", "example.com", "queues", "", "default"},
		{"Queue", "other.com", "queues", "", "theirs"},
	} {
		now[types.UID(i.name)] = cluster.Item{
			Kind: i.kind, Resource: schema.GroupVersionResource{Group: i.group, Resource: i.resource},
			ObjectMeta: metav1.ObjectMeta{Namespace: i.namespace, Name: i.name},
		}
	}
	var own []string
	for _, item := range l.own(now) {
		own = append(own, item.Name)
	}
	if slices.Sort(own); !slices.Equal(own, []string{"default", "inside", "ours", "queues.example.com"}) {
		t.Errorf("it would remove %v", own)
	}
}

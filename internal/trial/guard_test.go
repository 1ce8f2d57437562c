package trial

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/cluster/clustertest"
	"github.com/seatrial/seatrial/internal/evidence"
)

func TestAnInstallingCommandChangesNothingThatAUsersClusterHad(t *testing.T) {
	reached := make(chan http.Header, 1)
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reached <- r.Header
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"apiVersion": "v1", "kind": "ConfigMap"}`)
	}))
	defer server.Close()
	c, fake := clustertest.New(evidence.Capabilities{evidence.RunsPods})
	c.Config, fake.Own = &rest.Config{Host: server.URL, Transport: server.Client().Transport, BearerToken: "the user's"}, []types.UID{"ours"}
	item := func(resource, namespace, name string) cluster.Item {
		return cluster.Item{Resource: corev1.SchemeGroupVersion.WithResource(resource), ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
	}
	trial := &Trial{Cluster: c, Before: cluster.Inventory{
		"theirs": item("configmaps", "shop", "theirs"), "ours": item("configmaps", "shop", "ours"), "shop": item("namespaces", "", "shop"),
	}}
	guard, kubeconfig, err := trial.startGuard(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	config, err := clientcmd.NewDefaultClientConfig(*kubeconfig, nil).ClientConfig()
	if err != nil {
		t.Fatal(err)
	}
	config.QPS = -1
	client := kubernetes.NewForConfigOrDie(config).CoreV1().RESTClient()
	for _, c := range []struct {
		method, path string
		passes       bool
	}{
		{"GET", "shop/configmaps/theirs", true}, {"POST", "shop/configmaps", true}, {"DELETE", "shop/configmaps/ours", true},
		{"PATCH", "mine/configmaps/theirs", true}, {"DELETE", "mine", true},
		{"PATCH", "shop/configmaps/theirs", false}, {"PUT", "shop/configmaps/theirs/status", false},
		{"DELETE", "shop/configmaps/theirs", false}, {"DELETE", "shop/configmaps", false}, {"DELETE", "shop", false},
	} {
		err := client.Verb(c.method).AbsPath("/api/v1/namespaces", c.path).SetHeader("Accept", "application/vnd.kubernetes.protobuf").Do(t.Context()).Error()
		if passed := len(reached) > 0; passed != c.passes || apierrors.IsForbidden(err) == c.passes {
			t.Fatalf("%s %s: passed %t, %v", c.method, c.path, passed, err)
		} else if !passed {
			continue
		}
		header := <-reached
		if header.Get("Authorization") != "Bearer the user's" || c.method != "GET" && header.Get("Accept") != "application/json" {
			t.Errorf("%s %s arrived with %v", c.method, c.path, header)
		}
	}
	config.BearerToken = "a guess"
	_, err = kubernetes.NewForConfigOrDie(config).CoreV1().ConfigMaps("shop").Get(t.Context(), "theirs", metav1.GetOptions{})
	if !apierrors.IsUnauthorized(err) {
		t.Errorf("another token gets %v", err)
	}
	if err := guard.stop(); !errors.Is(err, ErrInstalled) {
		t.Errorf("the refusals give %v", err)
	}
}

func TestWhatAppearsDuringATestStaysTheTests(t *testing.T) {
	var owners Owners
	older, newer := evidence.Ref{Kind: "Pod", Name: "older"}, evidence.Ref{Kind: "Pod", Name: "newer"}
	owners.change(func(o *Owners) { o.beforeTest = map[evidence.Ref]bool{older: true} })
	owners.Of(older)
	owners.Of(newer)
	owners.beforeTest = nil
	later := evidence.Ref{Kind: "Pod", Name: "later"}
	for ref, want := range map[evidence.Ref]evidence.Role{older: evidence.RoleAddon, newer: evidence.RoleTest, later: evidence.RoleAddon} {
		if got := owners.Of(ref); got != want {
			t.Errorf("%s is the %s's, want the %s's", ref, got, want)
		}
	}
}

package trial

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/cluster/clustertest"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

// refusing stands for the connection to a user's cluster.
type refusing struct{ next http.RoundTripper }

func (r refusing) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method == http.MethodDelete {
		return nil, cluster.ErrForeign
	}
	return r.next.RoundTrip(request)
}

func TestACommandReachesAUsersClusterThroughSeatrialsConnection(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"apiVersion": "v1", "kind": "ConfigMap", "data": {"by": %q}}`, r.Header.Get("Authorization"))
	}))
	defer server.Close()
	c, _ := clustertest.New(spec.Capabilities{spec.RunsPods})
	c.Config = &rest.Config{Host: server.URL, BearerToken: "user", TLSClientConfig: rest.TLSClientConfig{Insecure: true}}
	c.Config.Wrap(func(next http.RoundTripper) http.RoundTripper { return refusing{next} })
	guard, kubeconfig, err := (&Trial{Cluster: c}).startGuard(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer guard.Close()
	config, err := clientcmd.NewDefaultClientConfig(*kubeconfig, nil).ClientConfig()
	if err != nil {
		t.Fatal(err)
	}
	client := kubernetes.NewForConfigOrDie(config).CoreV1().ConfigMaps("shop")
	if got, err := client.Get(t.Context(), "theirs", metav1.GetOptions{}); err != nil || got.Data["by"] != "Bearer user" {
		t.Errorf("a read gets %v, %v", got, err)
	}
	if err := client.Delete(t.Context(), "theirs", metav1.DeleteOptions{}); !apierrors.IsForbidden(err) {
		t.Errorf("a refused write gets %v", err)
	}
	config.BearerToken = "a guess"
	_, err = kubernetes.NewForConfigOrDie(config).CoreV1().ConfigMaps("shop").Get(t.Context(), "theirs", metav1.GetOptions{})
	if !apierrors.IsUnauthorized(err) {
		t.Errorf("another token gets %v", err)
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

package probe

import (
	"slices"
	"testing"

	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/fake"

	"github.com/seatrial/seatrial/internal/evidence"
)

func TestAServiceWithNoSelectorIsAskedForItsEndpoints(t *testing.T) {
	c, e := checkOn(t, &fakeAPI{}, "services")
	c.trial.Cluster.Client = fake.NewClientset(&discoveryv1.EndpointSlice{
		ObjectMeta: metav1.ObjectMeta{Namespace: "own", Name: "any", Labels: map[string]string{discoveryv1.LabelServiceName: "filled"}},
		Endpoints:  []discoveryv1.Endpoint{{Addresses: []string{"10.0.0.5"}}},
	})
	service := func(name, ip string) evidence.Service {
		return evidence.Service{Ref: evidence.Ref{Namespace: "own", Name: name}, IP: ip, Targets: map[int32]string{80: "80"}}
	}
	e.Capabilities = pods
	e.Services = []evidence.Service{service("filled", "10.96.0.2"), service("empty", "10.96.0.3"), service("external-name", "")}
	if err := c.findUnbacked(t.Context(), e); err != nil || !slices.Equal(c.facts.Unbacked, []evidence.Ref{e.Services[1].Ref}) {
		t.Errorf("got %v, %v", c.facts.Unbacked, err)
	}
}

package cluster

import (
	"context"
	"errors"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/go-logr/logr/funcr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/fake"
	clienttesting "k8s.io/client-go/testing"
)

func balanced(name string, change func(*corev1.Service)) *corev1.Service {
	service := &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Namespace: "n", Name: name, UID: types.UID(name)},
		Spec:       corev1.ServiceSpec{Type: corev1.ServiceTypeLoadBalancer, ClusterIP: "10.96.0.9"},
	}
	if change != nil {
		change(service)
	}
	return service
}

// reconciled stores a Service, has the controller look at it, and returns what it has become.
func reconciled(t *testing.T, l *loadBalancers, service *corev1.Service) *corev1.Service {
	t.Helper()
	l.client = fake.NewClientset(service)
	if err := l.reconcile(t.Context(), service); err != nil {
		t.Fatal(err)
	}
	after, err := l.client.CoreV1().Services(service.Namespace).Get(t.Context(), service.Name, metav1.GetOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return after
}

func TestWhichServicesGetAnAddress(t *testing.T) {
	l := &loadBalancers{given: map[types.UID]netip.Addr{}}
	for _, c := range []struct {
		name, want string
		change     func(*corev1.Service)
	}{
		{"first", "198.51.100.1", nil},
		{"second", "198.51.100.2", nil},
		{"first", "", nil}, // another controller has cleared its address
		{"ipv6", "2001:db8:100::1", func(s *corev1.Service) { s.Spec.ClusterIP = "fd00:10:96::9" }},
		{"plain", "", func(s *corev1.Service) { s.Spec.Type = corev1.ServiceTypeClusterIP }},
		{"classed", "", func(s *corev1.Service) { s.Spec.LoadBalancerClass = new("a.test/lb") }},
		{"served", "192.0.2.7", func(s *corev1.Service) {
			s.Status.LoadBalancer.Ingress = []corev1.LoadBalancerIngress{{IP: "192.0.2.7"}}
		}},
		{"smoke", "", func(s *corev1.Service) { s.Namespace = SmokeNamespace }},
		{"made-for-smoke", "198.51.100.3", func(s *corev1.Service) {
			s.Namespace, s.OwnerReferences = SmokeNamespace, []metav1.OwnerReference{{Kind: "Gateway"}}
		}},
	} {
		after, got := reconciled(t, l, balanced(c.name, c.change)), ""
		for _, ingress := range after.Status.LoadBalancer.Ingress {
			got += ingress.IP
		}
		if got != c.want || len(after.Finalizers) > 0 {
			t.Errorf("%s has the address %q and the finalizers %v, want %q and none", c.name, got, after.Finalizers, c.want)
		}
	}
}

func TestOnlyTheCloudsFinalizerIsCleared(t *testing.T) {
	after := reconciled(t, &loadBalancers{}, balanced("leaving", func(s *corev1.Service) {
		s.DeletionTimestamp, s.Finalizers = new(metav1.Now()), []string{loadBalancerFinalizer, "a.test/hold"}
	}))
	if !slices.Equal(after.Finalizers, []string{"a.test/hold"}) {
		t.Errorf("the finalizers are %v", after.Finalizers)
	}
}

func TestTheControllerLogsThroughTheBootsContext(t *testing.T) {
	client := fake.NewClientset()
	client.PrependReactor("list", "services", func(clienttesting.Action) (bool, runtime.Object, error) {
		return true, nil, errors.New("the API server is restarting")
	})
	ctx, logged := context.WithTimeout(t.Context(), 20*time.Second)
	defer logged()
	logger := funcr.New(func(string, string) { logged() }, funcr.Options{})
	defer serveLoadBalancers(logr.NewContext(ctx, logger), client)()
	if <-ctx.Done(); !errors.Is(ctx.Err(), context.Canceled) {
		t.Error("the failed list was not logged there")
	}
}

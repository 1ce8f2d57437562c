package cluster

import (
	"context"
	"maps"
	"net/netip"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	coreinformers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	netutils "k8s.io/utils/net"
)

// Load balancers get addresses that are reserved for documentation. kube-proxy leads them to the Service's pods,
// from every node and pod. It would do the same with a node's own address, and so take over that node's ports.
var (
	ipv4LoadBalancers = netip.MustParsePrefix("198.51.100.0/24")
	ipv6LoadBalancers = netip.MustParsePrefix("2001:db8:100::/112")
)

// A cloud's controller clears this finalizer. Seatrial adds none, but a manifest may come with it.
const loadBalancerFinalizer = "service.kubernetes.io/load-balancer-cleanup"

// loadBalancers gives LoadBalancer Services an address, as a cloud's controller would.
type loadBalancers struct {
	client kubernetes.Interface
	// given has each Service's address. None gets a second, so that an add-on which takes over meets no resistance.
	given map[types.UID]netip.Addr
}

// serveLoadBalancers runs that controller until stop is called. Of ctx it takes only the logger.
func serveLoadBalancers(ctx context.Context, client kubernetes.Interface) (stop func()) {
	ctx, stop = context.WithCancel(context.WithoutCancel(ctx))
	l := &loadBalancers{client: client, given: map[types.UID]netip.Addr{}}
	// Each resync repeats the writes that failed.
	informer := coreinformers.NewServiceInformer(client, metav1.NamespaceAll, 2*time.Second, nil)
	_, _ = informer.AddEventHandler(cache.ResourceEventHandlerFuncs{ // only a stopped informer refuses
		AddFunc:    func(object any) { _ = l.reconcile(ctx, object.(*corev1.Service)) },
		UpdateFunc: func(_, object any) { _ = l.reconcile(ctx, object.(*corev1.Service)) },
		DeleteFunc: func(object any) {
			if service, ok := object.(*corev1.Service); ok {
				delete(l.given, service.UID)
			}
		},
	})
	go informer.RunWithContext(ctx)
	return stop
}

func (l *loadBalancers) reconcile(ctx context.Context, service *corev1.Service) error {
	// A class names another controller. A smoke workload that asks for an address itself is testing the add-on.
	ofSmoke := service.Namespace == SmokeNamespace && len(service.OwnerReferences) == 0
	if service.Spec.LoadBalancerClass != nil || ofSmoke {
		return nil
	}
	services := l.client.CoreV1().Services(service.Namespace)
	if service.Spec.Type != corev1.ServiceTypeLoadBalancer || service.DeletionTimestamp != nil {
		delete(l.given, service.UID)
		if !slices.Contains(service.Finalizers, loadBalancerFinalizer) {
			return nil
		}
		patch := `{"metadata": {"$deleteFromPrimitiveList/finalizers": ["` + loadBalancerFinalizer + `"]}}`
		_, err := services.Patch(ctx, service.Name, types.StrategicMergePatchType, []byte(patch), metav1.PatchOptions{})
		return err
	}
	if _, served := l.given[service.UID]; served || len(service.Status.LoadBalancer.Ingress) > 0 {
		return nil
	}
	address, free := l.freeAddress(service)
	if !free {
		return nil
	}
	service = service.DeepCopy()
	service.Status.LoadBalancer.Ingress = []corev1.LoadBalancerIngress{{IP: address.String()}}
	_, err := services.UpdateStatus(ctx, service, metav1.UpdateOptions{})
	if err == nil {
		l.given[service.UID] = address
	}
	return err
}

// freeAddress picks one in the family of the Service's cluster IP.
func (l *loadBalancers) freeAddress(service *corev1.Service) (address netip.Addr, free bool) {
	addresses := ipv4LoadBalancers
	if netutils.IsIPv6String(service.Spec.ClusterIP) {
		addresses = ipv6LoadBalancers
	}
	taken := slices.Collect(maps.Values(l.given))
	address = addresses.Addr().Next()
	for slices.Contains(taken, address) {
		address = address.Next()
	}
	return address, addresses.Contains(address)
}

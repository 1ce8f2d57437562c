package kind

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/cluster/internal/retry"
)

// prove shows that the API answers, that a new pod is pulled through the mirror and runs on each node, and that DNS works.
func (i *instance) prove(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, retry.HealthTimeout)
	defer cancel()
	if err := i.proveNodes(ctx); err != nil {
		return err
	}
	return i.proveServices(ctx)
}

func (i *instance) proveNodes(ctx context.Context) error {
	for _, n := range i.nodes {
		pod := i.cluster.ProbePod()
		pod.NodeSelector = map[string]string{corev1.LabelHostname: n.name}
		pod.Containers[0].ImagePullPolicy = corev1.PullAlways
		prepare := func(ctx context.Context) error { return errors.Join(i.approveKubelets(ctx), i.untaint(ctx, n.name)) }
		if err := i.cluster.ProvePod(ctx, pod, prepare); err != nil {
			return fmt.Errorf("run a pod on %s: %w", n.name, err)
		}
	}
	return nil
}

func (i *instance) proveServices(ctx context.Context) error {
	if err := retry.Until(ctx, i.cluster.Ping); err != nil {
		return err
	}
	if err := retry.Every(ctx, 2*retry.Soon, i.podsReady); err != nil {
		return err
	}
	// A connection that is made before kube-proxy has its rules never gets an answer, so the first tries are short.
	var limit time.Duration
	if err := retry.Until(ctx, func(ctx context.Context) error {
		limit += time.Second
		ctx, cancel := context.WithTimeout(ctx, limit)
		defer cancel()
		return i.resolve(ctx)
	}); err != nil {
		return fmt.Errorf("resolve a Service's name: %w", err)
	}
	return i.cluster.AuditError()
}

// approveKubelets approves the requests for a serving certificate, as a managed cluster's controller would.
// A kubelet asks again each time that kubeadm restarts it.
func (i *instance) approveKubelets(ctx context.Context) error {
	requests := i.cluster.Dynamic.Resource(i.cluster.Served.Versions("certificates.k8s.io", "CertificateSigningRequest")[0].GVR())
	list, err := requests.List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	for _, request := range list.Items {
		usages, _, _ := unstructured.NestedStringSlice(request.Object, "spec", "usages")
		conditions, _, _ := unstructured.NestedSlice(request.Object, "status", "conditions")
		if !slices.Contains(usages, "server auth") || len(conditions) > 0 {
			continue
		}
		approved := map[string]any{"type": "Approved", "status": "True", "reason": "Seatrial"}
		request.Object["status"] = map[string]any{"conditions": []any{approved}}
		if _, err := requests.Update(ctx, &request, metav1.UpdateOptions{}, "approval"); err != nil {
			return err
		}
	}
	return nil
}

// untaint lets pods onto the control plane's node. kind has done so once. But when the node becomes ready,
// an old node controller writes all its taints from a stale copy, and so can bring that one back.
func (i *instance) untaint(ctx context.Context, name string) error {
	nodes := i.cluster.Client.CoreV1().Nodes()
	node, err := nodes.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	before := len(node.Spec.Taints)
	node.Spec.Taints = slices.DeleteFunc(node.Spec.Taints, func(t corev1.Taint) bool {
		return t.Key == "node-role.kubernetes.io/master" || t.Key == "node-role.kubernetes.io/control-plane"
	})
	if len(node.Spec.Taints) < before {
		_, err = nodes.Update(ctx, node, metav1.UpdateOptions{})
	}
	return err
}

func (i *instance) podsReady(ctx context.Context) error {
	pods, err := i.cluster.Client.CoreV1().Pods("").List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	var errs []error
	for _, pod := range pods.Items {
		// The control plane's pods are proved by their work, long before their probes say so.
		if pod.Annotations[corev1.MirrorPodAnnotationKey] != "" {
			continue
		}
		if err := cluster.PodReady(&pod); err != nil {
			errs = append(errs, err, i.probeAgain(ctx, &pod))
		}
	}
	return errors.Join(errs...)
}

// probeAgain has the kubelet repeat a running pod's readiness probe at once, as it does from 1.21 on whenever the pod changes.
// CoreDNS often starts just before kube-proxy has its rules, and its next probe would come 10 s later.
// See https://github.com/kubernetes/kubernetes/blob/v1.21.0/pkg/kubelet/prober/prober_manager.go
func (i *instance) probeAgain(ctx context.Context, pod *corev1.Pod) error {
	if pod.Status.Phase != corev1.PodRunning {
		return nil
	}
	patch := fmt.Appendf(nil, `{"metadata": {"annotations": {"seatrial.dev/probed": %q}}}`, pod.ResourceVersion)
	_, err := i.cluster.Client.CoreV1().Pods(pod.Namespace).Patch(ctx, pod.Name, types.MergePatchType, patch, metav1.PatchOptions{})
	return err
}

func (i *instance) resolve(ctx context.Context) error {
	dns, err := i.cluster.Client.CoreV1().Services(metav1.NamespaceSystem).Get(ctx, "kube-dns", metav1.GetOptions{})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	resolver := net.Resolver{PreferGo: true, Dial: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return i.Dial(ctx, dns.Spec.ClusterIP, 53)
	}}
	_, _, err = resolver.LookupSRV(ctx, "https", "tcp", "kubernetes.default.svc."+domainOf(i.Shape)+".")
	return err
}

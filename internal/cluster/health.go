package cluster

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/internal/evidence"
)

// ProbePod is a pod that sleeps, and that any admission policy should accept.
func (c *Cluster) ProbePod() corev1.PodSpec {
	pod := corev1.PodSpec{
		AutomountServiceAccountToken:  ptr.To(false),
		TerminationGracePeriodSeconds: ptr.To[int64](1),
		Containers: []corev1.Container{{
			Name: "probe", Image: c.ProbeImage(),
			SecurityContext: &corev1.SecurityContext{
				RunAsNonRoot: ptr.To(true), AllowPrivilegeEscalation: ptr.To(false),
				Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
			},
		}},
	}
	if c.Borrowed {
		// Not every pause image names a user, and a user's cluster may enforce the restricted level everywhere.
		pod.Containers[0].SecurityContext.RunAsUser = ptr.To[int64](65535)
		pod.Containers[0].SecurityContext.SeccompProfile = &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault}
	}
	return pod
}

const proofTimeout = 3 * time.Minute

// prove shows that the API answers, that a new pod is pulled through the mirror and runs on each node, and that DNS works.
func (c *Cluster) prove(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, proofTimeout)
	defer cancel()
	if err := until(ctx, c.Ping); err != nil {
		return err
	}
	for _, node := range c.nodes {
		if err := c.provePod(ctx, node.String()); err != nil {
			return fmt.Errorf("run a pod on %s: %w", node, err)
		}
	}
	if err := until(ctx, c.podsReady); err != nil {
		return err
	}
	if err := until(ctx, c.resolve); err != nil {
		return fmt.Errorf("resolve a Service's name: %w", err)
	}
	return c.AuditError()
}

// provePod runs a pod that is pulled through the mirror on a node. With no node, it runs any pod anywhere.
func (c *Cluster) provePod(ctx context.Context, node string) error {
	pods := c.Client.CoreV1().Pods(UnrelatedNamespace)
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{GenerateName: evidence.ProbePrefix + "-health-"}, Spec: c.ProbePod()}
	if node != "" {
		pod.Spec.NodeSelector = map[string]string{corev1.LabelHostname: node}
		pod.Spec.Containers[0].ImagePullPolicy = corev1.PullAlways
	}
	var name string
	// A pod is refused until the controllers have made the namespace's service account.
	if err := until(ctx, func(ctx context.Context) error {
		created, err := pods.Create(ctx, pod, metav1.CreateOptions{})
		if err == nil {
			name = created.Name
		}
		return err
	}); err != nil {
		return err
	}
	if err := until(ctx, func(ctx context.Context) error {
		if err := errors.Join(c.approveKubelets(ctx), c.untaint(ctx, node)); err != nil {
			return err
		}
		pod, err := pods.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		if err := podReady(pod); err != nil {
			if strings.Contains(err.Error(), "ErrImagePull") {
				return final{err}
			}
			return err
		}
		// Logs come from the kubelet, so this proves its certificate too.
		return pods.GetLogs(name, &corev1.PodLogOptions{}).Do(ctx).Error()
	}); err != nil {
		return err
	}
	return pods.Delete(ctx, name, metav1.DeleteOptions{GracePeriodSeconds: ptr.To[int64](0)})
}

func (c *Cluster) podsReady(ctx context.Context) error {
	pods, err := c.Client.CoreV1().Pods("").List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	var errs []error
	for i := range pods.Items {
		// The control plane's pods are proved by their work, long before their probes say so.
		if pods.Items[i].Annotations[corev1.MirrorPodAnnotationKey] != "" {
			continue
		}
		if err := podReady(&pods.Items[i]); err != nil {
			errs = append(errs, err, c.probeAgain(ctx, &pods.Items[i]))
		}
	}
	return errors.Join(errs...)
}

// probeAgain has the kubelet repeat a running pod's readiness probe at once, as it does from 1.21 on whenever the pod changes.
// CoreDNS often starts just before kube-proxy has its rules, and its next probe would come 10 s later.
func (c *Cluster) probeAgain(ctx context.Context, pod *corev1.Pod) error {
	if pod.Status.Phase != corev1.PodRunning {
		return nil
	}
	patch := fmt.Appendf(nil, `{"metadata": {"annotations": {"seatrial.dev/probed": %q}}}`, pod.ResourceVersion)
	_, err := c.Client.CoreV1().Pods(pod.Namespace).Patch(ctx, pod.Name, types.MergePatchType, patch, metav1.PatchOptions{})
	return err
}

func podReady(pod *corev1.Pod) error {
	state := string(pod.Status.Phase)
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodReady && condition.Status == corev1.ConditionTrue {
			return nil
		}
		if condition.Type == corev1.PodScheduled && condition.Message != "" {
			state += ": " + condition.Message
		}
	}
	for _, container := range pod.Status.ContainerStatuses {
		if waiting := container.State.Waiting; waiting != nil {
			state += ": " + waiting.Reason + " " + waiting.Message
		}
	}
	return fmt.Errorf("pod %s/%s is not ready: %s", pod.Namespace, pod.Name, state)
}

func (c *Cluster) resolve(ctx context.Context) error {
	dns, err := c.Client.CoreV1().Services(metav1.NamespaceSystem).Get(ctx, "kube-dns", metav1.GetOptions{})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	resolver := net.Resolver{PreferGo: true, Dial: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return c.Dial(ctx, dns.Spec.ClusterIP, 53)
	}}
	_, _, err = resolver.LookupSRV(ctx, "https", "tcp", "kubernetes.default.svc."+c.domain+".")
	return err
}

func (c *Cluster) createNamespaces(ctx context.Context) error {
	for _, name := range []string{SmokeNamespace, UnrelatedNamespace} {
		_, err := c.Client.CoreV1().Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.CreateOptions{})
		if apierrors.IsAlreadyExists(err) {
			return fmt.Errorf("%w: another run is using the cluster, or was killed or kept it; if so, remove what it installed and this namespace", err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

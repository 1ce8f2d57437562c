package cluster

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/internal/cluster/internal/retry"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/images"
)

// ProbeImage is the image of a pod that only sleeps.
func (c *Cluster) ProbeImage() string { return cmp.Or(c.PauseImage, images.Probe) }

// ProbePod is a pod that sleeps, and that any admission policy should accept.
func (c *Cluster) ProbePod() corev1.PodSpec {
	security := &corev1.SecurityContext{
		RunAsNonRoot: new(true), AllowPrivilegeEscalation: new(false),
		Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
	}
	if c.PauseImage != "" {
		// Not every pause image names a user, and a user's cluster may enforce the restricted level everywhere.
		security.RunAsUser = new(int64(65535))
		security.SeccompProfile = &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault}
	}
	return corev1.PodSpec{
		AutomountServiceAccountToken:  new(false),
		TerminationGracePeriodSeconds: new(int64(1)),
		Containers:                    []corev1.Container{{Name: "probe", Image: c.ProbeImage(), SecurityContext: security}},
	}
}

const healthPodPrefix = evidence.ProbePrefix + "-health-"

func (i Item) isHealthPod() bool {
	return i.Namespace == UnrelatedNamespace && i.GenerateName == healthPodPrefix
}

// ProvePod shows that a pod becomes ready and that its log can be read. Each poll first calls prepare, unless that is nil.
func (c *Cluster) ProvePod(ctx context.Context, spec corev1.PodSpec, prepare func(context.Context) error) error {
	pods := c.Client.CoreV1().Pods(UnrelatedNamespace)
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{GenerateName: healthPodPrefix}, Spec: spec}
	var name string
	// A pod is refused until the controllers have made the namespace's service account.
	if err := retry.Every(ctx, 2*retry.Soon, func(ctx context.Context) error {
		created, err := pods.Create(ctx, pod, metav1.CreateOptions{})
		if err == nil {
			name = created.Name
		}
		return err
	}); err != nil {
		return err
	}
	if err := retry.Every(ctx, 2*retry.Soon, func(ctx context.Context) error {
		if prepare != nil {
			if err := prepare(ctx); err != nil {
				return err
			}
		}
		pod, err := pods.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		if err := PodReady(pod); slices.ContainsFunc(pod.Status.ContainerStatuses, pullFailed) {
			return retry.Permanent(err)
		} else if err != nil {
			return err
		}
		// Logs come from the kubelet, so this proves its certificate too.
		return pods.GetLogs(name, &corev1.PodLogOptions{}).Do(ctx).Error()
	}); err != nil {
		return err
	}
	return pods.Delete(ctx, name, metav1.DeleteOptions{GracePeriodSeconds: new(int64(0))})
}

// PodReady says why a pod is not ready, if it is not.
func PodReady(pod *corev1.Pod) error {
	state := []string{string(pod.Status.Phase)}
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodReady && condition.Status == corev1.ConditionTrue {
			return nil
		}
		if condition.Type == corev1.PodScheduled && condition.Message != "" {
			state = append(state, condition.Message)
		}
	}
	for _, container := range pod.Status.ContainerStatuses {
		if waiting := container.State.Waiting; waiting != nil {
			state = append(state, waiting.Reason+" "+waiting.Message)
		}
	}
	return fmt.Errorf("pod %s/%s is not ready: %s", pod.Namespace, pod.Name, strings.Join(state, ": "))
}

func pullFailed(container corev1.ContainerStatus) bool {
	return container.State.Waiting != nil && container.State.Waiting.Reason == "ErrImagePull"
}

// CreateNamespaces creates the namespaces for the checks.
func (c *Cluster) CreateNamespaces(ctx context.Context) error {
	for _, name := range []string{SmokeNamespace, UnrelatedNamespace} {
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}
		_, err := c.Client.CoreV1().Namespaces().Create(ctx, namespace, metav1.CreateOptions{})
		if apierrors.IsAlreadyExists(err) {
			return fmt.Errorf("%w: another run is using the cluster, or was killed or kept it; "+
				"if so, remove what it installed and this namespace", err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

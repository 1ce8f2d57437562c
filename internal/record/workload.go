package record

import (
	"cmp"
	"slices"

	"github.com/fluxcd/cli-utils/pkg/kstatus/status"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/internal/evidence"
)

// template describes a workload by its pods.
func template(ref evidence.Ref, labels map[string]string, pod corev1.PodSpec) *evidence.Workload {
	w := &evidence.Workload{
		Ref: ref, Labels: labels, ServiceAccount: cmp.Or(pod.ServiceAccountName, "default"),
		Windows: evidence.ForWindows(pod), NodeSelector: pod.NodeSelector, Images: map[string]string{},
	}
	for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
		w.Images[container.Name] = container.Image
		for _, port := range container.Ports {
			w.Ports = append(w.Ports, port.Name)
		}
	}
	return w
}

func readWorkload(o *object, u *unstructured.Unstructured) (string, error) {
	if o.workload != nil && o.workload.Failed {
		return o.workload.Status, nil // being deleted does not undo that
	}
	pods, err := evidence.PodsOfObject(u)
	if err != nil {
		return "", err
	}
	w := template(o.ref, pods.Labels, pods.Spec)
	o.workload = w
	w.Created = o.seen
	w.Replicas, _, _ = unstructured.NestedInt64(u.Object, "spec", "replicas")
	w.OnDelete = evidence.Text(u.Object, "spec", "updateStrategy", "type") == "OnDelete"
	w.Idle = idle(u)
	_, w.Expires, _ = unstructured.NestedInt64(u.Object, "spec", "ttlSecondsAfterFinished")
	o.claimTemplates = claimTemplates(u)

	result, err := status.Compute(u)
	if err != nil {
		return "", err
	}
	w.Ready = result.Status == status.CurrentStatus || result.Status == status.TerminatingStatus
	w.Status = result.Message
	if o.ref.Kind == "Job" && u.GetDeletionTimestamp() == nil {
		// kstatus calls a Job that is still running current.
		// See https://github.com/fluxcd/cli-utils/blob/v1.2.2/pkg/kstatus/status/core.go
		complete, _ := condition(u, "Complete")
		failed, why := condition(u, "Failed")
		w.Ready = complete || w.Idle
		w.Failed = failed
		if failed {
			w.Status = why
		}
	}
	w.Ready = w.Ready || w.Windows
	return w.Status, nil
}

// idle reports whether a workload asks for no pod.
func idle(u *unstructured.Unstructured) bool {
	count := []string{"spec", "replicas"}
	if u.GetKind() == "DaemonSet" {
		count = []string{"status", "desiredNumberScheduled"}
	}
	wanted, given, _ := unstructured.NestedInt64(u.Object, count...)
	suspended, _, _ := unstructured.NestedBool(u.Object, "spec", "suspend")
	return suspended || given && wanted == 0
}

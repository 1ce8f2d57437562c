package record

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"github.com/seatrial/seatrial/internal/evidence"
)

// part decodes the mapping at a path. One that is not there leaves into as it is.
func part[T any](u *unstructured.Unstructured, into *T, path ...string) error {
	value, _, _ := unstructured.NestedFieldNoCopy(u.Object, path...)
	fields, ok := value.(map[string]any)
	if !ok {
		return nil
	}
	return runtime.DefaultUnstructuredConverter.FromUnstructured(fields, into)
}

func condition(u *unstructured.Unstructured, name string) (holds bool, message string) {
	var state struct {
		Conditions []metav1.Condition `json:"conditions"`
	}
	_ = part(u, &state, "status") // without conditions, none holds
	for _, c := range state.Conditions {
		if c.Type == name {
			return c.Status == metav1.ConditionTrue, c.Reason + ": " + c.Message
		}
	}
	return false, ""
}

func template(ref evidence.Ref, labels map[string]string, pod corev1.PodSpec) *evidence.Workload {
	w := &evidence.Workload{Ref: ref, Labels: labels, ServiceAccount: cmp.Or(pod.ServiceAccountName, "default")}
	for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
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
	var pods corev1.PodTemplateSpec
	if err := part(u, &pods, "spec", "template"); err != nil {
		return "", err
	}
	w := template(o.ref, pods.Labels, pods.Spec)
	w.Replicas, _, _ = unstructured.NestedInt64(u.Object, "spec", "replicas")
	o.workload = w
	result, err := status.Compute(u)
	if err != nil {
		return "", err
	}
	w.Ready, w.Status = result.Status == status.CurrentStatus || result.Status == status.TerminatingStatus, result.Message
	if o.ref.Kind == "Job" && u.GetDeletionTimestamp() == nil {
		// kstatus calls a Job that is still running current.
		complete, _ := condition(u, "Complete")
		suspended, _, _ := unstructured.NestedBool(u.Object, "spec", "suspend")
		failed, why := condition(u, "Failed")
		w.Ready, w.Failed = complete || suspended, failed
		if failed {
			w.Status = why
		}
	}
	return w.Status, nil
}

func readService(o *object, u *unstructured.Unstructured) error {
	var spec corev1.ServiceSpec
	err := part(u, &spec, "spec")
	o.service = &evidence.Service{Ref: o.ref, Targets: map[int32]string{}}
	if spec.Type != corev1.ServiceTypeExternalName {
		o.service.Selector = spec.Selector
	}
	if spec.ClusterIP != corev1.ClusterIPNone {
		o.service.IP = spec.ClusterIP
	}
	for _, port := range spec.Ports {
		o.service.Targets[port.Port] = port.TargetPort.String()
	}
	return err
}

func webhook(o *object, name string, client admissionv1.WebhookClientConfig) evidence.Webhook {
	w := evidence.Webhook{Config: o.ref, Created: o.seen, Name: name, CABundle: client.CABundle}
	if s := client.Service; s != nil {
		w.Service, w.Port = evidence.Ref{Kind: "Service", Namespace: s.Namespace, Name: s.Name}, ptr.Deref(s.Port, 443)
	}
	return w
}

// readWebhooks reads either kind of configuration, as v1 or as v1beta1: the fields that matter are the same in all four.
func readWebhooks(o *object, u *unstructured.Unstructured) (string, error) {
	var config admissionv1.ValidatingWebhookConfiguration
	err := part(u, &config)
	o.webhooks = nil
	for _, each := range config.Webhooks {
		w := webhook(o, each.Name, each.ClientConfig)
		w.FailurePolicy = string(ptr.Deref(each.FailurePolicy, admissionv1.Ignore))
		w.Timeout = time.Duration(ptr.Deref(each.TimeoutSeconds, 30)) * time.Second
		w.Rules, w.NamespaceSelector, w.ObjectSelector, w.Conditional = each.Rules, each.NamespaceSelector, each.ObjectSelector, len(each.MatchConditions) > 0
		o.webhooks = append(o.webhooks, w)
	}
	return fmt.Sprintf("generation %d", u.GetGeneration()), err
}

func readCRD(o *object, u *unstructured.Unstructured) (string, error) {
	o.defines, o.webhooks = nil, nil
	established, _ := condition(u, "Established")
	if established {
		o.defines = evidence.Defined(u)
	}
	var client admissionv1.WebhookClientConfig
	err := cmp.Or(part(u, &client, "spec", "conversion", "webhook", "clientConfig"), part(u, &client, "spec", "conversion", "webhookClientConfig"))
	// With one version there is nothing to convert, and the webhook is never called.
	if client.Service != nil && len(o.defines) > 1 {
		o.webhooks = []evidence.Webhook{webhook(o, "conversion", client)}
	}
	return fmt.Sprintf("generation %d, established %t", u.GetGeneration(), established), err
}

func readAPIService(o *object, u *unstructured.Unstructured) string {
	text := func(path ...string) string {
		value, _, _ := unstructured.NestedString(u.Object, append([]string{"spec"}, path...)...)
		return value
	}
	// The API server registers one with no Service for each group that it serves itself.
	if text("service", "name") == "" {
		return ""
	}
	o.apiService = &evidence.APIService{
		Ref: o.ref, Created: o.seen, APIVersion: text("group") + "/" + text("version"),
		Service: evidence.Ref{Kind: "Service", Namespace: text("service", "namespace"), Name: text("service", "name")},
	}
	o.apiService.Available, o.apiService.Message = condition(u, "Available")
	o.defines = evidence.Served{{APIVersion: o.apiService.APIVersion}}
	return o.apiService.Message
}

func readNode(o *object, u *unstructured.Unstructured) string {
	o.trouble = ""
	for name, healthy := range map[string]bool{"Ready": true, "MemoryPressure": false, "DiskPressure": false, "PIDPressure": false} {
		if holds, message := condition(u, name); holds != healthy {
			o.trouble = o.ref.String() + " is unhealthy: " + message
		}
	}
	return o.trouble
}

package record

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fluxcd/cli-utils/pkg/kstatus/status"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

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
	c := evidence.ConditionOf(u, name)
	if c.Type == "" {
		return false, ""
	}
	return c.Holds(), c.Reason + ": " + c.Message
}

func readClaim(o *object, u *unstructured.Unstructured) string {
	phase, _, _ := unstructured.NestedString(u.Object, "status", "phase")
	o.volume, _, _ = unstructured.NestedString(u.Object, "spec", "volumeName")
	o.claim = &evidence.Claim{Ref: o.ref, Bound: phase == string(corev1.ClaimBound), Created: o.seen}
	return phase
}

func readService(o *object, u *unstructured.Unstructured) error {
	var spec corev1.ServiceSpec
	err := part(u, &spec, "spec")
	o.service = &evidence.Service{Ref: o.ref, Targets: map[int32]string{}}
	if spec.Type != corev1.ServiceTypeExternalName {
		o.service.Selector = spec.Selector
	}
	o.service.Headless = spec.ClusterIP == corev1.ClusterIPNone
	if !o.service.Headless {
		o.service.IP = spec.ClusterIP
	}
	for _, port := range spec.Ports {
		tcp := cmp.Or(port.Protocol, corev1.ProtocolTCP) == corev1.ProtocolTCP
		if tcp {
			o.service.TCP = append(o.service.TCP, port.Port)
		}
		if strings.Contains(port.Name, "metrics") {
			o.service.Metrics = append(o.service.Metrics, port.Port)
		}
		// DNS servers have one port number for two protocols.
		if tcp || o.service.Targets[port.Port] == "" {
			o.service.Targets[port.Port] = port.TargetPort.String()
		}
	}
	return err
}

func webhook(o *object, name string, client admissionv1.WebhookClientConfig) evidence.Webhook {
	w := evidence.Webhook{Config: o.ref, Created: o.seen, Name: name, CABundle: client.CABundle}
	if s := client.Service; s != nil {
		w.Service = evidence.Ref{Kind: "Service", Namespace: s.Namespace, Name: s.Name}
		w.Port = ptr.Deref(s.Port, 443)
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
		w.Rules = each.Rules
		w.NamespaceSelector = each.NamespaceSelector
		w.ObjectSelector = each.ObjectSelector
		w.Conditional = len(each.MatchConditions) > 0
		o.webhooks = append(o.webhooks, w)
	}
	return fmt.Sprintf("generation %d", u.GetGeneration()), err
}

func readCRD(o *object, u *unstructured.Unstructured) (string, error) {
	o.webhooks = nil
	established, _ := condition(u, "Established")
	if established {
		o.defines = evidence.Defined(u)
		o.kind = customKind(u, o.defines)
	}
	var client admissionv1.WebhookClientConfig
	err := cmp.Or(
		part(u, &client, "spec", "conversion", "webhook", "clientConfig"),
		part(u, &client, "spec", "conversion", "webhookClientConfig"),
	)
	// With one version there is nothing to convert, and the webhook is never called.
	if client.Service != nil && len(o.defines) > 1 {
		o.webhooks = []evidence.Webhook{webhook(o, "conversion", client)}
	}
	return fmt.Sprintf("generation %d, established %t", u.GetGeneration(), established), err
}

func readAPIService(o *object, u *unstructured.Unstructured) string {
	spec, _ := u.Object["spec"].(map[string]any)
	service := evidence.ServiceIn(spec)
	// The API server registers one with no Service for each group that it serves itself.
	if service.Name == "" {
		return ""
	}
	version := evidence.Text(spec, "group") + "/" + evidence.Text(spec, "version")
	o.apiService = &evidence.APIService{Ref: o.ref, Created: o.seen, APIVersion: version, Service: service}
	port, _, _ := unstructured.NestedInt64(u.Object, "spec", "service", "port")
	o.apiService.Port = int32(cmp.Or(port, 443))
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

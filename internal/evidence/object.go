package evidence

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/internal/lists"
)

// PodTemplate returns a copy of the pod template in a workload of a built-in kind.
func PodTemplate(workload *unstructured.Unstructured) (template map[string]any, found bool) {
	path := []string{"spec", "template"}
	if workload.GetKind() == "CronJob" {
		path = []string{"spec", "jobTemplate", "spec", "template"}
	}
	template, found, _ = unstructured.NestedMap(workload.Object, path...)
	return template, found
}

// PodsOfObject decodes the template of a workload's pods, or a bare pod.
func PodsOfObject(workload *unstructured.Unstructured) (pods corev1.PodTemplateSpec, err error) {
	fields, _ := PodTemplate(workload)
	if workload.GetKind() == "Pod" {
		fields = workload.Object
	}
	return pods, runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &pods)
}

// ForWindows reports whether a pod can run on Windows only.
func ForWindows(pod corev1.PodSpec) bool {
	osLabels := []string{corev1.LabelOSStable, "beta.kubernetes.io/os"}
	const windows = string(corev1.Windows)
	if pod.OS != nil && pod.OS.Name == corev1.Windows {
		return true
	}
	if slices.ContainsFunc(osLabels, func(label string) bool { return pod.NodeSelector[label] == windows }) {
		return true
	}
	if pod.Affinity == nil || pod.Affinity.NodeAffinity == nil {
		return false
	}
	required := ptr.Deref(pod.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution, corev1.NodeSelector{})
	asksForWindows := func(r corev1.NodeSelectorRequirement) bool {
		return slices.Contains(osLabels, r.Key) && r.Operator == corev1.NodeSelectorOpIn && slices.Equal(r.Values, []string{windows})
	}
	// A node has to meet only one of the terms.
	for _, term := range required.NodeSelectorTerms {
		if !slices.ContainsFunc(term.MatchExpressions, asksForWindows) {
			return false
		}
	}
	return len(required.NodeSelectorTerms) > 0
}

// Preferred finds a kind at the version that the cluster prefers, which discovery lists first.
func (s Served) Preferred(group, kind string) (Resource, bool) {
	if versions := s.Versions(group, kind); len(versions) > 0 {
		return versions[0], true
	}
	return Resource{}, false
}

// A Condition is an entry of status.conditions.
type Condition struct {
	Type    string `json:"type"`
	Status  string `json:"status"`
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message,omitempty"`
}

// Holds reports whether its status is True.
func (c Condition) Holds() bool { return c.Status == string(corev1.ConditionTrue) }

// ConditionsOf reads an object's status.conditions, whatever its kind.
func ConditionsOf(object *unstructured.Unstructured) []Condition {
	value, _, _ := unstructured.NestedFieldNoCopy(object.Object, "status", "conditions")
	entries, _ := value.([]any)
	return lists.Map(entries, func(entry any) Condition {
		c, _ := entry.(map[string]any)
		return Condition{Type: Text(c, "type"), Status: Text(c, "status"), Reason: Text(c, "reason"), Message: Text(c, "message")}
	})
}

// ConditionOf returns an object's condition of a type, or the zero Condition.
func ConditionOf(object *unstructured.Unstructured, name string) Condition {
	found, _ := lists.Find(ConditionsOf(object), func(c Condition) bool { return c.Type == name })
	return found
}

// Text returns the string at a path, or "" if there is none.
func Text(fields map[string]any, path ...string) string {
	text, _, _ := unstructured.NestedString(fields, path...)
	return text
}

// ServiceIn names the Service that the spec of an APIService, or the clientConfig of a webhook, leads to.
func ServiceIn(fields map[string]any) Ref {
	return Ref{Kind: "Service", Namespace: Text(fields, "service", "namespace"), Name: Text(fields, "service", "name")}
}

// Defined lists what a CustomResourceDefinition serves, whether it is written as v1 or as v1beta1.
func Defined(crd *unstructured.Unstructured) []Resource {
	spec, _ := crd.Object["spec"].(map[string]any)
	var served []string
	versions, _ := spec["versions"].([]any)
	for _, each := range versions {
		version, _ := each.(map[string]any)
		if name, ok := version["name"].(string); ok && version["served"] == true {
			served = append(served, name)
		}
	}
	if len(versions) == 0 {
		served = []string{Text(spec, "version")}
	}
	var resources []Resource
	for _, version := range served {
		resources = append(resources, Resource{
			APIVersion: Text(spec, "group") + "/" + version, Kind: Text(spec, "names", "kind"), Name: Text(spec, "names", "plural"),
			Namespaced: Text(spec, "scope") != "Cluster",
		})
	}
	return resources
}

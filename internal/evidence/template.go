package evidence

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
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

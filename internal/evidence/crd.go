package evidence

import "k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

// Defined lists what a CustomResourceDefinition serves, whether it is written as v1 or as v1beta1.
func Defined(crd *unstructured.Unstructured) []Resource {
	text := func(path ...string) string {
		value, _, _ := unstructured.NestedString(crd.Object, append([]string{"spec"}, path...)...)
		return value
	}
	var served []string
	list, _, _ := unstructured.NestedFieldNoCopy(crd.Object, "spec", "versions")
	versions, _ := list.([]any)
	for _, each := range versions {
		version, _ := each.(map[string]any)
		if name, ok := version["name"].(string); ok && version["served"] == true {
			served = append(served, name)
		}
	}
	if len(versions) == 0 {
		served = []string{text("version")}
	}
	var resources []Resource
	for _, version := range served {
		resources = append(resources, Resource{
			APIVersion: text("group") + "/" + version, Kind: text("names", "kind"), Name: text("names", "plural"),
			Namespaced: text("scope") != "Cluster",
		})
	}
	return resources
}

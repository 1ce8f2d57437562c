package evidence

import "k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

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

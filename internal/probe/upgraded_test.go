package probe

import (
	"maps"
	"slices"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

func TestSchemaOf(t *testing.T) {
	var crd unstructured.Unstructured
	if err := yaml.Unmarshal([]byte(`spec: {group: g, versions: [{name: v1, served: true, schema: {openAPIV3Schema: {description: words,
    properties: {spec: {type: object, properties: {mode: {type: string, enum: [fast]}}}}}}}]}`), &crd.Object); err != nil {
		t.Fatal(err)
	}
	want := []string{"v1", "v1 spec (object)", "v1 spec.mode (fast)", "v1 spec.mode (string)"}
	if diff := gocmp.Diff(want, slices.Sorted(maps.Keys(schemaOf(&crd)))); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

package probe

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/trial"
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

func TestWhatBecameOfAnObject(t *testing.T) {
	const queue = `{"apiVersion": "example.com/v1", "kind": "Queue", "metadata": {"name": "a", "uid": %q}, "spec": {"size": 1}}`
	var before unstructured.Unstructured
	if err := before.UnmarshalJSON(fmt.Appendf(nil, queue, "old")); err != nil {
		t.Fatal(err)
	}
	was := kept{trial.Object{Unstructured: &before, Resource: queues}, []string{".size", ".weight"}}
	for now, want := range map[string]evidence.Survivor{
		"":                        {Gone: true},
		fmt.Sprintf(queue, "new"): {Gone: true},
		fmt.Sprintf(queue, "old"): {Missing: []string{"spec.weight"}},
	} {
		c, e := checkOn(t, &fakeAPI{objects: map[string]string{"/apis/example.com/v1/queues/a": now}}, spec.CheckUpgraded)
		c.prober.kept, want.Object = []kept{was}, was.Ref()
		if err := c.compareWithBefore(t.Context(), e); err != nil || !reflect.DeepEqual(c.facts.Survivors, []evidence.Survivor{want}) {
			t.Errorf("%s gives %+v, %v; want %+v", now, c.facts.Survivors, err, want)
		}
	}
}

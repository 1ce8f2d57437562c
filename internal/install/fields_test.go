package install

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/internal/evidence"
)

func TestAResourceNameComesWithItsResources(t *testing.T) {
	var role unstructured.Unstructured
	if err := role.UnmarshalJSON([]byte(`{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "Role",
		"rules": [{"resources": ["pods"]}, {"resources": ["leases"], "resourceNames": ["lock"]}]}`)); err != nil {
		t.Fatal(err)
	}
	want := []evidence.Field{{Path: "rules[1].resourceNames[0]", Value: "lock", Resources: []string{"leases"}}}
	if diff := cmp.Diff(want, references(&role)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

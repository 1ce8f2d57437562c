package evidence

import (
	"fmt"
	"net/http"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

func TestARefusalKeepsItsStatus(t *testing.T) {
	invalid := apierrors.NewInvalid(schema.GroupKind{Kind: "Pod"}, "a", field.ErrorList{field.Required(field.NewPath("spec"), "")})
	var r Request
	r.Record(fmt.Errorf("create: %w", invalid))
	got := r.Response()
	if got.Code != http.StatusUnprocessableEntity || got.Reason != metav1.StatusReasonInvalid || len(got.Causes) != 1 || got.Message == "" {
		t.Errorf("the refusal is %+v", got)
	}
	if r.Record(nil); r.Error != "" || r.Status.Code != 0 {
		t.Errorf("once accepted, the request is %+v", r)
	}
}

package explore

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/internal/explore/search"
	"github.com/seatrial/seatrial/internal/install"
)

// The messages are those of Kubernetes 1.34.
func TestWhoseFaultARefusalIs(t *testing.T) {
	for message, want := range map[string]search.Symptom{
		`Not found: "config-volume"`: {},
		`Required value`:             {Incomplete: true},
		`Invalid value: "IPv6": not configured on this cluster`:       {Local: true},
		`Invalid value: true: may not be true if caBundle is present`: {Excluded: true},
	} {
		status := metav1.Status{Details: &metav1.StatusDetails{Causes: []metav1.StatusCause{{Message: message}}}}
		got := objections(install.Document{}, status)[0]
		want.Invalid = true
		if got.Text = ""; got != want {
			t.Errorf("%s: got %+v", message, got)
		}
	}
}

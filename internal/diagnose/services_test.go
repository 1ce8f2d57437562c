package diagnose

import (
	"testing"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

func TestAServiceForOtherPodsWhereNoneRun(t *testing.T) {
	for name, c := range map[string]struct{ release, service, selector, want string }{
		"beside the add-on":                      {"own", "own", "typo", "~dangling-service"},
		"in another namespace":                   {"own", "monitoring", "prometheus", ""},
		"for the cluster's DNS":                  {"kube-system", "kube-system", "kube-dns", ""},
		"beside an add-on that is in the system": {"kube-system", "kube-system", "typo", "~dangling-service"},
	} {
		got := Judge(&evidence.Evidence{
			Addon:    evidence.Addon{Namespace: c.release},
			Check:    evidence.Check{Names: []spec.Check{spec.CheckServices}},
			Services: []evidence.Service{{Ref: evidence.Ref{Namespace: c.service}, Selector: map[string]string{"k8s-app": c.selector}}},
		}, nil)
		if listed := len(got.NotExercised) > 0; outline(got.Findings) != c.want || listed != (c.want == "") {
			t.Errorf("%s: got %q, want %q; not exercised: %q", name, outline(got.Findings), c.want, got.NotExercised)
		}
	}
}

package probe

import (
	"testing"
	"time"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/trial"
)

func TestTheSmokeWorkloadWaitsForItsOldPods(t *testing.T) {
	for name, c := range map[string]struct {
		pod   evidence.Pod
		waits bool
	}{
		"a pod that is yet to be collected": {evidence.Pod{Role: evidence.RoleSmoke, Controlled: true}, true},
		"a pod that is stopping":            {evidence.Pod{Role: evidence.RoleSmoke, Controlled: true, Deleted: time.Now()}, true},
		"a pod that is gone":                {evidence.Pod{Role: evidence.RoleSmoke, Controlled: true, Gone: true}, false},
		"a pod that nothing will collect":   {evidence.Pod{Role: evidence.RoleSmoke}, false},
		"the add-on's own pod":              {evidence.Pod{Role: evidence.RoleAddon, Controlled: true}, false},
	} {
		pkg := &install.Package{Release: spec.Release{Smoke: new(spec.Smoke)}}
		check := &Check{trial: &trial.Trial{Installed: trial.Release{Package: pkg}}}
		err := check.runSmoke(t.Context(), &evidence.Evidence{Pods: []evidence.Pod{c.pod}})
		if err != nil || check.smoke.since.IsZero() != c.waits {
			t.Errorf("%s: it waits is %t", name, !c.waits)
		}
	}
}

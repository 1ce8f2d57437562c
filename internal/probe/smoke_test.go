package probe

import (
	"testing"
	"time"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/images"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/spec"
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
		check := &Check{trial: trialOf(pkg)}
		err := check.runSmoke(t.Context(), &evidence.Evidence{Pods: []evidence.Pod{c.pod}})
		if err != nil || check.smoke.since.IsZero() != c.waits {
			t.Errorf("%s: it waits is %t", name, !c.waits)
		}
	}
}

func TestASmokeThatSendsARequestNeedsTheMirror(t *testing.T) {
	pod := spec.Object{"containers": []any{map[string]any{"image": images.Probe, "args": []any{"tcp", "app:80"}}}}
	pkg := &install.Package{Release: spec.Release{Smoke: &spec.Smoke{Manifest: spec.Manifest{Objects: []spec.Object{pod}}}}}
	check := &Check{trial: trialOf(pkg)}
	if err := check.runSmoke(t.Context(), new(evidence.Evidence)); err != nil || check.smoke.begun {
		t.Errorf("it was begun where only a sleeping image can stand in for the probe (%v)", err)
	}
	check.trial.Update(func(e *evidence.Evidence) {
		if len(e.Omissions) != 1 || e.Omissions[0].Lacks != spec.PullsFromMirror {
			t.Errorf("the omissions are %+v", e.Omissions)
		}
	})
}

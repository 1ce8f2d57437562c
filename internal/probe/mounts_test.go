package probe

import (
	"testing"
	"time"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

func TestAPodThatWaitsForItsSecretIsGivenItOnce(t *testing.T) {
	ready := func(_ *Check, e *evidence.Evidence) { e.Pods[0].Ready = true }
	for name, test := range map[string]struct {
		change  func(*Check, *evidence.Evidence)
		patches int
	}{
		"it is not ready": {func(*Check, *evidence.Evidence) {}, 1},
		"it serves":       {ready, 0},
		"it is ready, and its webhook is silent": {func(c *Check, e *evidence.Evidence) {
			ready(c, e)
			c.setAnswer(evidence.Answer{Key: "guard", Error: "connection refused"})
		}, 1},
		"no Secret has changed": {func(_ *Check, e *evidence.Evidence) { e.Pods[0].SecretChanged = time.Time{} }, 0},
		"in an upgrade":         {func(_ *Check, e *evidence.Evidence) { e.Operations[0].Action = evidence.Upgrade }, 0},
		"it is from before":     {func(_ *Check, e *evidence.Evidence) { e.Pods[0].Created = e.Now.Add(-time.Hour) }, 0},
	} {
		t.Run(name, func(t *testing.T) {
			api := &fakeAPI{}
			c, e := checkOn(t, api, spec.CheckReady)
			e.Operations = []evidence.Operation{{Action: evidence.Install, Start: e.Now.Add(-time.Minute)}}
			e.Pods = []evidence.Pod{{
				Ref: evidence.Ref{Kind: "Pod", Namespace: "own", Name: "p"}, Role: evidence.RoleAddon,
				Created: e.Now.Add(-time.Minute / 2), SecretChanged: e.Now.Add(-time.Second),
			}}
			test.change(c, e)
			for range 2 {
				if err := c.refreshMounts(t.Context(), e); err != nil {
					t.Fatal(err)
				}
			}
			if len(api.writes) != test.patches {
				t.Errorf("got %v, want %d patches", api.writes, test.patches)
			}
		})
	}
}

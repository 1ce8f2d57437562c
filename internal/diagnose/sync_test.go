package diagnose

import (
	"testing"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

func differing(o evidence.OutOfSync) change {
	return func(e *evidence.Evidence) {
		checking(spec.CheckSynced)(e)
		e.Check.OutOfSync = append(e.Check.OutOfSync, o)
	}
}

func TestNeverInSync(t *testing.T) {
	scaled := differing(evidence.OutOfSync{Object: server, Fields: []evidence.Mismatch{{Path: "spec.replicas", Rendered: "1", Live: "3"}}})
	unstable := func(e *evidence.Evidence) {
		// A render need not name the namespace.
		object := evidence.Ref{Group: server.Group, Kind: server.Kind, Name: server.Name}
		latest(e).Unstable = []evidence.Difference{{Object: object, Paths: []string{"spec.replicas"}}}
	}
	play(t, map[string]scene{
		"in sync":     {changes: with(checking(spec.CheckSynced))},
		"rewritten":   {changes: with(scaled), want: "never-in-sync", says: "spec.replicas: the render has 1, and the cluster has 3"},
		"deleted":     {changes: with(differing(evidence.OutOfSync{Object: server, Missing: true})), want: "never-in-sync", says: "missing"},
		"it expires":  {changes: with(differing(evidence.OutOfSync{Object: server, Expires: "5m0s"})), want: "never-in-sync", says: "5m0s"},
		"not pruned":  {changes: with(differing(evidence.OutOfSync{Object: guard, Extraneous: true})), want: "never-in-sync", says: "Prune=false"},
		"changes too": {changes: with(scaled, unstable), want: "~render-unstable"},
	})
}

func TestARewriteIsAwaitedAgain(t *testing.T) {
	e := healthy()
	checking(spec.CheckSynced)(e)
	e.Check.WasOutOfSync = []evidence.Ref{server}
	if result := Judge(e, nil); !result.Settled() || result.Failed() {
		t.Errorf("an object that has stayed in sync should pass: %+v", result)
	}
	latest(e).End = e.Now
	if Judge(e, nil).Settled() {
		t.Error("the step ends before the controller has had time to undo the sync")
	}
}

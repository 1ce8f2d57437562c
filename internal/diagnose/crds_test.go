package diagnose

import (
	"testing"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
)

// drifting ships a CRD in a folder, of which the cluster lacks a field or, unless it is there, everything.
func drifting(plural, folder string, there bool) change {
	return func(e *evidence.Evidence) {
		crd := evidence.Ref{Kind: "CustomResourceDefinition", Name: plural + ".example.com"}
		shipping(evidence.Document{Ref: crd, APIVersion: "apiextensions.k8s.io/v1", File: folder + "/crd.yaml"})(e)
		e.Served = append(e.Served, evidence.Resource{APIVersion: "apiextensions.k8s.io/v1", Kind: crd.Kind, Name: "customresourcedefinitions"})
		e.Check.Drift = append(e.Check.Drift, evidence.Difference{Object: crd, Paths: []string{"v1 spec.b (string)"}})
		if there {
			e.Served = append(e.Served, evidence.Resource{APIVersion: "example.com/v1", Kind: "Thing", Name: plural})
		}
	}
}

func TestStaleCRDs(t *testing.T) {
	job := func(hooks ...string) change {
		return shipping(evidence.Document{Ref: evidence.Ref{Group: "batch", Kind: "Job", Name: "crds"}, APIVersion: "batch/v1", Hooks: hooks})
	}
	upgrade, widgets, gadgets := then(evidence.Upgrade), drifting("widgets", "crds", true), drifting("gadgets", "charts/sub/crds", true)
	const stale, excused = "crd-not-upgraded", "the upgrade of the CRDs, which Job crds"
	play(t, map[string]scene{
		"one":                  {changes: with(upgrade, widgets), want: stale, says: "set `crds: apply`"},
		"not in crds/":         {changes: with(upgrade, drifting("widgets", "templates/crds", true)), want: stale, avoids: "crds: apply"},
		"absent":               {changes: with(upgrade, drifting("widgets", "crds", false)), want: stale, says: "did not create it", avoids: "schema"},
		"two are one finding":  {changes: with(upgrade, widgets, gadgets), want: stale, says: "holds for gadgets.example.com"},
		"both allowed":         {changes: with(upgrade, widgets, gadgets), allow: allowed("", cause.CRDNotUpgraded), want: "~" + stale},
		"the first allowed":    {changes: with(upgrade, widgets, gadgets), allow: allowed("* widgets.*", stale), want: stale + " ~" + stale},
		"the second allowed":   {changes: with(upgrade, widgets, gadgets), allow: allowed("* gadgets.*", stale), want: stale + " ~" + stale},
		"a hook that ran":      {changes: with(upgrade, widgets, job("pre-upgrade")), want: stale, says: "did not apply it"},
		"a hook that would":    {changes: with(noNodes, upgrade, widgets, job("pre-install", "pre-upgrade")), says: excused},
		"a new Job":            {changes: with(noNodes, upgrade, widgets, job()), says: excused},
		"a Job of the install": {changes: with(noNodes, job(), upgrade, widgets), want: stale},
		"an install hook":      {changes: with(noNodes, upgrade, widgets, job("post-install")), want: stale},
		"a delete hook":        {changes: with(noNodes, upgrade, widgets, job("pre-delete")), want: stale},
	})
}

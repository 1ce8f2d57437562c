package diagnose

import (
	"testing"
	"time"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

var widget = evidence.Ref{Group: "example.com", Kind: "Widget", Namespace: "smoke", Name: "sample"}

// sampling adds a sample that has had this status for ten minutes. conditions are pairs of a type and a status.
func sampling(edit func(*evidence.Custom), conditions ...string) change {
	return func(e *evidence.Evidence) {
		c := evidence.Custom{
			Ref: widget, Origin: evidence.FromSmoke, Reporting: evidence.UsualStatus, OwnKind: true, Changed: e.Check.Start,
			Reported: len(conditions) > 0,
		}
		for i := 0; i < len(conditions); i += 2 {
			c.Conditions = append(c.Conditions, evidence.Condition{Type: conditions[i], Status: conditions[i+1], Message: "no account"})
		}
		if edit != nil {
			edit(&c)
		}
		e.Check.Customs = append(e.Check.Customs, c)
	}
}

func TestCustomResources(t *testing.T) {
	type custom = evidence.Custom
	const unready, doubted = "resource-not-ready", "~resource-not-ready"
	phase := func(name string) change { return sampling(func(c *custom) { c.Phase, c.Reported = name, true }) }
	early := func(lead time.Duration) change {
		return sampling(func(c *custom) { c.Early, c.EarlySince, c.EarlyUntil = server, c.Changed, c.Changed.Add(lead) }, "Ready", "True")
	}
	owning := sampling(func(c *custom) { c.Children = []evidence.Child{{Ref: server}} }, "Ready", "False")
	part := sampling(func(c *custom) { c.Name, c.Owner, c.Origin = "part", widget, evidence.FromOperator }, "Ready", "False")
	unused := func(e *evidence.Evidence) { e.Check.UnusedKinds = []string{"Gadget"} }
	play(t, map[string]scene{
		"ready":                     {changes: with(sampling(nil, "Ready", "True", "Reconciling", "True"))},
		"not ready":                 {changes: with(sampling(nil, "Ready", "False")), want: unready, says: "no account"},
		"how to leave it out":       {changes: with(sampling(nil, "Ready", "Unknown")), want: unready, says: "take it out of `smoke`"},
		"stalled":                   {changes: with(sampling(nil, "Stalled", "True")), want: unready},
		"a failed phase":            {changes: with(phase("Failed")), want: unready},
		"a phase of its own":        {changes: with(phase("Sleeping"))},
		"the other polarity":        {changes: with(sampling(nil, "Degraded", "False", "Progressing", "False", "Stalled", "False"))},
		"degraded":                  {changes: with(sampling(nil, "Degraded", "True")), want: doubted},
		"done":                      {changes: with(sampling(nil, "Ready", "False", "Succeeded", "True"))},
		"paused":                    {changes: with(sampling(func(c *custom) { c.Paused = true }, "Ready", "False"))},
		"an earlier generation":     {changes: with(sampling(func(c *custom) { c.Behind = true }, "Ready", "True")), want: doubted},
		"a schema's default":        {changes: with(sampling(func(c *custom) { c.Reported, c.OwnKind = false, false }, "Ready", "Unknown"))},
		"untouched":                 {changes: with(sampling(nil)), want: doubted, says: "Nothing has acted"},
		"only logged":               {changes: with(sampling(func(c *custom) { c.Log = []string{"sample: nothing is due"} }))},
		"a kind with no status":     {changes: with(sampling(func(c *custom) { c.Reporting = evidence.NoStatus })), says: "its kind has no status"},
		"settings with some status": {changes: with(sampling(func(c *custom) { c.Reporting, c.Origin = evidence.OwnStatus, evidence.FromPackage }))},
		"a failing workload":        {changes: with(checking(spec.CheckReady), serverDown, owning), want: "not-ready(resource-not-ready)"},
		"a failing part":            {changes: with(sampling(nil, "Ready", "False"), part), want: "resource-not-ready(resource-not-ready)"},
		"a part that is not needed": {changes: with(sampling(nil, "Ready", "True"), part), want: doubted},
		"ready before its workload": {changes: with(early(15 * time.Second)), want: "~ready-too-early"},
		"the lag of a watch":        {changes: with(early(time.Second))},
		"a kind with no object":     {changes: with(checking(spec.CheckSmoke), unused), says: "kinds Gadget: none was made"},
	})
}

func TestASampleIsWaitedFor(t *testing.T) {
	for name, c := range map[string]struct {
		sample           change
		settled, serving bool
	}{
		"ready":                       {sampling(nil, "Ready", "True"), true, true},
		"not ready yet":               {sampling(nil, "Ready", "False"), false, true},
		"not seen yet":                {sampling(nil), false, true},
		"with no status":              {sampling(func(c *evidence.Custom) { c.Reporting = evidence.NoStatus }), false, true},
		"not ready since the upgrade": {sampling(func(c *evidence.Custom) { c.Earlier = true }, "Ready", "False"), false, false},
	} {
		e := healthy()
		c.sample(e)
		e.Check.Deadline = e.Now.Add(time.Minute)
		e.Check.Customs[0].Changed = e.Now
		if result := Judge(e, nil); result.Settled() != c.settled || result.Serving != c.serving {
			t.Errorf("%s: settled is %t, and serving %t", name, result.Settled(), result.Serving)
		}
	}
}

func TestLoops(t *testing.T) {
	stable := checking(spec.CheckStable)
	writing := func(lasted time.Duration) change {
		return func(e *evidence.Evidence) {
			e.Rewrites = []evidence.Call{{
				Account: evidence.Ref{Namespace: "own"}, Pod: serverPod.Name, Resource: "widgets/status", Name: "sample",
				First: e.Now.Add(-lasted), Last: e.Now,
			}}
		}
	}
	retrying := func(count int, ago time.Duration) change {
		return func(e *evidence.Evidence) {
			e.Check.Retries = []evidence.Retry{{Workload: server, Line: "no such kind", Count: count, Last: e.Now.Add(-ago), Pause: 10 * time.Second}}
		}
	}
	justReady := sampling(func(c *evidence.Custom) { c.Changed = healthy().Now }, "Ready", "True")
	play(t, map[string]scene{
		"a loop":                      {changes: with(stable, writing(time.Minute)), want: "reconcile-loop", says: "widgets/status sample"},
		"a burst":                     {changes: with(stable, writing(5*time.Second))},
		"polling until it was ready":  {changes: with(stable, writing(time.Minute), justReady)},
		"trying to mend a resource":   {changes: with(stable, writing(time.Minute), sampling(nil, "Ready", "False")), want: "resource-not-ready"},
		"an error that repeats":       {changes: with(stable, retrying(14, 15*time.Second)), want: "~reconcile-loop", says: "no such kind"},
		"an error that has healed":    {changes: with(stable, retrying(14, time.Minute))},
		"an error that came once":     {changes: with(stable, retrying(1, 0))},
		"an error until it was ready": {changes: with(stable, retrying(14, time.Second), justReady)},
	})
}

func TestBreakingCRDs(t *testing.T) {
	narrowed := func(s evidence.Survivor) change {
		return func(e *evidence.Evidence) {
			crd := evidence.Ref{Kind: "CustomResourceDefinition", Name: "widgets.example.com"}
			e.Served = append(e.Served, evidence.Resource{APIVersion: "example.com/v1", Kind: "Widget", Name: "widgets"})
			latest(e).Narrowed = []evidence.Difference{{Object: crd, Paths: []string{"v1 .spec.size becomes required"}}}
			e.Check.Survivors = []evidence.Survivor{s}
		}
	}
	refused := func(e *evidence.Evidence) {
		e.Check.Requests = []evidence.Request{{Purpose: evidence.ForSmoke, Object: widget, Error: `Widget "sample" is invalid: spec.size`}}
	}
	const breaking = "crd-breaking-change"
	upgrade := then(evidence.Upgrade)
	play(t, map[string]scene{
		"no object suffers": {changes: with(upgrade, narrowed(evidence.Survivor{Object: widget})), want: "~" + breaking, says: "widgets.example.com: v1 .spec.size"},
		"no update":         {changes: with(upgrade, narrowed(evidence.Survivor{Object: widget, Invalid: "no"})), want: breaking, says: "updated"},
		"no read":           {changes: with(upgrade, narrowed(evidence.Survivor{Object: widget, Error: "no"})), want: breaking + "(upgrade-data-lost)"},
		"no create":         {changes: with(upgrade, narrowed(evidence.Survivor{Object: widget}), refused), want: breaking + "(expectation-unmet)"},
		"another kind":      {changes: with(upgrade, narrowed(evidence.Survivor{Object: server, Invalid: "no"})), want: "~" + breaking},
	})
}

func TestADroppedStoredVersionIsARejectedUpgrade(t *testing.T) {
	const refusal = `CustomResourceDefinition "widgets.example.com" is invalid: status.storedVersions[0]: Invalid value: "v1": missing from spec.versions`
	play(t, map[string]scene{"as 1.34 words it": {changes: with(then(evidence.Upgrade), failing(refusal)), want: "upgrade-rejected"}})
}

func TestAVariantThatChangesNothing(t *testing.T) {
	idle := func(e *evidence.Evidence) { latest(e).IdleValues = []string{"monitor.enabled"} }
	play(t, map[string]scene{"it warns": {changes: with(idle), want: "~value-ignored", says: "monitor.enabled"}})
}

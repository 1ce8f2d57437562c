package scenario

import (
	"reflect"
	"slices"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

// An Outline divides a scenario into the part that cells can share and the part that is its own.
type Outline struct {
	// Opening ends with the first install and the checks that it is installed. Rest is all that comes after them.
	Opening, Rest []spec.Step
	// Follows is set where Rest may come after the faults of other scenarios have healed.
	Follows bool
	// Restores is set where Rest ends with the same install, and with the proof that it is healthy again.
	Restores bool
	// Harms is set where Rest leaves the cluster unfit for any other cell.
	Harms bool
}

// A trait is what is known of a step. A step that has none keeps its scenario from sharing anything.
type trait struct {
	// tests is set where the step puts the add-on to a test that does not depend on how long it has run, or how often it started.
	tests bool
	// passing is set where the step leaves no trace once it is over, or healed.
	passing bool
	harms   bool
	// hasTarget, if set, reports whether the add-on has what the step acts on.
	hasTarget func(*evidence.Evidence) bool
}

var stepTraits = map[string]trait{
	"expect": {passing: true}, "heal": {passing: true},
	"install": {tests: true}, "upgrade": {tests: true}, "uninstall": {tests: true},
	"rollback": {}, "apply": {}, "delete": {}, "run": {}, "test": {},
}

var faultTraits = map[spec.Fault]trait{
	spec.AdmissionDown:        {tests: true, passing: true, hasTarget: admits},
	spec.AdmissionUnreachable: {tests: true, passing: true, hasTarget: admits},
	spec.PodsKilled:           {tests: true, passing: true, hasTarget: runsPods},
	spec.NamespaceEmptied:     {tests: true, hasTarget: extendsAPI},
	spec.NamespaceDeleted:     {tests: true, hasTarget: extendsAPI},
	spec.NodeRebooted:         {tests: true, harms: true, hasTarget: runsPods},
	spec.APIServerRestarted:   {tests: true, harms: true},
	spec.NodeDrained:          {harms: true},
}

func admits(e *evidence.Evidence) bool {
	return slices.ContainsFunc(e.Webhooks, evidence.Webhook.Admission)
}

func runsPods(e *evidence.Evidence) bool {
	return slices.ContainsFunc(e.Pods, evidence.Pod.Replaceable)
}

func extendsAPI(e *evidence.Evidence) bool { return len(e.Webhooks)+len(e.APIServices) > 0 }

func traitOf(step spec.Step) (t trait, known bool) {
	if step.Inject != "" {
		t, known = faultTraits[step.Inject]
		return t, known
	}
	if in := step.Install; in != nil {
		// Any other option may make it something else than an install that ends well.
		plain := spec.Install{Release: in.Release, Via: in.Via, ReleaseName: in.ReleaseName, Namespace: in.Namespace}
		if !reflect.DeepEqual(*in, plain) {
			return t, false
		}
	}
	t, known = stepTraits[step.Action()]
	return t, known
}

func unknown(step spec.Step) bool {
	_, known := traitOf(step)
	return !known
}

// OutlineOf divides a scenario's steps. It reports false if they can share nothing.
func OutlineOf(steps []spec.Step) (o Outline, shares bool) {
	first := slices.IndexFunc(steps, func(s spec.Step) bool { return s.Apply == nil && s.Expect == nil })
	if first < 0 || first+2 > len(steps) || steps[first].Install == nil || !provesInstall(steps[first+1]) {
		return o, false
	}
	o.Opening, o.Rest = steps[:first+2], steps[first+2:]
	// A test that comes straight after the opening takes the place of the one that the opening implies.
	testsNext := len(o.Rest) > 0 && o.Rest[0].Test != nil
	if testsNext || slices.ContainsFunc(o.Opening, func(s spec.Step) bool { return s.Continue }) || slices.ContainsFunc(steps, unknown) {
		return o, false
	}
	o.Follows, o.Restores = true, len(o.Rest) == 0 || provesInstall(o.Rest[len(o.Rest)-1]) && healsAll(o.Rest)
	for i, step := range o.Rest {
		t, _ := traitOf(step)
		o.Follows, o.Restores, o.Harms = o.Follows && (i > 0 || t.tests), o.Restores && t.passing, o.Harms || t.harms
	}
	o.Restores = o.Restores && o.Follows
	return o, true
}

func provesInstall(step spec.Step) bool {
	lacks := func(check spec.Check) bool { return !slices.Contains(step.Expect.Checks, check) }
	return step.Expect != nil && !slices.ContainsFunc(spec.InstalledChecks(), lacks)
}

func healsAll(steps []spec.Step) bool {
	inForce := map[spec.Fault]bool{}
	for _, step := range steps {
		if step.Inject.Lasts() {
			inForce[step.Inject] = true
		}
		delete(inForce, step.Heal)
	}
	return len(inForce) == 0
}

// Moot reports whether the scenario has nothing to do after an opening that ended with this evidence.
// That is so where it has no further step, or where the next has nothing to act on or is beyond the cluster.
// It is a forecast: the step itself decides.
func (o Outline) Moot(e *evidence.Evidence) bool {
	if len(o.Rest) == 0 {
		return true
	}
	next := o.Rest[0]
	t, _ := traitOf(next)
	// Of the faults, only admission-down has a form that needs no pod.
	needsPods := next.Inject != "" && next.Inject != spec.AdmissionDown
	return t.hasTarget != nil && !t.hasTarget(e) || needsPods && !e.Can(evidence.RunsPods) || !e.Can(actions[next.Action()].needs...)
}

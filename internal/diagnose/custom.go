package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/spec"
)

const (
	// firstLook is how long an operator is given to stumble over a sample that may never show a status.
	firstLook = 6 * time.Second
	// earlyLead is how long a resource must have read Ready before its workload. Less may be the lag of a watch.
	earlyLead = 3 * time.Second
)

// customs finds custom resources that report a failure, never become ready, or are never touched.
func customs(j *judgement) {
	if j.withheld() || j.inFault() && !j.Check.Hold.IsZero() {
		return
	}
	// What a resource owns comes first, since its failure decides how long the owner is waited for.
	for _, owned := range []bool{true, false} {
		for _, c := range j.Check.Customs {
			if owned == (c.Owner != evidence.Ref{}) && !atRest(c) {
				j.judgeCustom(c)
			}
		}
	}
	if j.Check.Has(spec.CheckSmoke) && len(j.Check.Pending) == 0 && len(j.Check.UnusedKinds) > 0 && !j.Addon.NotUnderTest {
		j.skip("objects of the add-on's kinds " + some(j.Check.UnusedKinds) + ": none was made; give samples under `smoke`")
	}
}

// atRest reports whether a resource is not meant to be ready: it is paused, or has done its work.
func atRest(c evidence.Custom) bool {
	_, done := c.Condition("True", "Succeeded", "Complete", "Completed")
	return c.Paused || done || slices.Contains([]string{"succeeded", "completed"}, strings.ToLower(c.Phase))
}

func (j *judgement) judgeCustom(c evidence.Custom) {
	if c.EarlyUntil.Sub(c.EarlySince) >= earlyLead {
		j.add(Finding{
			Cause: cause.ReadyTooEarly, Warning: true, Object: c.Ref,
			Message: fmt.Sprintf("It read Ready before its %s had ever been ready.", c.Early),
			Hint:    "report Ready only once the workloads that it owns are available",
		}.in(j.document(c.Ref)))
	}
	f, wrong := unreadyCustom(c)
	if !wrong {
		j.judgeUntouched(c)
		return
	}
	// Its owner knows best whether it is needed.
	if owner, owned := j.custom(c.Owner); owned && (owner.ReadsReady() || atRest(owner)) {
		f.Warning = true
		f.patience = quietSpell
	}
	f.needs = lists.Map(c.Children, func(child evidence.Child) evidence.Ref { return child.Ref })
	for _, other := range j.Check.Customs {
		if other.Owner == c.Ref {
			f.needs = append(f.needs, other.Ref)
		}
	}
	// The finding about what it owns says when there is no more hope.
	if slices.ContainsFunc(j.Findings, func(root Finding) bool { return !root.Warning && overlap(root.about, f.needs) }) {
		f.patience = shortestLook
	}
	// The smoke workload is not made anew until its objects from before are ready again.
	f.unfit = c.Earlier
	j.add(j.aboutCustom(f, c))
}

// unreadyCustom says what is wrong with a resource. Ready, Reconciling, Stalled and observedGeneration are the conventions of
// sigs.k8s.io/cli-utils/pkg/kstatus. Other conditions mean different things to different operators, and only warn.
func unreadyCustom(c evidence.Custom) (f Finding, wrong bool) {
	_, stalled := c.Condition("True", "Stalled")
	_, reconciling := c.Condition("True", "Reconciling")
	_, unready := c.Condition("False", "Ready")
	_, unknown := c.Condition("Unknown", "Ready")
	_, unavailable := c.Condition("False", "Available")
	_, degraded := c.Condition("True", "Degraded", "Failed")
	failed := slices.Contains([]string{"failed", "error"}, strings.ToLower(c.Phase))
	child, waits := lists.Find(c.Children, func(child evidence.Child) bool { return child.Serves() && !child.Ready })
	switch {
	case waits:
		return Finding{Message: fmt.Sprintf("Its %s does not become ready (%s).", child.Ref, child.Status), patience: forever}, true
	case !c.Reported:
		return f, false
	case stalled:
		return Finding{Message: "It reports that it has stalled.", patience: handover}, true
	case c.ReadsReady():
	case failed:
		return Finding{Message: "It reports a failure.", patience: forever}, true
	case unready || unknown || reconciling:
		return Finding{Message: "It does not become ready.", patience: forever}, true
	case unavailable || degraded:
		return Finding{Message: "Its conditions say that it does not work.", Warning: true, patience: quietSpell}, true
	}
	return Finding{Message: "Its status is that of an earlier spec.", Warning: true, patience: quietSpell}, c.Behind
}

// judgeUntouched waits for the first sign of an operator, where one can be expected.
func (j *judgement) judgeUntouched(c evidence.Custom) {
	// CRDs may be there without their controller.
	controlled := c.Watched || c.OwnKind && len(j.Workloads) > 0
	if c.Reported || c.Origin == evidence.FromOperator || !controlled {
		return
	}
	sample := c.Origin == evidence.FromSmoke && !c.Earlier
	noticed := c.Touched || len(c.Log) > 0
	expected := c.Reporting == evidence.UsualStatus || c.Reporting == evidence.OwnStatus && sample
	switch {
	case expected && !noticed:
		j.add(j.untouched(c))
	case (sample || expected) && j.Now.Sub(c.Changed) < firstLook:
		j.wait(fmt.Sprintf("the operator has to see %s", c.Ref))
	case sample && !noticed && !slices.ContainsFunc(j.Check.Lookups, func(l evidence.Lookup) bool { return l.Smoke }):
		j.skip(fmt.Sprintf("what becomes of %s: its kind has no status; name its effect under `smoke.expect`", c.Ref))
	}
}

func (j *judgement) untouched(c evidence.Custom) Finding {
	f := j.aboutCustom(Finding{Message: "Nothing has acted on it: it has no status, no event and no object of its own.", Warning: true}, c)
	f.Hint = "check that the operator watches its kind in this namespace, and that no class or selector leaves it out"
	f.patience = quietSpell
	// A new pod may be waiting for the lock of the one that it replaces.
	if slices.ContainsFunc(j.Pods, func(p evidence.Pod) bool { return p.Role == evidence.RoleAddon && !p.RunsOnce && !p.Live() }) {
		f.patience = handover
	}
	return f
}

// aboutCustom completes a finding with all that is known of a resource.
func (j *judgement) aboutCustom(f Finding, c evidence.Custom) Finding {
	f.Cause = cause.ResourceNotReady
	f.Object = c.Ref
	f.about = []evidence.Ref{c.Ref}
	f.since = c.Changed
	f.nonspecific = true
	f.Hint = "mend what its conditions and the log say, or raise `timeout` if it only needs longer; "
	if c.Origin == evidence.FromSmoke {
		f.Hint += "if it needs the outside world, such as a cloud account, take it out of `smoke`"
	} else {
		f.Hint += "if it needs the outside world, such as a cloud account, add an `allow` entry"
	}
	if c.Phase != "" {
		f.Evidence = append(f.Evidence, Line{"state", c.Phase})
	}
	for _, condition := range c.Conditions {
		said := lists.Without([]string{condition.Type + "=" + condition.Status, condition.Reason, condition.Message}, []string{""})
		f.Evidence = append(f.Evidence, Line{"condition", strings.Join(said, ": ")})
	}
	f.Evidence = slices.Concat(f.Evidence, labelled("event", c.Events), labelled("log", c.Log))
	return f.in(j.document(c.Ref))
}

func (j *judgement) custom(ref evidence.Ref) (evidence.Custom, bool) {
	return lists.Find(j.Check.Customs, func(c evidence.Custom) bool { return c.Ref == ref })
}

// operand reports whether an operator has made a workload for a custom resource.
func (j *judgement) operand(workload evidence.Ref) bool {
	return slices.ContainsFunc(j.Check.Customs, func(c evidence.Custom) bool {
		return slices.ContainsFunc(c.Children, func(child evidence.Child) bool { return child.Ref == workload })
	})
}

func (j *judgement) inFault() bool {
	return slices.ContainsFunc(j.Faults, func(f evidence.Fault) bool { return f.End.IsZero() })
}

// Package probe asks the cluster the questions of an expect step, and records the answers. It decides nothing.
package probe

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/trial"
)

// A probe is one question to the cluster.
type probe struct {
	// what names it in the list of what was not exercised.
	what string
	// checks are the checks that ask for it. With asked, the step's other fields do.
	checks []spec.Check
	asked  func(spec.Expect) bool
	// needs is what the cluster must be capable of, except at a moment at which waived holds.
	needs  []spec.Capability
	waived func(*evidence.Evidence) bool
	// optional is set where its checks are still worth making without it.
	optional bool
	// whenServing holds it back until the judge has found the add-on fit to be given work.
	whenServing bool
	// explains makes it run after a failed operation too.
	explains bool
	// run makes one round of it. It is nil where watching the cluster is enough. Its error is the infrastructure's.
	run func(*Check, context.Context, *evidence.Evidence) error
}

var (
	pods  = []spec.Capability{spec.RunsPods}
	nodes = []spec.Capability{spec.RunsPods, spec.NodeAccess}
)

func checks(list ...spec.Check) []spec.Check { return list }

// probes has every probe, in the order in which a round makes them.
var probes = []probe{
	{what: "admission of the add-on's pods", checks: checks(spec.CheckReady, spec.CheckEveryday), optional: true, run: (*Check).tryOwnPods},
	{what: "readiness, images, calls to the API", checks: checks(spec.CheckReady), needs: pods},
	{what: "the add-on's calls to the API", checks: checks(spec.CheckReady), optional: true,
		needs: []spec.Capability{spec.AuditLog}, waived: lacksPods},
	{what: "crashloops", checks: checks(spec.CheckStable), needs: pods, run: (*Check).askLiveness},
	{what: "expected objects", checks: checks(spec.CheckObjects), needs: pods, run: (*Check).findAddonObjects},
	{what: "the scenario's own objects", asked: asksForObjects, needs: pods, run: (*Check).findStepObjects},
	{what: "webhooks' answers", checks: checks(spec.CheckWebhooks), needs: pods, run: (*Check).callWebhooks},
	{what: "fresh mounts of Secrets", checks: checks(spec.CheckReady), optional: true, run: (*Check).refreshMounts},
	{what: "webhooks' certificates", checks: checks(spec.CheckWebhooks), optional: true, needs: nodes},
	{what: "APIServices' answers", checks: checks(spec.CheckAPIServices, spec.CheckRemoved), needs: pods, run: (*Check).callAPIServices},
	{what: "Services' selectors", checks: checks(spec.CheckServices), run: (*Check).findUnbacked},
	{what: "Services' ports", checks: checks(spec.CheckServices), optional: true, needs: nodes, run: (*Check).dialServices},
	{what: "the comparison with a clean install", checks: checks(spec.CheckReady), explains: true, run: (*Check).compareWithClean},
	{what: "objects from before the upgrade", checks: checks(spec.CheckUpgraded), run: (*Check).compareWithBefore},
	{what: "requests during the upgrade", checks: checks(spec.CheckUpgraded), optional: true, needs: pods, run: (*Check).collectOutages},
	{what: "what was deleted", checks: checks(spec.CheckDeleted), needs: pods, run: (*Check).findUndeleted},
	{what: "the comparison with the render", checks: checks(spec.CheckSynced), whenServing: true, run: (*Check).compareWithRender},
	{what: "what webhooks and controllers rewrite", checks: checks(spec.CheckSynced), optional: true, needs: pods},
	{what: "what an uninstall leaves", checks: checks(spec.CheckRemoved), needs: pods, run: (*Check).findLeftovers},
	{what: "everyday objects while a webhook may be up", checks: checks(spec.CheckEveryday, spec.CheckRemoved),
		needs: pods, waived: duringOutage, run: (*Check).createEveryday},
	{what: "everyday pods", checks: checks(spec.CheckEveryday), optional: true, needs: pods},
	{what: "an unrelated pod", checks: checks(spec.CheckUnrelated), needs: pods, whenServing: true, run: (*Check).createUnrelatedPod},
	{what: "the smoke workload", checks: checks(spec.CheckSmoke), needs: pods, whenServing: true, run: (*Check).runSmoke},
	{what: "custom resources", checks: checks(spec.CheckReady, spec.CheckSmoke), optional: true,
		needs: pods, waived: lacksPods, run: (*Check).findCustoms},
	{what: "a run of each CronJob", checks: checks(spec.CheckReady), optional: true, whenServing: true,
		needs: []spec.Capability{spec.RunsPods, spec.Disposable}, waived: hasNoCronJob, run: (*Check).startCronJobs},
	{what: "helm test", checks: checks(spec.CheckReady), optional: true, needs: pods, waived: noHelmTestDue, run: (*Check).scheduleHelmTest},
	{what: "the scenario's own requests", asked: asksForRequests,
		needs: pods, waived: beforeInstall, whenServing: true, run: (*Check).sendStepRequests},
}

func asksForObjects(step spec.Expect) bool  { return len(step.Objects) > 0 }
func asksForRequests(step spec.Expect) bool { return len(step.Accepted)+len(step.Refused) > 0 }

func lacksPods(e *evidence.Evidence) bool { return !e.Can(spec.RunsPods) }

// During an outage a webhook is down whether or not the cluster could run its pod.
func duringOutage(e *evidence.Evidence) bool { return e.During(e.Now, spec.AdmissionDown) }

// Before the install, only the API server's own admission can refuse a request.
func beforeInstall(e *evidence.Evidence) bool { return len(e.Operations) == 0 }

func (p probe) askedBy(step spec.Expect) bool {
	if p.asked != nil {
		return p.asked(step)
	}
	return slices.ContainsFunc(p.checks, func(check spec.Check) bool { return slices.Contains(step.Checks, check) })
}

// A Prober begins the expect steps of one trial, and holds what one step leaves for a later one.
type Prober struct {
	trial *trial.Trial
	// steps counts the expect steps so far.
	steps int
	// kept lists what should survive the last upgrade.
	kept []kept
	// traffic is the requests that go on throughout the last upgrade, or nil.
	traffic *traffic
	// wasOutOfSync lists the objects that differed from the render before the last sync.
	wasOutOfSync []evidence.Ref
	// refused lists the objects of apply steps that were refused, until an expect step reports them.
	refused []evidence.Request
	// tests lists those that have run, until an expect step reports them.
	tests []evidence.Test
	// cronRuns has the number of the operation after which each CronJob was last started.
	cronRuns map[evidence.Ref]int
	// refreshed has the change of a Secret for which each pod was last annotated.
	refreshed map[evidence.Ref]time.Time
	// state is that of the last operation, and seen has what each release had at its first check.
	state State
	seen  map[Release][]evidence.Divergence
}

// NewProber returns the prober of a trial.
func NewProber(t *trial.Trial) *Prober {
	return &Prober{
		trial: t, cronRuns: map[evidence.Ref]int{}, refreshed: map[evidence.Ref]time.Time{}, seen: map[Release][]evidence.Divergence{},
	}
}

// NoteRefusal keeps the refusal of an apply step's object for the next expect step.
func (p *Prober) NoteRefusal(object evidence.Ref, refusal error) {
	p.refused = append(p.refused, evidence.Request{Purpose: evidence.ForApplied, Object: object, Error: refusal.Error()})
}

// NoteTest keeps the outcome of one of the project's own tests for the next expect step.
func (p *Prober) NoteTest(test evidence.Test) { p.tests = append(p.tests, test) }

// Begin begins an expect step. It leaves out the probes that the cluster is not capable of, and records that.
func (p *Prober) Begin(ctx context.Context, step spec.Expect) (*Check, error) {
	if err := p.trial.Recorder.Rewatch(); err != nil {
		return nil, err
	}
	e := p.trial.Evidence(ctx)
	if len(step.Checks) > 0 && !slices.Contains(step.Checks, spec.CheckUpgraded) {
		p.StopWatching()
	}
	p.steps++
	c := newCheck(p, step, e)
	for _, each := range probes {
		if !each.askedBy(step) {
			continue
		}
		lacks, incapable := e.Lacks(each.needs...)
		if !incapable || each.waived != nil && each.waived(e) {
			c.probes = append(c.probes, each)
			continue
		}
		p.trial.Omit(evidence.Omission{What: each.what, Lacks: lacks})
		if !each.optional {
			c.facts.Names = slices.DeleteFunc(c.facts.Names, func(check spec.Check) bool { return slices.Contains(each.checks, check) })
		}
	}
	if e.Can(spec.RunsPods) {
		c.holdFor(step, e)
	}
	for i, refusal := range p.refused {
		c.note(fmt.Sprint("applied ", i), refusal)
	}
	c.facts.Tests = p.tests
	p.refused = nil
	p.tests = nil
	return c, nil
}

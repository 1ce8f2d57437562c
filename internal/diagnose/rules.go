package diagnose

import (
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

// A rule looks at the evidence for one sort of defect.
type rule struct {
	name string
	run  func(*judgement)
	// gives lists the causes that its findings can have.
	gives []string
	// follows names the rules whose findings it reads.
	follows []string
	// explains makes it follow every rule that can give a cause with this trait, too.
	explains cause.Trait
	// checks limits it to the steps that ask for one of these.
	checks []spec.Check
	// needs limits it to the clusters that have all of these.
	needs spec.Capabilities
}

// refusalCauses are what judgement.refused can make of a refusal.
var refusalCauses = []string{
	cause.InvalidDocument, cause.FieldRejected, cause.VersionConstraint, cause.MissingPrerequisite, cause.TooLarge,
	cause.HardcodedName, cause.PolicyRejected, cause.StaleConfig, cause.UpgradeRejected,
	cause.WebhookBlocksItself, cause.WebhookCertificate,
}

func refusalsAnd(others ...string) []string { return slices.Concat(refusalCauses, others) }

// rules run in this order, except that each waits for those that it follows.
var rules = []rule{
	{name: "documents", run: documents, gives: []string{cause.InvalidDocument}},
	{name: "nothing-installed", run: nothingInstalled, gives: []string{cause.InvalidDocument}},
	{name: "unserved-kinds", run: unservedKinds, gives: []string{cause.ManifestAPIUnserved, cause.MissingPrerequisite}},
	{name: "stranded", run: storedWithRemovedAPI, follows: []string{"unserved-kinds"}, gives: []string{cause.ManifestAPIUnserved}},
	{
		name: "operation", run: operation, follows: []string{"documents", "unserved-kinds", "stranded"},
		gives: refusalsAnd(cause.InstallFailed, cause.UninstallStuck),
	},
	{
		name: "operation-warnings", run: operationWarnings,
		gives: []string{cause.FieldRejected, cause.APIDeprecated, cause.VersionConstraint, cause.InvalidDocument, cause.UpgradeRejected},
	},
	{name: "idle-variant", run: idleVariant, gives: []string{cause.ValueIgnored}},
	{name: "images", run: missingImages, gives: []string{cause.ImageMissing}},
	{
		name: "readiness", run: readiness, needs: spec.Capabilities{spec.RunsPods},
		gives: refusalsAnd(cause.NotReady, cause.Unschedulable),
	},
	{name: "liveness", run: liveness, checks: []spec.Check{spec.CheckStable}, gives: []string{cause.Crashloop, cause.NotReady}},
	{name: "test-made", run: testMade, checks: []spec.Check{spec.CheckReady, spec.CheckStable}, gives: []string{cause.Crashloop}},
	{
		name: "exits", run: exits, needs: spec.Capabilities{spec.RunsPods},
		gives: []string{cause.Crashloop, cause.Restarted, cause.OutOfMemory},
	},
	{name: "services", run: services, checks: []spec.Check{spec.CheckServices}, gives: []string{cause.DanglingService}},
	{
		name: "webhooks", run: webhooks, checks: []spec.Check{spec.CheckWebhooks},
		gives: []string{cause.WebhookUnreachable, cause.WebhookCertificate, cause.ReadyTooEarly, cause.StaleConfig, cause.HardcodedName},
	},
	{
		name: "apiservices", run: apiServices, checks: []spec.Check{spec.CheckAPIServices, spec.CheckRemoved},
		gives: []string{cause.APIServiceUnavailable, cause.StaleConfig, cause.HardcodedName},
	},
	{
		name: "calls", run: calls, needs: spec.Capabilities{spec.AuditLog},
		gives: []string{cause.RuntimeAPIUnserved, cause.RBACDenied, cause.APIDeprecated},
	},
	{name: "lookups", run: lookups, gives: []string{cause.ExpectationUnmet}},
	{name: "requests", run: requests, gives: []string{cause.ExpectationUnmet, cause.PolicyRejected}},
	{name: "blocked", run: blocked, gives: []string{cause.WebhookBlocksUnrelated, cause.WebhookBlocksItself, cause.StaleConfig}},
	{
		name: "own-pods-unbound", run: ownPodsUnbound, needs: spec.Capabilities{spec.RunsPods},
		gives: []string{cause.WebhookBlocksItself, cause.WebhookCertificate, cause.StaleConfig},
	},
	{name: "runs", run: runs, gives: []string{cause.ExpectationUnmet, cause.NotReady, cause.Unschedulable}},
	{name: "smoke-work", run: smokeWork, gives: []string{cause.ExpectationUnmet, cause.Crashloop, cause.NotReady}},
	{name: "tests", run: failedTests, gives: []string{cause.TestFailed, cause.CheckFailed}},
	{name: "never-ran", run: neverRan, checks: []spec.Check{spec.CheckReady}, gives: []string{cause.NeverRan}},
	{name: "cron-runs", run: cronRuns, gives: []string{cause.NotReady, cause.PolicyRejected}},
	{
		name: "ports", run: ports, checks: []spec.Check{spec.CheckServices}, needs: spec.Capabilities{spec.NodeAccess},
		gives: []string{cause.ServiceUnreachable},
	},
	{name: "claims", run: claims, checks: []spec.Check{spec.CheckReady}, gives: []string{cause.MissingPrerequisite}},
	{name: "coverage", run: coverage},
	{name: "faults", run: faults, gives: refusalsAnd(cause.ExpectationUnmet)},
	{name: "lost-data", run: lostData, gives: []string{cause.UpgradeDataLost}},
	{name: "stale-crds", run: staleCRDs, follows: []string{"lost-data"}, gives: []string{cause.CRDNotUpgraded}},
	{name: "breaking-crds", run: breakingCRDs, gives: []string{cause.CRDBreakingChange}},
	{name: "leftovers", run: leftovers, gives: []string{cause.Leftover, cause.UninstallStuck}},
	{name: "undeleted", run: undeleted, gives: []string{cause.UninstallStuck, cause.StaleConfig}},
	{name: "old-values", run: oldValues, gives: []string{cause.UpgradeRejected}},
	{name: "outages", run: outages, follows: []string{"readiness", "exits", "webhooks"}, gives: []string{cause.UpgradeOutage}},
	{name: "refused-while-ready", run: refusedWhileReady, gives: []string{cause.ReadyTooEarly}},
	{
		name: "hosts", run: hosts, checks: []spec.Check{spec.CheckReady, spec.CheckServices},
		gives:   []string{cause.HardcodedName, cause.DanglingService},
		follows: []string{"readiness", "exits"},
	},
	{name: "without-pods", run: withoutPods, gives: refusalCauses},
	{
		name: "references", run: references, follows: []string{"readiness", "webhooks", "apiservices", "without-pods"},
		gives: []string{cause.DanglingReference, cause.HardcodedName},
	},
	{
		name: "divergences", run: divergences, follows: []string{"operation", "readiness", "exits", "webhooks", "apiservices", "calls"},
		gives: []string{cause.StateDiffers},
	},
	{name: "churn", run: churn, gives: []string{cause.StateDiffers}},
	{name: "never-in-sync", run: neverInSync, checks: []spec.Check{spec.CheckSynced}, gives: []string{cause.NeverInSync}},
	{
		name: "customs", run: customs, follows: []string{"images", "readiness", "exits", "smoke-work"},
		gives: []string{cause.ResourceNotReady, cause.ReadyTooEarly},
	},
	{
		name: "loops", run: loops, checks: []spec.Check{spec.CheckStable}, follows: []string{"customs", "calls", "lookups"},
		gives: []string{cause.ReconcileLoop},
	},
	{name: "unstable-render", run: unstableRender, explains: cause.FollowsRender, gives: []string{cause.RenderUnstable}},
	{name: "renamed", run: renamed, explains: cause.FollowsRename, gives: []string{cause.HardcodedName}},
}

// applies reports whether the rule has anything to judge in this step and on this cluster.
func (r rule) applies(e *evidence.Evidence) bool {
	asked := len(r.checks) == 0 || slices.ContainsFunc(r.checks, e.Check.Has)
	return asked && e.Can(r.needs...)
}

// waitsFor reports whether the rule reads what another one finds.
func (r rule) waitsFor(other rule) bool {
	explained := slices.ContainsFunc(other.gives, func(id string) bool { return cause.Is(id, r.explains) })
	return slices.Contains(r.follows, other.name) || explained
}

// schedule has the rules in the order in which they run.
var schedule = func() []rule {
	ordered, err := inOrder(rules)
	if err != nil {
		panic(err)
	}
	return ordered
}()

// inOrder puts each rule after those that it follows, and otherwise keeps the order.
func inOrder(table []rule) ([]rule, error) {
	var ordered []rule
	for pending := slices.Clone(table); len(pending) > 0; {
		next := slices.IndexFunc(pending, func(r rule) bool { return !slices.ContainsFunc(pending, r.waitsFor) })
		if next < 0 {
			return nil, fmt.Errorf("the rule %s follows a cycle of rules", pending[0].name)
		}
		ordered = append(ordered, pending[next])
		pending = slices.Delete(pending, next, next+1)
	}
	return ordered, nil
}

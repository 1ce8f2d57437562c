package cause

import (
	"math"
	"slices"
)

// A Trait is a property of a cause that bears on how its findings are judged and linked.
type Trait uint

// The traits.
const (
	// Symptom marks a cause that can be the consequence of one with a lower rank.
	Symptom Trait = 1 << iota
	// FollowsRename marks a cause that a hard-coded name can bring about.
	FollowsRename
	// FollowsRender marks a cause that applying a second, different render can bring about.
	FollowsRender
	// FailedCall marks a call to the API server that fails while the caller's pods may be Ready.
	FailedCall
	// ReportedOnce marks a cause whose findings are joined into one, however many objects have it.
	ReportedOnce
	// HarmlessInPrerequisite marks a cause that is ignored in a prerequisite or an earlier release, as long as that works.
	HarmlessInPrerequisite
)

type row struct {
	id     string
	rank   int
	traits Trait
}

// table has every cause, in the order of the manual. The ranks leave room for new causes between them.
var table = []row{
	{InvalidDocument, 10, 0},
	{ManifestAPIUnserved, 30, 0},
	{FieldRejected, 70, 0},
	{VersionConstraint, 20, 0},
	{MissingPrerequisite, 50, FollowsRename},
	{TooLarge, 60, 0},
	{ImageMissing, 120, HarmlessInPrerequisite},
	{RenderUnstable, 110, 0},
	{NeverInSync, 285, HarmlessInPrerequisite},
	{HardcodedName, 40, 0},
	{DanglingReference, 45, FollowsRename | HarmlessInPrerequisite},
	{ValueIgnored, 345, 0},
	{InstallFailed, 300, Symptom | FollowsRename | FollowsRender},

	{Crashloop, 220, Symptom | FollowsRename | FollowsRender},
	{Restarted, 320, 0},
	{OutOfMemory, 170, 0},
	{NotReady, 240, Symptom | FollowsRename | FollowsRender},
	{ResourceNotReady, 288, Symptom | FollowsRename | FollowsRender},
	{ReconcileLoop, 315, 0},
	{NeverRan, 335, 0},
	{ReadyTooEarly, 330, 0},
	{Unschedulable, 230, Symptom | FollowsRename | FollowsRender},
	{ExpectationUnmet, 290, Symptom | FollowsRename | FollowsRender},
	{RuntimeAPIUnserved, 180, FailedCall | HarmlessInPrerequisite},
	{APIDeprecated, 340, 0},
	{RBACDenied, 190, FollowsRename | FailedCall | HarmlessInPrerequisite},
	{PolicyRejected, 130, 0},
	{TestFailed, 295, Symptom | FollowsRename | FollowsRender},
	{CheckFailed, 310, 0},

	{WebhookBlocksUnrelated, 150, 0},
	{WebhookBlocksItself, 160, FollowsRename},
	{WebhookUnreachable, 260, Symptom | FollowsRename | FollowsRender},
	{WebhookCertificate, 250, Symptom | FollowsRender},
	{APIServiceUnavailable, 270, Symptom | FollowsRename | FollowsRender},
	{DanglingService, 210, FollowsRename | HarmlessInPrerequisite},

	{ServiceUnreachable, 275, Symptom | FollowsRename | FollowsRender | HarmlessInPrerequisite},
	{StaleConfig, 140, 0},
	{StateDiffers, 145, 0},
	{Leftover, 280, 0},
	{UninstallStuck, 200, Symptom | FollowsRename | FollowsRender},
	{UpgradeRejected, 80, FollowsRender},
	{UpgradeDataLost, 90, 0},
	{UpgradeOutage, 278, 0},
	{CRDNotUpgraded, 100, ReportedOnce},
	{CRDBreakingChange, 85, ReportedOnce},
}

// IDs returns every cause, in the order of the manual.
func IDs() []string { return With(0) }

// With returns the causes that have a trait.
func With(trait Trait) []string {
	var ids []string
	for _, r := range table {
		if r.traits&trait == trait {
			ids = append(ids, r.id)
		}
	}
	return ids
}

// Is reports whether a cause has a trait.
func Is(id string, trait Trait) bool { return lookup(id).traits&trait != 0 }

// Rank orders the causes: the lower it is, the nearer the cause is to the root of a failure.
func Rank(id string) int { return lookup(id).rank }

// lookup ranks an unknown cause last, so that it never passes for the root of another.
func lookup(id string) row {
	if i := slices.IndexFunc(table, func(r row) bool { return r.id == id }); i >= 0 {
		return table[i]
	}
	return row{id: id, rank: math.MaxInt}
}

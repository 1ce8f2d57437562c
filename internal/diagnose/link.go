package diagnose

import (
	"cmp"
	"slices"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
)

// depth orders the causes from those nearest the root to mere symptoms.
var depth = []string{
	cause.InvalidDocument, cause.VersionConstraint, cause.ManifestAPIUnserved, cause.HardcodedName, cause.MissingPrerequisite,
	cause.TooLarge, cause.FieldRejected, cause.UpgradeRejected, cause.UpgradeDataLost, cause.CRDNotUpgraded, cause.RenderUnstable,
	cause.ImageMissing, cause.PolicyRejected, cause.StaleConfig, cause.WebhookBlocksUnrelated, cause.WebhookBlocksItself,
	cause.OutOfMemory, cause.RuntimeAPIUnserved, cause.RBACDenied, cause.UninstallStuck, cause.DanglingService,
	cause.Crashloop, cause.Unschedulable, cause.NotReady, cause.WebhookCertificate, cause.WebhookUnreachable,
	cause.APIServiceUnavailable, cause.Leftover, cause.ExpectationUnmet, cause.InstallFailed,
	cause.Restarted, cause.ReadyTooEarly, cause.APIDeprecated,
}

// symptoms are the causes that can be the consequence of another.
var symptoms = []string{
	cause.Crashloop, cause.Unschedulable, cause.NotReady, cause.WebhookCertificate, cause.WebhookUnreachable,
	cause.APIServiceUnavailable, cause.ExpectationUnmet, cause.InstallFailed, cause.UninstallStuck,
}

func (f Finding) depth() int {
	if f.Warning {
		return len(depth) + slices.Index(depth, f.Cause)
	}
	return slices.Index(depth, f.Cause)
}

func overlap(a, b []evidence.Ref) bool {
	return slices.ContainsFunc(a, func(ref evidence.Ref) bool { return slices.Contains(b, ref) })
}

// explains reports whether f is a consequence of root.
func explains(root, f Finding) bool {
	switch {
	case root.Warning || f.Warning:
		return false
	case overlap(root.about, f.needs):
		return true
	case root.Cause == cause.HardcodedName && root.wide:
		return followsRename(f)
	case root.Cause == cause.RenderUnstable:
		return followsRender(f)
	case root.depth() >= f.depth():
		return false
	case !slices.Contains(symptoms, f.Cause):
		return false
	}
	return root.blocks && root.Cause != cause.UninstallStuck && f.Cause != cause.UninstallStuck || root.wide || overlap(root.about, f.about) || f.vague && impairs(root)
}

// impairs reports whether a finding means that some part of the running add-on does not do its work.
func impairs(f Finding) bool {
	return f.unfit || f.Cause == cause.RuntimeAPIUnserved || f.Cause == cause.RBACDenied
}

// link hangs each finding under its root cause, and merges those with the same cause and object.
func link(all []Finding) []Finding {
	slices.SortStableFunc(all, func(a, b Finding) int { return cmp.Compare(a.depth(), b.depth()) })
	all = merge(all)
	parent := map[int]int{}
	rootOf := func(i int) int {
		for up, ok := parent[i]; ok; up, ok = parent[i] {
			i = up
		}
		return i
	}
	for i, f := range all {
		for k, root := range all {
			if rootOf(k) != i && explains(root, f) {
				parent[i] = k
				break
			}
		}
	}
	var roots []Finding
	for i, root := range all {
		if rootOf(i) != i {
			continue
		}
		for k, f := range all {
			// That a crashing pod is not ready goes without saying.
			if k != i && rootOf(k) == i && (f.Cause != cause.NotReady || f.Object != root.Object) {
				f.Context = ""
				root.Consequences = append(root.Consequences, f)
			}
			root.stops = root.stops || rootOf(k) == i && (f.unfit || f.vague)
			root.blocks = root.blocks || rootOf(k) == i && f.blocks
		}
		roots = append(roots, root)
	}
	return roots
}

func merge(all []Finding) []Finding {
	var merged []Finding
	for _, f := range all {
		i := slices.IndexFunc(merged, func(m Finding) bool { return m.Cause == f.Cause && m.Object == f.Object && m.Warning == f.Warning })
		if i < 0 {
			merged = append(merged, f)
			continue
		}
		m := &merged[i]
		m.Final, m.unfit, m.about = m.Final || f.Final, m.unfit || f.unfit, slices.Concat(m.about, f.about)
		for _, line := range f.Evidence {
			if !slices.Contains(m.Evidence, line) && len(m.Evidence) < 16 {
				m.Evidence = append(slices.Clip(m.Evidence), line)
			}
		}
	}
	return merged
}

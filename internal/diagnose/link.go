package diagnose

import (
	"cmp"
	"slices"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
)

// byRank puts errors before warnings, and root causes before their symptoms.
func byRank(a, b Finding) int {
	switch {
	case a.Warning == b.Warning:
		return cmp.Compare(cause.Rank(a.Cause), cause.Rank(b.Cause))
	case a.Warning:
		return 1
	}
	return -1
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
	case root.Cause == cause.HardcodedName && root.explainsAll:
		return f.is(cause.FollowsRename)
	case root.Cause == cause.RenderUnstable:
		return f.is(cause.FollowsRender)
	case byRank(root, f) >= 0:
		return false
	case !f.is(cause.Symptom):
		return false
	}
	return root.blocks && root.Cause != cause.UninstallStuck && f.Cause != cause.UninstallStuck || root.explainsAll || overlap(root.about, f.about) || f.nonspecific && impairs(root)
}

// impairs reports whether a finding means that some part of the running add-on does not do its work.
func impairs(f Finding) bool {
	return f.unfit || f.is(cause.FailedCall)
}

// link hangs each finding under its root cause, and merges those with the same cause and object.
func link(all []Finding) []Finding {
	slices.SortStableFunc(all, byRank)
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
			root.stops = root.stops || rootOf(k) == i && (f.unfit || f.nonspecific)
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

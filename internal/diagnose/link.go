package diagnose

import (
	"cmp"
	"slices"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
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
	case byRank(root, f) >= 0 || !f.is(cause.Symptom):
		return false
	}
	halfInstalled := root.blocks && root.Cause != cause.UninstallStuck && f.Cause != cause.UninstallStuck
	impaired := root.unfit || root.is(cause.FailedCall)
	return halfInstalled || root.explainsAll || overlap(root.about, f.about) || f.nonspecific && impaired
}

// link merges the findings that say the same, and hangs each under its root cause.
func link(all []Finding) []Finding {
	slices.SortStableFunc(all, byRank)
	all = merge(all)
	rootOf := findRoots(all)
	var roots []Finding
	for i, root := range all {
		if rootOf(i) != i {
			continue
		}
		for k, f := range all {
			if rootOf(k) != i {
				continue
			}
			root.stops = root.stops || f.unfit || f.nonspecific
			root.blocks = root.blocks || f.blocks
			obvious := f.Cause == cause.NotReady && f.Object == root.Object
			if k != i && !obvious {
				f.Context = ""
				root.Consequences = append(root.Consequences, f)
			}
		}
		roots = append(roots, root)
	}
	return roots
}

// findRoots returns what gives the index of a finding's root cause, which is its own if nothing explains it.
func findRoots(all []Finding) func(int) int {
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
	return rootOf
}

// same reports whether two findings belong in one. Objects that different entries of allow cover stay apart.
func same(a, b Finding) bool {
	oneFix := a.common.Name != "" && a.common == b.common && a.Hint == b.Hint
	joined := (a.is(cause.ReportedOnce) || oneFix) && a.Allowed == b.Allowed
	return a.Cause == b.Cause && a.Warning == b.Warning && (a.Object == b.Object || joined)
}

func merge(all []Finding) []Finding {
	const mostLines = 16
	var merged []Finding
	for _, f := range all {
		i := slices.IndexFunc(merged, func(m Finding) bool { return same(m, f) })
		if i < 0 {
			merged = append(merged, f)
			continue
		}
		m := &merged[i]
		m.Final = m.Final || f.Final
		m.unfit = m.unfit || f.unfit
		m.about = slices.Concat(m.about, f.about)
		if !slices.Contains(m.Objects(), f.Object) {
			m.Others = append(m.Others, f.Object)
		}
		m.Details = slices.Concat(m.details(), f.details())
		for _, line := range f.Evidence {
			if !slices.Contains(m.Evidence, line) && len(m.Evidence) < mostLines {
				m.Evidence = append(slices.Clip(m.Evidence), line)
			}
		}
	}
	for i, m := range merged {
		others := lists.Map(m.Others, func(other evidence.Ref) string { return other.Name })
		if len(others) > 0 {
			merged[i].Message += " The same cause holds for " + some(others) + "."
		}
	}
	return merged
}

package versions

import (
	"cmp"
	"slices"
	"strings"
)

// A Set holds releases, oldest first and each once.
type Set []Kubernetes

// Has reports whether the set holds r's minor.
func (s Set) Has(r Kubernetes) bool {
	return slices.ContainsFunc(s, func(other Kubernetes) bool { return other.Minor == r.Minor || other.Onward && other.Minor < r.Minor })
}

// Union returns the releases that are in either set. For a minor that is in both, it has the release of s.
func (s Set) Union(other Set) Set {
	both := slices.Concat(s, other)
	slices.SortStableFunc(both, func(a, b Kubernetes) int { return cmp.Compare(a.Minor, b.Minor) })
	return slices.CompactFunc(both, func(a, b Kubernetes) bool { return a.Minor == b.Minor })
}

// Released returns the set without the minors after the table.
func (s Set) Released() Set {
	return slices.DeleteFunc(slices.Clone(s), func(r Kubernetes) bool { return r.Minor > Latest().Minor })
}

// String gives the minors as ranges, such as "1.23,1.30-1.34".
func (s Set) String() string {
	var items []string
	for i := 0; i < len(s); i++ {
		first := s[i]
		for i+1 < len(s) && s[i+1].Minor == s[i].Minor+1 {
			i++
		}
		item := first.String()
		if s[i].Minor != first.Minor {
			item += "-" + s[i].String()
		}
		items = append(items, item)
	}
	return strings.Join(items, ",")
}

package versions

import (
	"slices"
	"strings"
)

// A Set holds releases, oldest first and each once.
type Set []Kubernetes

// Has reports whether the set holds r's minor.
func (s Set) Has(r Kubernetes) bool {
	return slices.ContainsFunc(s, func(other Kubernetes) bool { return other.Minor == r.Minor })
}

// Union returns the releases that are in either set.
func (s Set) Union(other Set) Set {
	return slices.DeleteFunc(withCandidate(), func(r Kubernetes) bool { return !s.Has(r) && !other.Has(r) })
}

// Released returns the set without the Candidate.
func (s Set) Released() Set {
	return slices.DeleteFunc(slices.Clone(s), func(r Kubernetes) bool { return r.Minor > Latest().Minor })
}

// String gives the shortest text that Parse reads back, such as "1.23,1.30-1.34".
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

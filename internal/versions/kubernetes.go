// Package versions holds the table of Kubernetes releases and reads version ranges.
package versions

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// Kubernetes is a minor version of Kubernetes, as one row of the table describes it.
type Kubernetes struct {
	// Minor is 34 for Kubernetes 1.34.
	Minor int
	// Version is the release in the official image, such as "v1.34.11".
	Version string
	// Image is the official node image, pinned by digest if the table has one. Otherwise it may not exist.
	Image string
	// LegacyMirror is set where the image's containerd is too old for hosts.toml's _default folder.
	LegacyMirror bool
	// NeedsCgroupV1 is set where the kubelet does not run on cgroup v2.
	NeedsCgroupV1 bool
	// NeedsRoot is set where the kubelet does not run on a rootless engine.
	NeedsRoot bool
	// KubeletPatch and KubeadmPatch hold fields of KubeletConfiguration and of InitConfiguration, as YAML.
	KubeletPatch, KubeadmPatch string

	// Onward is set on the end of an open claim, which stands for every later minor too.
	Onward bool
}

// String gives the minor, such as "1.34".
func (r Kubernetes) String() string { return "1." + strconv.Itoa(r.Minor) }

// Name gives the shortest text that ParseAny reads back: the minor, or the whole version if that is not the minor's usual one.
func (r Kubernetes) Name() string {
	if r.Version == "" || r.Version == Of(r.Minor).Version {
		return r.String()
	}
	return r.Version
}

// Pinned reports whether Image has a digest.
func (r Kubernetes) Pinned() bool { return strings.Contains(r.Image, "@") }

// at returns another release of the same minor.
func (r Kubernetes) at(version string) Kubernetes {
	r.Version = version
	r.Image = "kindest/node:" + version
	return r
}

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

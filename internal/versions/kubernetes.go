// Package versions holds the table of Kubernetes releases and reads version ranges.
package versions

import "strconv"

// Kubernetes is a minor version of Kubernetes, as one row of the table describes it.
type Kubernetes struct {
	// Minor is 34 for Kubernetes 1.34.
	Minor int
	// Version is the release in the official image, such as "v1.34.11".
	Version string
	// Image is the official node image, pinned by digest. The Candidate has none.
	Image string
	// LegacyMirror is set where the image's containerd is too old for hosts.toml's _default folder.
	LegacyMirror bool
	// NeedsCgroupV1 is set where the kubelet does not run on cgroup v2.
	NeedsCgroupV1 bool
	// NeedsRoot is set where the kubelet does not run on a rootless engine.
	NeedsRoot bool
	// KubeletPatch and KubeadmPatch hold fields of KubeletConfiguration and of InitConfiguration, as YAML.
	KubeletPatch, KubeadmPatch string
}

// String gives the minor, such as "1.34".
func (r Kubernetes) String() string { return "1." + strconv.Itoa(r.Minor) }

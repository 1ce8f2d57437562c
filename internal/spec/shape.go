package spec

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/seatrial/seatrial/internal/versions"
)

// maxNodes bounds a cluster, whose nodes all run on one host.
const maxNodes = 10

// A Shape says how a cluster differs from the default: one node, IPv4, cluster.local.
type Shape struct {
	// Nodes is the number of nodes, from 1, the default, to 10. All of them take pods.
	Nodes int `yaml:"nodes,omitempty"`
	// IPFamily is ipv4, the default, ipv6 or dual.
	IPFamily string `yaml:"ipFamily,omitempty" jsonschema:"enum=ipv4,enum=ipv6,enum=dual"`
	// Domain is the cluster's DNS domain. The default is cluster.local.
	Domain        string            `yaml:"domain,omitempty"`
	FeatureGates  map[string]bool   `yaml:"featureGates,omitempty"`  // for all components
	RuntimeConfig map[string]string `yaml:"runtimeConfig,omitempty"` // the API server's --runtime-config
	// KubeadmPatches are merge patches for kubeadm's configuration, as kind takes them: each is a string.
	KubeadmPatches []string `yaml:"kubeadmPatches,omitempty"`
	// Managed adds what GKE has, from 1.17: critical pods need a quota, and the version has a vendor's suffix.
	Managed bool `yaml:"managed,omitempty"`

	// Behind is set for a scenario that upgrades its cluster, which then starts on the minor before.
	Behind bool `yaml:"-"`
}

// Boots returns the release that a cluster of this shape starts on, in a cell for the given one.
func (s Shape) Boots(release versions.Kubernetes) versions.Kubernetes {
	if s.Behind && release.Minor > versions.All()[0].Minor {
		return versions.Of(release.Minor - 1)
	}
	return release
}

// Key is a short text that is equal for shapes that give equal clusters, and empty for the default.
func (s Shape) Key() string {
	if text := s.canonical(); text != (Shape{}).canonical() {
		return fmt.Sprintf("%.6x", sha256.Sum256([]byte(text)))
	}
	return ""
}

// canonical relies on fmt, which prints maps in the order of their keys.
func (s Shape) canonical() string {
	return fmt.Sprintf("%d %q %q %v %q %q %t %t", max(s.Nodes, 1), cmp.Or(s.IPFamily, "ipv4"), cmp.Or(s.Domain, "cluster.local"),
		s.FeatureGates, s.RuntimeConfig, s.KubeadmPatches, s.Managed, s.Behind)
}

// with lays over on s. The result has the larger number of nodes.
func (s Shape) with(over Shape) Shape {
	return Shape{
		Nodes:          max(s.Nodes, over.Nodes),
		IPFamily:       cmp.Or(over.IPFamily, s.IPFamily),
		Domain:         cmp.Or(over.Domain, s.Domain),
		FeatureGates:   overlay(s.FeatureGates, over.FeatureGates),
		RuntimeConfig:  overlay(s.RuntimeConfig, over.RuntimeConfig),
		KubeadmPatches: slices.Concat(s.KubeadmPatches, over.KubeadmPatches),
		Managed:        s.Managed || over.Managed,
		Behind:         s.Behind || over.Behind,
	}
}

func overlay[V any](base, over map[string]V) map[string]V {
	if len(base)+len(over) == 0 {
		return nil
	}
	merged := map[string]V{}
	maps.Copy(merged, base)
	maps.Copy(merged, over)
	return merged
}

func (s *Shape) check(at position) error {
	var errs problems
	if s.Nodes > maxNodes {
		errs.add(at.key("nodes").errorf("%d nodes are more than the limit of %d", s.Nodes, maxNodes))
	}
	if s.Domain != "" && validation.IsDNS1123Subdomain(s.Domain) != nil {
		errs.add(at.key("domain").errorf("%q is not a DNS domain in lower case, such as cluster.test", s.Domain))
	}
	for i, patch := range s.KubeadmPatches {
		documents, err := file{data: []byte(patch)}.documents()
		if err != nil || len(documents) != 1 || valueOf(documents[0].node, "kind") == nil {
			line, _, _ := strings.Cut(patch, "\n")
			at := at.key("kubeadmPatches").item(i)
			errs.add(at.errorf("the patch %q is not one YAML document with a kind, such as ClusterConfiguration", line))
		}
	}
	return errs.err()
}

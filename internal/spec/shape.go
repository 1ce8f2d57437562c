package spec

// A Shape says how a cluster differs from the default: one node, IPv4, cluster.local.
type Shape struct {
	// Nodes is the number of nodes. All of them take pods.
	Nodes int `yaml:"nodes,omitempty"`
	// IPFamily is ipv4, ipv6 or dual.
	IPFamily string `yaml:"ipFamily,omitempty"`
	// Domain is the cluster's DNS domain.
	Domain        string            `yaml:"domain,omitempty"`
	FeatureGates  map[string]bool   `yaml:"featureGates,omitempty"`
	RuntimeConfig map[string]string `yaml:"runtimeConfig,omitempty"`
	// KubeadmPatches are merge patches for kubeadm's configuration, as kind takes them.
	KubeadmPatches []string `yaml:"kubeadmPatches,omitempty"`
}

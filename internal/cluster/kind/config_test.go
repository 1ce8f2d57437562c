package kind

import (
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/versions"
)

func TestConfigForEveryVersion(t *testing.T) {
	for _, release := range versions.All() {
		config := kindConfig(release, spec.Shape{Nodes: 2, Domain: "a.test"}, !release.NeedsCgroupV1, "http://mirror:1/secret")
		kubeadm, containerd := strings.Join(config.KubeadmConfigPatches, "\n"), strings.Join(config.ContainerdConfigPatches, "\n")
		for _, patch := range config.KubeadmConfigPatches {
			if err := yaml.UnmarshalStrict([]byte(patch), new(map[string]any)); err != nil {
				t.Errorf("%s: %v in\n%s", release, err, patch)
			}
		}
		if _, err := toml.Decode(containerd, new(map[string]any)); err != nil {
			t.Errorf("%s: %v in\n%s", release, err, containerd)
		}
		if !strings.Contains(containerd, "NoNewKeyring = true") {
			t.Errorf("%s takes a kernel key for each container", release)
		}
		// Both forms at once would turn off containerd's CRI plugin.
		if legacy := release.Minor <= 20; strings.Contains(containerd, "http://mirror:1/secret/v2") != legacy || strings.Contains(containerd, "config_path") == legacy {
			t.Errorf("%s has the mirror configuration\n%s", release, containerd)
		}
		// An older kubeadm's configuration has no such field.
		if strings.Contains(kubeadm, "patches:") != (release.Minor >= 23) {
			t.Errorf("%s has the patches\n%s", release, kubeadm)
		}
		if strings.Contains(kubeadm, "cpuCFSQuota: false") != release.NeedsCgroupV1 {
			t.Errorf("%s: CPU limits must be enforced on cgroup v2 and only there:\n%s", release, kubeadm)
		}
		if strings.Contains(kubeadm, "failCgroupV1: false") != (release.Minor >= 35) || strings.Count(kubeadm, `"a.test"`) != 2 || len(config.Nodes) != 2 {
			t.Errorf("%s has %d nodes and the patches\n%s", release, len(config.Nodes), kubeadm)
		}
	}
}

package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientfeatures "k8s.io/client-go/features"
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
		// Both forms at once would turn off containerd's CRI plugin.
		if legacy := release.Minor <= 20; strings.Contains(containerd, "http://mirror:1/secret/v2") != legacy || strings.Contains(containerd, "config_path") == legacy {
			t.Errorf("%s has the mirror configuration\n%s", release, containerd)
		}
		if strings.Contains(kubeadm, "cpuCFSQuota: false") != release.NeedsCgroupV1 {
			t.Errorf("%s: CPU limits must be enforced on cgroup v2 and only there:\n%s", release, kubeadm)
		}
		if strings.Contains(kubeadm, "failCgroupV1: false") != (release.Minor >= 35) || strings.Count(kubeadm, `"a.test"`) != 2 || len(config.Nodes) != 2 {
			t.Errorf("%s has %d nodes and the patches\n%s", release, len(config.Nodes), kubeadm)
		}
	}
}

// fakeEngines leaves only these scripts on PATH.
func fakeEngines(t *testing.T, scripts map[string]string) {
	dir := t.TempDir()
	for name, script := range scripts {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", dir)
	t.Setenv("TMPDIR", t.TempDir())
	t.Setenv("KIND_EXPERIMENTAL_PROVIDER", "")
}

func TestPodmanIsUsedWhereDockerDoesNotAnswer(t *testing.T) {
	fakeEngines(t, map[string]string{"docker": `echo '{"ServerErrors": ["no daemon"]}'`, "podman": `[ "$1" = info ] && echo '{"host": {"cgroupVersion": "v2"}}'`})
	pool, err := NewPool(t.Context(), Options{NodeImage: "example.com/node:{minor}", Offline: true})
	if err != nil || pool.provider.(kindProvider).engine.Program != "podman" {
		t.Fatalf("got %v, %v", pool, err)
	}
	if err := pool.Pull(t.Context(), versions.Release{Minor: 18, NeedsCgroupV1: true}); !errors.Is(err, ErrUnsupported) {
		t.Errorf("1.18 on cgroup v2 gives %v", err)
	}
	newer, _ := NewPool(t.Context(), Options{NewerKubelet: true})
	if err := newer.Supports(versions.Release{Minor: 18, NeedsCgroupV1: true}); err != nil {
		t.Errorf("1.18 with a newer kubelet gives %v", err)
	}
	if err := pool.Pull(t.Context(), versions.Release{Minor: 34}); err == nil || !strings.Contains(err.Error(), "example.com/node:1.34, and the run is offline") {
		t.Errorf("an absent image gives %v", err)
	}
}

func TestNoEngine(t *testing.T) {
	fakeEngines(t, map[string]string{"docker": "echo no daemon >&2; exit 1"})
	if _, err := NewPool(t.Context(), Options{}); err == nil || !strings.Contains(err.Error(), "no daemon") {
		t.Errorf("the error is %v", err)
	}
}

func TestAChangedBaselineIsFinal(t *testing.T) {
	item := func(kind, version string, generation int64) Inventory {
		return Inventory{"uid": {Kind: kind, ObjectMeta: metav1.ObjectMeta{Name: "x", ResourceVersion: version, Generation: generation}}}
	}
	for name, c := range map[string]struct {
		was, is Inventory
		changed bool
	}{
		"a ConfigMap was edited":        {item("ConfigMap", "1", 0), item("ConfigMap", "2", 0), true},
		"a Deployment was edited":       {item("Deployment", "1", 1), item("Deployment", "2", 2), true},
		"an object is gone":             {item("Lease", "1", 0), Inventory{}, true},
		"a Deployment has a new status": {item("Deployment", "1", 1), item("Deployment", "2", 1), false},
		"a Lease was renewed":           {item("Lease", "1", 0), item("Lease", "2", 0), false},
	} {
		cluster := &Cluster{baseline: baseline{objects: c.was}}
		if err := cluster.compare(c.is); errors.As(err, &final{}) != c.changed {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestUntilKeepsTheLastRealError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cause, tries := errors.New("pod is Pending"), 0
	err := until(ctx, func(ctx context.Context) error {
		if tries++; tries == 1 {
			return cause
		}
		cancel()
		return ctx.Err()
	})
	if !errors.Is(err, cause) || !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v", err)
	}
}

func TestWatchListIsOff(t *testing.T) {
	if clientfeatures.FeatureGates().Enabled(clientfeatures.WatchListClient) {
		t.Error("informers would hang on servers before 1.19")
	}
}

// A recorder asks for the error under a lock that its listener takes too.
func TestAuditErrorDoesNotWaitForAListener(t *testing.T) {
	var c Cluster
	var lines []string
	stop := c.Audit(func(line []byte) { lines = append(lines, fmt.Sprint(string(line), " ", c.AuditError())) })
	if err := c.audit.read(strings.NewReader("one\n")); err != nil {
		t.Fatal(err)
	}
	stop()
	if err := c.audit.read(strings.NewReader("two\n")); err != nil || len(lines) != 1 || lines[0] != "one <nil>" {
		t.Errorf("the listener got %q, and the reader %v", lines, err)
	}
}

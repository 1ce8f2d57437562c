//go:build e2e

package faults

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	kind "sigs.k8s.io/kind/pkg/cluster"
	"sigs.k8s.io/kind/pkg/cluster/nodeutils"

	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/versions"
)

const staging = "faults-staging"

// usersCluster makes a cluster as a user would, with the sample's image on its node.
func usersCluster(t *testing.T) (kubeconfig string) {
	releases, err := versions.Parse("1.34")
	must(t, err)
	image := strings.ReplaceAll(cmp.Or(os.Getenv("SEATRIAL_NODE_IMAGE"), releases[0].Image), "{minor}", "1.34")
	kubeconfig, provider := filepath.Join(t.TempDir(), "config"), kind.NewProvider(kind.ProviderWithDocker())
	t.Cleanup(func() { must(t, provider.Delete(staging, kubeconfig)) })
	must(t, provider.Create(staging, kind.CreateWithNodeImage(image), kind.CreateWithKubeconfigPath(kubeconfig)))
	nodes, err := provider.ListInternalNodes(staging)
	must(t, err)
	archive, err := os.Open("bin/images/sample.tar")
	must(t, err)
	defer archive.Close()
	must(t, nodeutils.LoadImageArchive(nodes[0], archive))
	return kubeconfig
}

func TestAnExistingClusterIsLeftAsItWas(t *testing.T) {
	t.Parallel()
	kubeconfig := usersCluster(t)
	kubectl := func(args ...string) string {
		return docker(t, append([]string{"exec", staging + "-control-plane", "kubectl", "--kubeconfig", "/etc/kubernetes/admin.conf"}, args...)...)
	}
	objects := func() string {
		return kubectl("get", "--all-namespaces", "--output", "name", "namespaces,crd,clusterroles,clusterrolebindings,deployments,secrets,validatingwebhookconfigurations,mutatingwebhookconfigurations")
	}
	run := func(scenarios string) *process {
		p := newProcess(t, "run", "--provider", "existing", "--context", "kind-"+staging, "--addon", "sample/default", "--scenario", scenarios)
		p.cmd.Env = append(p.cmd.Env, "KUBECONFIG="+kubeconfig)
		return p.start()
	}
	// The add-on's namespace is the user's too, and has to stay with what it holds.
	kubectl("create", "namespace", "sample-system")
	kubectl("create", "secret", "generic", "theirs", "--namespace", "sample-system")
	before := objects()
	unchanged := func(after string) {
		t.Helper()
		if now := objects(); now != before {
			t.Fatalf("after %s the cluster has\n%s\nand it had\n%s", after, now, before)
		}
	}

	run("install,admission-down").ends(0, diagnose.Pass, diagnose.NotApplicable)
	unchanged("a run")

	p := run("install").until("install: expect")
	p.signal(syscall.SIGINT)
	p.ends(3, diagnose.Error)
	unchanged("an interrupted run")

	kubectl("create", "serviceaccount", "sample-scheduler", "--namespace", "sample-system")
	if cell := run("install").ends(3, diagnose.Error)[0]; !strings.Contains(cell.Reason, "already installed") {
		t.Errorf("the reason is %q", cell.Reason)
	}
	kubectl("get", "serviceaccount", "sample-scheduler", "--namespace", "sample-system")
	unchanged("a refusal")
}

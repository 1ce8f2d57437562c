//go:build e2e

package faults

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/seatrial/seatrial/internal/report"
)

// TestAProjectsOwnSuite is an ordinary test that knows only KUBECONFIG. The test below has Seatrial run it.
func TestAProjectsOwnSuite(t *testing.T) {
	task := os.Getenv("OWN_SUITE")
	if task == "" {
		t.Skip("only Seatrial runs it")
	}
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(clientcmd.NewDefaultClientConfigLoadingRules(), nil)
	config, err := loader.ClientConfig()
	must(t, err)
	namespace, _, err := loader.Namespace()
	must(t, err)
	secrets := kubernetes.NewForConfigOrDie(config).CoreV1().Secrets(namespace)
	if task == "install" {
		secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "mine"}, StringData: map[string]string{"word": "xq7-swordfish"}}
		_, err = secrets.Create(t.Context(), secret, metav1.CreateOptions{})
		must(t, err)
	}
	secret, err := secrets.Get(t.Context(), "mine", metav1.GetOptions{})
	must(t, err)
	if task == "fail" {
		t.Errorf("%s on %s has the wrong word %s", os.Getenv("SEATRIAL_ADDON"), os.Getenv("SEATRIAL_KUBERNETES"), secret.Data["word"])
	}
}

func TestAGoTestBinaryInstallsAndChecksAnAddon(t *testing.T) {
	t.Parallel()
	self, err := os.Executable()
	must(t, err)
	suite := func(task string) string {
		return fmt.Sprintf("{command: [%q, -test.run=TestAProjectsOwnSuite], env: {OWN_SUITE: %s}}", self, task)
	}
	dir := t.TempDir()
	for name, text := range map[string]string{
		"matrix.yaml": "addons: {mine: {command: " + suite("install") + "}}",
		"own.yaml":    "steps: [install, run: " + suite("pass") + ", run: " + suite("fail") + "]",
	} {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	out := filepath.Join(dir, "out")
	cmd := exec.Command("bin/seatrial", "run", "--provider", "api", "--k8s", "1.34", "--out", out,
		"--file", filepath.Join(dir, "matrix.yaml"), "--scenario", filepath.Join(dir, "own.yaml"))
	cmd.Env = append(os.Environ(), "KUBECONFIG="+filepath.Join(dir, "absent"), "KUBERNETES_MASTER=https://127.0.0.1:1")
	printed, _ := cmd.CombinedOutput()
	r, err := report.Read(out)
	must(t, err)
	findings := fmt.Sprint(r.Cells[0].Findings)
	for _, want := range []string{"test-failed", "mine on 1.34 has the wrong word [redacted]", "command-3_"} {
		if !strings.Contains(findings, want) {
			t.Errorf("the findings lack %q:\n%s", want, printed)
		}
	}
	if found, _ := exec.Command("grep", "-rl", "swordfish", out).Output(); len(found) > 0 {
		t.Errorf("the secret is in %s", found)
	}
}

//go:build e2e

package faults

import (
	"encoding/base64"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/internal/diagnose"
)

// One canary goes into a Secret as it is and one only as a part of it, and each component dies with one in its log.
// Neither the key nor the form of the second gives it away: only the rendered chart shows where it went.
const leaky = `image: seatrial.local/defective:1
motto: canary-from-a-file
scheduler: {env: {BEHAVIOUR: "{{ .Values.token }}"}}
admission: {env: {BEHAVIOUR: "{{ .Values.motto }}"}}
extraObjects:
  - |
    apiVersion: v1
    kind: Secret
    metadata: {name: leaky}
    data: {token: {{ .Values.token | b64enc }}}
    stringData: {settings: "user admin with {{ .Values.motto }} on port 80"}
`

func TestNoSecretLeaksAndTheUsersFilesAreLeftAlone(t *testing.T) {
	t.Parallel()
	canaries := []string{"canary-from-a-flag-3Zx9", "canary-from-a-file"}
	const number = "4815162342108"
	values := filepath.Join(t.TempDir(), "values.yaml")
	must(t, os.WriteFile(values, []byte(leaky), 0o600))
	p := sample(t, "--scenario", "install", "--values", values, "--set", "token="+canaries[0], "--set", "adminPassword="+number)

	production := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("the user's cluster got %s", r.URL) }))
	defer production.Close()
	home := t.TempDir()
	kubeconfig := fmt.Sprintf(`{"current-context": "c", "contexts": [{"name": "c", "context": {"cluster": "c"}}], "clusters": [{"name": "c", "cluster": {"server": %q}}]}`, production.URL)
	must(t, os.Mkdir(filepath.Join(home, ".kube"), 0o700))
	must(t, os.WriteFile(filepath.Join(home, ".kube", "config"), []byte(kubeconfig), 0o600))
	p.cmd.Env = append(p.cmd.Env, "HOME="+home, "SEATRIAL_CACHE="+t.TempDir(), "HELM_KUBEAPISERVER="+production.URL)

	p.start().ends(1, diagnose.Fail)
	if now := filesIn(t, home); len(now) != 1 || now[filepath.Join(home, ".kube", "config")] != kubeconfig {
		t.Errorf("the home folder now holds %v", now)
	}
	if strings.Count(p.printed.String(), `has no behaviour \"[redacted]\"`) != len(canaries) {
		t.Error("the lines that echo the canaries were not both reported")
	}
	written := filesIn(t, p.out)
	written["the terminal"] = p.printed.String()
	for name, text := range written {
		for _, canary := range append(canaries, number) {
			if strings.Contains(text, canary) || strings.Contains(text, base64.StdEncoding.EncodeToString([]byte(canary))) {
				t.Errorf("%s holds %s", name, canary)
			}
		}
	}
}

func filesIn(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := os.ReadFile(path)
		files[path] = string(text)
		return err
	}))
	return files
}

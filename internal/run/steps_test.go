//go:build e2e

package run

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/seatrial/seatrial/internal/spec"
)

// TestStepsOnARealAPIServer takes small charts through the scenarios that need no pod.
func TestStepsOnARealAPIServer(t *testing.T) {
	const deployment = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: %[1]s}}
  template:
    metadata: {labels: {app: %[1]s}}
    spec:
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      containers:
        - {name: c, image: app, securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}, resources: %[2]s}
`
	const webhook = `---
{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 443}]}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: web}
webhooks:
  - name: web.example.com
    clientConfig: {service: {name: web, namespace: {{ .Release.Namespace }} }}
    rules: [{apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [CREATE]}]
    sideEffects: None
    admissionReviewVersions: [v1]
`
	healthy := fmt.Sprintf(deployment, "web", "{requests: {cpu: 10m, memory: 16Mi}}")
	files := map[string]string{"matrix.yaml": `
clusters: {nobatch: {runtimeConfig: {batch/v1: "false"}}}
addons:
  healthy: {chart: ./healthy, requires: [{name: hook, chart: ./hook}]}
  greedy: {chart: ./greedy}
  hook: {chart: ./hook}
  relabelled: {chart: ./relabelled, upgradeFrom: {chart: ./healthy}}
  nobatch: {chart: ./healthy, cluster: nobatch}
  rewritten: {chart: ./rewritten}
  program: {command: [sh, install.sh, "{version}"], version: v2, upgradeFrom: v1}
  idle: {command: ["true"]}
profiles:
  default:
    kubernetes: "1.34"
    include:
      - {addons: [healthy], scenarios: [restricted, upgrade, renamed, gitops, ./passes.yaml, ./fails.yaml]}
      - {addons: [rewritten], scenarios: [gitops]}
      - {addons: [program], scenarios: [upgrade]}
      - {addons: [idle], scenarios: [install]}
      - {addons: [greedy], scenarios: [restricted]}
      - {addons: [hook], scenarios: [admission-down]}
      - {addons: [relabelled], scenarios: [upgrade]}
      - {addons: [nobatch], scenarios: [install]}
`,
		"passes.yaml": "steps: [install, {expect: installed}, {run: [sh, -c, '$SEATRIAL_TEST_KUBECTL get deployment web']}]",
		"fails.yaml":  "steps: [install, {expect: installed}, {run: [sh, -c, '$SEATRIAL_TEST_KUBECTL get deployment absent']}]",
		"install.sh": `set -e
			for object in "namespace own" "deployment web --namespace own --image app:$1"; do
				$SEATRIAL_TEST_KUBECTL create $object --dry-run=client --output yaml | $SEATRIAL_TEST_KUBECTL apply --filename -
			done`,
	}
	for name, text := range map[string]string{
		"healthy": healthy, "greedy": fmt.Sprintf(deployment, "web", "{}"), "hook": healthy + webhook, "relabelled": fmt.Sprintf(deployment, "other", "{}"),
		// The API server drops this field, so the cluster never has what the render has.
		"rewritten": healthy + "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, spec: {a: b}}",
	} {
		files[name+"/Chart.yaml"], files[name+"/templates/all.yaml"] = "{apiVersion: v2, name: "+name+", version: 1.0.0}", text
	}
	enterFolderWith(t, files)
	r, _ := ran(t, spec.Selection{}, apiBinaries(t), "never")
	got := map[string]string{}
	for _, c := range r.Cells {
		got[c.Addon+" "+c.Scenario] = string(c.Verdict) + c.Reason
		for _, f := range c.Findings {
			got[c.Addon+" "+c.Scenario] += " " + f.Cause
		}
	}
	want := map[string]string{
		"healthy restricted": "partial", "healthy upgrade": "partial", "healthy renamed": "partial", "nobatch install": "partial",
		"greedy restricted": "fail policy-rejected", "hook admission-down": "fail webhook-blocks-unrelated", "relabelled upgrade": "fail upgrade-rejected",
		"healthy gitops": "partial", "rewritten gitops": "fail never-in-sync field-rejected", "healthy passes": "partial", "healthy fails": "fail test-failed",
		"program upgrade": "partial", "idle install": "fail invalid-document",
	}
	if difference := gocmp.Diff(want, got); difference != "" {
		t.Errorf("(-want +got):\n%s", difference)
	}
}

func enterFolderWith(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for path, text := range files {
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
}

func apiBinaries(t *testing.T) string {
	t.Helper()
	binaries := os.Getenv("SEATRIAL_API_BINARIES")
	if binaries == "" {
		t.Fatal("SEATRIAL_API_BINARIES is not set: run `make test-api`")
	}
	return binaries
}

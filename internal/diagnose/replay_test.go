package diagnose

import (
	"compress/gzip"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/internal/evidence"
)

// recorded reads the evidence that a cell of matrix.yaml left on a real cluster.
func recorded(t *testing.T, name string) *evidence.Evidence {
	t.Helper()
	file, err := os.Open(filepath.Join("testdata", name+".json.gz"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	text, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	var e evidence.Evidence
	if err := json.NewDecoder(text).Decode(&e); err != nil {
		t.Fatal(err)
	}
	return &e
}

// To add a case, run the cell and save its evidence:
//
//	gzip -9n <seatrial-out/cells/CELL/evidence.json >internal/diagnose/testdata/NAME.json.gz
func TestReplay(t *testing.T) {
	cases := map[string]struct{ causes, says string }{
		"healthy":            {},
		"outdated-manifests": {"manifest-api-unserved missing-prerequisite", "use apiextensions.k8s.io/v1, served since 1.16"},
		"new-field":          {"field-rejected", "selectableFields"},
		"narrow-constraint":  {"version-constraint", "<1.30.0-0"},
		"kustomization":      {"invalid-document", "templates/kustomization.yaml"},
		"unpublished-image":  {"image-missing", "CronJob sample-system/sample-cleanup"},
		"service-monitor":    {"missing-prerequisite", "Prometheus Operator"},
		"huge-release":       {"too-large", "1 MiB"},
		"huge-object":        {"too-large", "--server-side"},
		"no-queue":           {"expectation-unmet", "Queue default"},
		"never-binds":        {"unschedulable", "The scheduler sample never bound"},
		"crashes":            {"crashloop", "the scheduling cache is corrupt"},
		"impatient":          {"crashloop", "during admission-unreachable"},
		"wrong-probe":        {"not-ready", "Readiness probe failed"},
		"low-limit":          {"out-of-memory(crashloop expectation-unmet)", "64Mi"},
		"missing-rule":       {"rbac-denied", "list csinodes"},
		"v1beta1-webhooks":   {"runtime-api-unserved", "removed in 1.22"},
		"fixed-domain":       {"crashloop", "cluster.local"},
		"unconfined-hook":    {"policy-rejected", "runAsNonRoot"},
		"pod-webhook":        {"webhook-blocks-unrelated", "matches CREATE of pods, failurePolicy Fail"},
		"guards-own-pods":    {"webhook-blocks-itself", "Deployment sample-system/sample-admission"},
		"foreign-ca":         {"webhook-certificate", "It fails open"},
		"wrong-port":         {"webhook-unreachable", "connection refused"},
		"fixed-namespace":    {"hardcoded-name", "clientConfig.service.namespace"},
		"listens-late":       {"~ready-too-early", "connection refused"},
		"dead-apiservice":    {"apiservice-unavailable", "visibility.sample.seatrial.dev/v1"},
		"wrong-selector":     {"dangling-service", "app.kubernetes.io/instance=operator"},
		"outliving-webhook":  {"stale-config", "registered.sample.seatrial.dev"},
		"unowned-status":     {"leftover", "ServiceAccount sample-system/sample-scheduler"},
		"finalizer":          {"uninstall-stuck(uninstall-stuck)", "scheduling.sample.seatrial.dev/drain"},
		"generated-ca":       {"render-unstable(webhook-certificate)", "caBundle"},
		"versioned-selector": {"upgrade-rejected", "spec.selector"},
		"frozen-crd":         {"crd-not-upgraded", "preempts"},
		"moved-crd":          {"upgrade-data-lost(upgrade-data-lost)", "priorities.policy.sample.seatrial.dev"},
		"exits-twice":        {"~restarted", "exited twice"},
		"deprecated-api":     {"~api-deprecated", "1.25 removes it"},
		"sloppy":             {"~invalid-document ~field-rejected", "\"tier\""},
		"oddities":           {},
		"match-conditions":   {},
		"kept-objects":       {},
		"steady-crd":         {},
		"shared-names":       {},
		"limit-range":        {},
		"domain-value":       {},
	}
	files, err := filepath.Glob("testdata/*.json.gz")
	if err != nil || len(files) != len(cases) {
		t.Errorf("there are %d recordings for %d cases (%v)", len(files), len(cases), err)
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			result := Judge(recorded(t, name), nil)
			if got := outline(result.Findings); got != c.causes || !result.Settled() || result.Trouble != "" {
				t.Fatalf("got %q, want %q; waiting for %q; trouble %q", got, c.causes, result.Waiting, result.Trouble)
			}
			if c.causes == "" {
				return
			}
			if f := result.Findings[0]; !strings.Contains(f.Object.String()+"\n"+f.Message+"\n"+strings.Join(f.Evidence, "\n")+"\n"+f.Hint+"\n"+f.Context, c.says) || f.Hint == "" {
				t.Errorf("the first finding does not say %q: %+v", c.says, f)
			}
		})
	}
}

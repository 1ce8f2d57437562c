//go:build e2e

package explore

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/run"
	"github.com/seatrial/seatrial/internal/spec"
)

type silent struct{}

func (silent) Step(int, spec.Cell, string) {}
func (silent) Done(int, report.Cell)       {}

func exploreOnAPIServer(t testing.TB, out, chart, shard string, set ...string) report.Report {
	t.Helper()
	o := run.Options{
		Selection: spec.Selection{Sources: strings.Fields(chart), Kubernetes: "1.34", Scenarios: []string{"install"}, Set: set},
		Provider:  "api", APIBinaries: os.Getenv("SEATRIAL_API_BINARIES"), Offline: true, Out: out, Observer: silent{},
	}
	cells, err := o.Plan()
	if err != nil {
		t.Fatal(err)
	}
	o.Selection.Shard = shard
	r, err := Cells(t.Context(), cells, o, 0)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func findingsOf(r report.Report) (all []string) {
	for _, c := range r.Cells {
		for _, f := range c.Findings {
			key, _, _ := strings.Cut(c.Setting, "=")
			key, _, _ = strings.Cut(key, "-")
			all = append(all, fmt.Sprint(f.Severity, " ", f.Cause, " ", key))
		}
	}
	slices.Sort(all)
	return all
}

func TestShardsFindTheDefectsAndNoLookalike(t *testing.T) {
	outs := []string{t.TempDir(), t.TempDir()}
	exploreOnAPIServer(t, outs[0], "testdata/chart", "1/2")
	exploreOnAPIServer(t, outs[1], "testdata/chart", "2/2")
	r, err := report.Merge(t.TempDir(), outs)
	if err != nil {
		t.Fatal(err)
	}
	want := []string{"error field-rejected podLabels.watched", "error manifest-api-unserved budget.enabled", "error value-ignored shard 1/2"}
	if got := findingsOf(r); !slices.Equal(got, want) || r.ExitCode() != 1 {
		t.Errorf("got %q in\n%s", got, r.Summary())
	}
	for _, c := range r.Cells {
		_, file, inFile := strings.Cut(c.Again, " --values ")
		if text, _ := os.ReadFile(file); inFile != strings.HasPrefix(c.Setting, "podLabels") || inFile && !strings.Contains(string(text), `"true"`) {
			t.Errorf("%s is repeated with %s, and %q", c.Name(), c.Again, text)
		}
		if c.Setting == "budget.enabled=true" && !strings.HasSuffix(c.Again, " --set budget.enabled=true") {
			t.Errorf("%s is repeated with %s", c.Name(), c.Again)
		}
	}
}

func TestTheHealthyTwinPasses(t *testing.T) {
	out := t.TempDir()
	r := exploreOnAPIServer(t, out, "testdata/chart", "", "fixed=true")
	if got := findingsOf(r); len(got) > 0 || r.ExitCode() != 0 || r.Cells[0].Explored.Cells == 0 {
		t.Errorf("got %q in\n%s%s", got, r.Cells[0].Text(), r.Summary())
	}
	if folders, _ := filepath.Glob(filepath.Join(out, "cells", "*")); len(folders) != 1 {
		t.Errorf("want the evidence of the defaults alone, and got %q", folders)
	}
}

func TestWhatOnlyTheAPIServerCanRefuse(t *testing.T) {
	const crd = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: watches.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Watch, plural: watches}
  versions:
    - name: v1
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, properties: {seconds: {type: integer}, note: {type: string}}}}
`
	chart := writeChart(t, "watch: {enabled: false, note: ''}\nbudget: {enabled: false, owner: ''}", `
{apiVersion: v1, kind: Service, metadata: {name: {{ .Release.Name }}-admission-endpoint }, spec: {ports: [{port: 1}]}}
{{- if .Values.watch.enabled }}
---
{apiVersion: example.com/v1, kind: Watch, metadata: {name: a}, seconds: often, note: {{ quote .Values.watch.note }} }
{{- end }}{{ if .Values.budget.enabled }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: a, labels: {owner: {{ required "give it" .Values.budget.owner }} }}
spec: {unhealthyPodEvictionPolicy: Sometimes}
{{- end }}`)
	t.Chdir(filepath.Dir(chart))
	for name, text := range map[string]string{"crd.yaml": crd, "matrix.yaml": "addons: {buoy: {chart: ./buoy, requires: [./crd.yaml], known: [{cause: field-rejected, setting: 'watch.*', why: x}]}}"} {
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	r := exploreOnAPIServer(t, t.TempDir(), "", "")
	want := []string{"error field-rejected budget.enabled", "error field-rejected watch.enabled", "warning field-rejected "}
	if got := findingsOf(r); !slices.Equal(got, want) || !strings.Contains(r.Cells[0].Text(), "44 characters") {
		t.Errorf("got %q in\n%s", got, r.Cells[0].Text())
	}
	for _, c := range r.Cells {
		if (c.Verdict == diagnose.Known) != (c.Setting == "watch.enabled=true") {
			t.Errorf("%s is %s", c.Name(), c.Verdict)
		}
	}
}

func TestAnUpgradeIsTriedWithTheSettingsThatBothReleasesKnow(t *testing.T) {
	const template = `
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec: {containers: [{name: db, image: db, args: ["--debug={{ .Values.debug }}"]}]}
  {{- if .Values.persistence }}
  volumeClaimTemplates:
    - metadata: {name: data, labels: {chart: VERSION}}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  {{- end }}
`
	const values = "{debug: false, persistence: false, parallel: false}"
	older := writeChart(t, values, strings.Replace(template, "VERSION", "one", 1)+`{{ if .Values.debug }}{{ fail "mended since" }}{{ end }}`)
	for version, want := range map[string][]string{"one": nil, "two": {"error upgrade-rejected persistence"}} {
		// Only the new release reads this switch, and its field cannot be changed.
		chart := writeChart(t, values, strings.Replace(template, "VERSION", version, 1)+"  {{ if .Values.parallel }}podManagementPolicy: Parallel{{ end }}")
		o := run.Options{
			Selection: spec.Selection{Sources: []string{chart}, UpgradeFrom: older, Kubernetes: "1.34", Scenarios: []string{"upgrade"}},
			Provider:  "api", APIBinaries: os.Getenv("SEATRIAL_API_BINARIES"), Offline: true, Out: t.TempDir(), Observer: silent{},
		}
		cells, err := o.Plan()
		if err != nil {
			t.Fatal(err)
		}
		r, err := Cells(t.Context(), cells, o, 0)
		left := strings.Contains(r.Cells[0].Text(), "debug=true in upgrade, because the older release")
		if got := findingsOf(r); err != nil || !slices.Equal(got, want) || r.ExitCode() != len(want) || !left {
			t.Errorf("%v: got %q in\n%s%s", err, got, r.Cells[0].Text(), r.Summary())
		}
	}
}

const componentValues = `c%d: {enabled: true, image: app, replicas: 1, debug: false, podAnnotations: {}, podLabels: {}, env: [], resources: {},
  tolerations: [], nodeSelector: {}, affinity: {}, priorityClassName: "", service: {port: 80, type: ClusterIP, annotations: {}}}
`

const componentTemplate = `{{- with .Values.cN }}{{ if .enabled }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: cN}
spec:
  replicas: {{ .replicas }}
  selector: {matchLabels: {app: cN}}
  template:
    metadata:
      labels: {{ merge (dict "app" "cN") .podLabels | toJson }}
      annotations: {{ toJson .podAnnotations }}
    spec:
      tolerations: {{ toJson .tolerations }}
      nodeSelector: {{ toJson .nodeSelector }}
      affinity: {{ toJson .affinity }}
      priorityClassName: {{ quote .priorityClassName }}
      containers:
        - {name: main, image: {{ .image }}, args: ["--debug={{ .debug }}"], env: {{ toJson .env }}, resources: {{ toJson .resources }}}
---
apiVersion: v1
kind: Service
metadata: {name: cN, annotations: {{ toJson .service.annotations }}}
spec: {type: {{ .service.type }}, selector: {app: cN}, ports: [{port: {{ .service.port }}}]}
{{ end }}{{ end }}
`

// BenchmarkThreeHundredValues explores 20 components of 15 values each, from the API server's start to the report.
func BenchmarkThreeHundredValues(b *testing.B) {
	var values, template strings.Builder
	for i := range 20 {
		fmt.Fprintf(&values, componentValues, i)
		template.WriteString(strings.ReplaceAll(componentTemplate, "cN", fmt.Sprint("c", i)))
	}
	chart := writeChart(b, values.String(), template.String())
	for b.Loop() {
		r := exploreOnAPIServer(b, b.TempDir(), chart, "")
		if got := findingsOf(r); len(got) > 0 || r.ExitCode() != 0 {
			b.Fatalf("got %q in\n%s", got, r.Summary())
		}
		b.ReportMetric(float64(r.Cells[0].Explored.Rendered), "settings")
		b.ReportMetric(float64(r.Cells[0].Explored.Cells), "cells")
	}
	// Only Linux has this file. The API server and etcd are other processes, and do not count.
	status, _ := os.ReadFile("/proc/self/status")
	var kilobytes float64
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	if _, err := fmt.Sscan(peak, &kilobytes); err == nil {
		b.ReportMetric(kilobytes*1024/1e6, "peak-MB")
	}
}

func TestABudgetThatEndsBeforeTheDefaultsIsNoPass(t *testing.T) {
	o := run.Options{
		Selection: spec.Selection{Sources: []string{"../../fixtures/sample/chart"}, Kubernetes: "1.34", Scenarios: []string{"install"}},
		Provider:  "api", APIBinaries: os.Getenv("SEATRIAL_API_BINARIES"), Offline: true, Out: t.TempDir(), Observer: silent{},
	}
	cells, err := o.Plan()
	if err != nil {
		t.Fatal(err)
	}
	r, err := Cells(t.Context(), cells, o, 1)
	if err != nil || r.ExitCode() != 3 || !strings.Contains(r.Cells[0].Reason, "raise --budget") {
		t.Errorf("%v:\n%s", err, r.Summary())
	}
}

package install

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/seatrial/seatrial/internal/source"
	"github.com/seatrial/seatrial/internal/spec"
)

func open(t testing.TB, release spec.Release) *Package {
	t.Helper()
	p, err := tryOpen(t, release)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestChartWithDependency(t *testing.T) {
	dir := tree(t, map[string]string{
		"top/Chart.yaml": "{apiVersion: v2, name: top, version: 1.0.0, kubeVersion: '>=1.20.0', dependencies: [{name: sub, version: 1.0.0, repository: 'file://../sub'}]}",
		"top/crds/things.yaml": "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: things.example.com}, " +
			"spec: {group: example.com, names: {kind: Thing, plural: things}, versions: [{name: v1, served: true}]}}",
		"top/templates/NOTES.txt":  "Thank you.",
		"top/templates/thing.yaml": `{{ if .Capabilities.APIVersions.Has "example.com/v1/Thing" }}{apiVersion: example.com/v1, kind: Thing, metadata: {name: "{{ .Release.Namespace }}"}}{{ end }}`,
		"sub/Chart.yaml":           "{apiVersion: v2, name: sub, version: 1.0.0}",
		"sub/values.yaml":          "{a: chart, b: chart, c: chart}",
		"sub/templates/map.yaml":   "{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ .Values.a }}-{{ .Values.b }}-{{ .Values.c }} }}",
	})
	given := map[string]any{"sub": map[string]any{"b": "values", "c": "values"}}
	p := open(t, spec.Release{Name: "mine", Chart: &spec.Source{Path: filepath.Join(dir, "top")}, Values: given, Set: []string{"sub.c=set"}})
	documents, err := p.Documents(t.Context(), "v1.34.3")
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, d := range documents {
		got = append(got, d.File+": "+d.String())
	}
	want := []string{"crds/things.yaml: CustomResourceDefinition things.example.com", "charts/sub/templates/map.yaml: ConfigMap chart-values-set", "templates/thing.yaml: Thing top-system"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if given["sub"].(map[string]any)["c"] != "values" {
		t.Error("--set has changed the cell's values")
	}
	if _, err := os.Stat(filepath.Join(dir, "top", "charts")); err == nil {
		t.Error("the dependency was written into the user's chart")
	}
	if _, err := p.Documents(t.Context(), "v1.19.16"); err == nil || !strings.Contains(err.Error(), "requires kubeVersion: >=1.20.0") {
		t.Errorf("on 1.19 the error is %v", err)
	}
}

func TestKustomization(t *testing.T) {
	dir := tree(t, map[string]string{
		"kustomization.yaml": "{namespace: home, namePrefix: my-, resources: [pod.yaml]}",
		"pod.yaml":           "{apiVersion: v1, kind: Pod, metadata: {name: pod}, spec: {containers: [{name: c, image: 'app:1'}]}}",
	})
	p := open(t, spec.Release{Name: "mine", Kustomize: &spec.Source{Path: dir}})
	if got := p.Target(nil).Namespace; got != "home" {
		t.Errorf("namespace = %s, want home", got)
	}
	if got := p.Images(t.Context(), "v1.34.3"); !slices.Equal(got, []string{"app:1"}) {
		t.Errorf("images = %v", got)
	}
}

func TestUnreadableChartIsNotAnInfrastructureError(t *testing.T) {
	p := open(t, spec.Release{Chart: &spec.Source{Path: tree(t, map[string]string{"Chart.yaml": "name: ["})}})
	if _, err := p.Documents(t.Context(), "v1.34.3"); err == nil || !strings.Contains(err.Error(), "Chart.yaml") {
		t.Errorf("the error is %v", err)
	}
}

func TestCheckValues(t *testing.T) {
	if err := CheckValues(spec.Release{Set: []string{"a=1", "replicas"}}); err == nil || !strings.Contains(err.Error(), "--set replicas") {
		t.Errorf("the error is %v", err)
	}
}

func TestFixturesRender(t *testing.T) {
	for _, selection := range []spec.Selection{{Profile: "defects"}, {Profile: "nightly", Scenarios: []string{"install", "restricted"}}} {
		selection.File = "../../matrix.yaml"
		cells, err := spec.Plan(selection)
		if err != nil {
			t.Fatal(err)
		}
		for _, cell := range cells {
			if cell.NotApplicable != "" {
				continue
			}
			documents, err := open(t, cell.Current()).Documents(t.Context(), cell.Kubernetes.Version)
			broken := err != nil || len(documents) == 0 || slices.ContainsFunc(documents, func(d Document) bool { return d.Problem != "" })
			meant := slices.ContainsFunc(cell.Known, func(k spec.Exception) bool {
				return slices.Contains(k.Causes, "invalid-document") || slices.Contains(k.Causes, "version-constraint")
			})
			if broken != meant {
				t.Errorf("%s on %s: broken = %t, want %t (%v)", cell.Addon, cell.Kubernetes, broken, meant, err)
			}
		}
	}
}

func TestTheRunsOwnReportsAreNoPartOfAChart(t *testing.T) {
	opened := func(report string) *Package {
		dir := tree(t, map[string]string{"Chart.yaml": "{apiVersion: v2, name: top, version: 1.0.0}", "outline.txt": "kept", "out/report.json": report,
			"templates/a.yaml": `{apiVersion: v1, kind: ConfigMap, metadata: {name: "{{ range $name, $_ := .Files }}{{ $name }}{{ end }}"}}`})
		fetcher, err := source.Open(source.Options{CacheDir: t.TempDir(), Out: filepath.Join(dir, "out")})
		if err != nil {
			t.Fatal(err)
		}
		p, err := OpenWithInstaller(t.Context(), fetcher, spec.Release{Chart: &spec.Source{Path: dir}})
		if err != nil {
			t.Fatal(err)
		}
		return p
	}
	first, second := opened("one"), opened("two")
	if documents, err := first.Documents(t.Context(), "v1.34.3"); err != nil || documents[0].Name != "outline.txt" {
		t.Errorf("the chart's files are %q: %v", summary(documents), err)
	}
	if first.Sources[0].Digest != second.Sources[0].Digest {
		t.Error("a report changes the chart's digest")
	}
}

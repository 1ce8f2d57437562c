package explore

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/explore/search"
	"github.com/seatrial/seatrial/internal/install/installers"
	"github.com/seatrial/seatrial/internal/source"
	"github.com/seatrial/seatrial/internal/spec"
)

func writeChart(t testing.TB, values, template string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "buoy")
	for name, text := range map[string]string{
		"Chart.yaml": "{apiVersion: v2, name: buoy, version: 1.0.0}", "values.yaml": values, "templates/all.yaml": template,
	} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// searchIn prepares the search of a chart with no cluster.
func searchIn(t *testing.T, dir string, set ...string) (*search.Search, search.ValuesFile) {
	t.Helper()
	fetcher, err := source.Open(source.Options{CacheDir: t.TempDir(), Offline: true})
	if err != nil {
		t.Fatal(err)
	}
	dir, _ = filepath.Abs(dir)
	pkg, err := installers.Open(t.Context(), fetcher, spec.Release{Name: "buoy", Chart: &spec.Source{Path: dir}, Set: set})
	if err != nil {
		t.Fatal(err)
	}
	chart, file, err := readChart(pkg)
	if err != nil {
		t.Fatal(err)
	}
	harness := &exploration{inspector: &inspector{pkg: pkg, kubernetes: "v1.34.0"}}
	return &search.Search{Chart: chart, Harness: harness, Progress: func(string) {}}, file
}

// ignoredIn returns the judge's findings about the values of a chart, each as "value:line: message".
func ignoredIn(t *testing.T, dir string, set ...string) (findings []string) {
	t.Helper()
	s, file := searchIn(t, dir, set...)
	if err := s.Ignored(t.Context(), file, s.Chart.Candidates()); err != nil {
		t.Fatal(err)
	}
	for _, f := range diagnose.JudgeChart(s.Facts, nil).Findings {
		severity := map[bool]string{true: "warning: "}[f.Warning]
		findings = append(findings, fmt.Sprintf("%s%s:%d: %s", severity, f.Object.Name, f.Line, f.Message))
	}
	return findings
}

func TestAValueReadFromAnotherKey(t *testing.T) {
	const want = "podAnnotations:4: Setting it changes nothing, because Deployment buoy takes agent.podAnnotations in its place."
	if got := ignoredIn(t, "testdata/chart"); len(got) != 1 || got[0] != want {
		t.Errorf("got %q", got)
	}
	if got := ignoredIn(t, "testdata/chart", "fixed=true"); len(got) > 0 {
		t.Errorf("the healthy twin has %q", got)
	}
}

func TestTheSampleIgnoresNoValue(t *testing.T) {
	if got := ignoredIn(t, "../../fixtures/sample/chart"); len(got) > 0 {
		t.Errorf("got %q", got)
	}
}

func TestValuesThatNoTemplateReads(t *testing.T) {
	const dead = ": The chart offers it, but no template can read it."
	for _, test := range []struct{ name, values, data, want string }{
		{"unread", "a: {b: 1, c: 2}", `{{ .Values.a.b }}`, "a.c:1" + dead},
		{"a whole mapping, as saved on Windows", "\ufeffa: 1\r\nb:\r\n  c: 1\r\n  d: 2\r\n", `{{ .Values.a }}`, "b:2" + dead},
		{"misspelt", "podLabels: {}", `{{ .Values.podlabels }}`, "podLabels:1" + dead + " One reads podlabels, which values.yaml does not have."},
		{"perhaps for tpl", "a: x\nb: y", `{{ tpl .Values.a . }}`, "warning: b:2" + dead},
		{"a field's name is not for tpl", "a: x\nhostNetwork: false", `{{ tpl .Values.a . }}`, "hostNetwork:2" + dead},
		{"tpl with a constant", "a: x\nb: {c: y}", `{{ tpl "{{ .Values.a }}" . }}`, "b.c:2" + dead},
		{"another section's key", "r: {in: {a: 1, tries: 3}, out: {a: 1}}", `{{ .Values.r.in.a }}{{ .Values.r.out.a }}{{ .Values.r.out.tries }}`, "r.in.tries:1" + dead},
		{"false", "a: true", `{{ .Values.a | default true }}`, "a:1: Setting it to false changes nothing, because `default` takes false for no value."},
		{"0", "replicas: 1", `{{ default 1 .Values.replicas }}`, "replicas:1: Setting it to 0 changes nothing, because `default` takes 0 for no value."},
		{"0, read in another way too", "replicas: 1", `{{ if .Values.replicas }}{{ default 1 .Values.replicas }}{{ end }}`, ""},
		{"a port of 0", "port: 80", `{{ default 80 .Values.port }}`, ""},
		{"read by a default through tpl", "a: '{{ .Values.b }}'\nb: z", `{{ tpl .Values.a . }}`, ""},
		{"waiting for a switch", "a: false\nb: 1", `{{ if .Values.a }}{{ .Values.b }}{{ end }}`, ""},
		{
			"tested, and another key read", "a: {labels: {}}\nb: {labels: {}}", `{{ if .Values.a.labels }}{{ .Values.b.labels }}{{ end }}`,
			"a.labels:1: A template asks whether it is set, but none can read what it holds.",
		},
		{"tested, and then read", "labels: {}", `{{ with .Values.labels }}{{ . }}{{ end }}`, ""},
		{"an anchor", "a: &port 80\nb: *port", `{{ .Values.b }}`, ""},
		{"retired", "a: 1\n# Deprecated.\nb: 2", `{{ .Values.a }}`, ""},
		{"for a parent chart", "enabled: true\nglobal: {a: 1}", `x`, ""},
		{
			"one of two modes", "ha: false\nsingle: {labels: {}}\nmany: {labels: {}}",
			`{{ if .Values.ha }}{{ keys .Values.many.labels | sortAlpha }}{{ else }}{{ keys .Values.single.labels | sortAlpha }}{{ end }}`, "",
		},
	} {
		template := "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  a: '" + test.data + "'\n"
		if got := strings.Join(ignoredIn(t, writeChart(t, test.values, template)), "; "); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestValuesThatDoHalfTheirWork(t *testing.T) {
	pod := func(name, fields, container string) string {
		return fmt.Sprintf("---\n{apiVersion: v1, kind: Pod, metadata: {name: %s}, spec: {%s containers: [{name: a, image: a, %s}]}}\n", name, fields, container)
	}
	secrets := func(key string) string { return "imagePullSecrets: {{ toJson .Values." + key + " }}," }
	const listen = `args: ["--listen=:{{ .Values.port }}"], `
	for _, test := range []struct{ name, values, template, want string }{
		{"a pod without the secrets", "imagePullSecrets: []", pod("a", secrets("imagePullSecrets"), "") + pod("b", "", ""), "not those of Pod b"},
		{"each pod with its own", "imagePullSecrets: []\nb: {pullSecrets: []}", pod("a", secrets("imagePullSecrets"), "") + pod("b", secrets("b.pullSecrets"), ""), ""},
		{"secrets for one part", "a: {pullSecrets: []}", pod("a", secrets("a.pullSecrets"), "") + pod("b", "", ""), ""},
		{"a mapping for a list", "tolerations: {}", pod("a", "tolerations: {{ toJson .Values.tolerations }},", ""), "another type than the field tolerations"},
		{"a list for a list", "tolerations: []", pod("a", "tolerations: {{ toJson .Values.tolerations }},", ""), ""},
		{"a list of the chart's own", "labels: []", pod("a", "", "args: {{ toJson .Values.labels }}"), ""},
		{"a port that stays", "port: 8080", pod("a", "", listen+"ports: [{containerPort: 8080}]"), "its containerPort stays 8080"},
		{"a port that moves", "port: 8080", pod("a", "", listen+"ports: [{containerPort: {{ .Values.port }} }]"), ""},
		{"another host's port", "port: 8080", pod("a", "", `args: ["--db=db:{{ .Values.port }}"], ports: [{containerPort: 8080}]`), ""},
	} {
		got := strings.Join(ignoredIn(t, writeChart(t, test.values, test.template)), "; ")
		if !strings.Contains(got, test.want) || test.want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestAChangelogIsNoTemplate(t *testing.T) {
	dir := writeChart(t, "labels: {}", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n")
	if err := os.WriteFile(filepath.Join(dir, "Changelog.md"), []byte("Removed `{{ if .Values.labels }}`."), 0o644); err != nil {
		t.Fatal(err)
	}
	if got := ignoredIn(t, dir); len(got) != 1 {
		t.Errorf("got %q", got)
	}
}

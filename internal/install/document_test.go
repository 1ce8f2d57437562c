package install

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"helm.sh/helm/v3/pkg/releaseutil"

	"github.com/seatrial/seatrial/internal/evidence"
)

const configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n"

func summary(documents []Document) []string {
	var lines []string
	for _, d := range documents {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%d: %s %s%s", d.Line, d.Ref, d.Problem, d.DuplicateKey)))
	}
	return lines
}

func TestParse(t *testing.T) {
	for name, c := range map[string]struct {
		text string
		want []string
	}{
		"empty documents":   {"---\n# only a comment\n---\n\n# a\n" + configMap + "--- # end\n", []string{"6: ConfigMap a"}},
		"no kind":           {configMap + "---\nresources:\n- a.yaml\n", []string{"1: ConfigMap a", "6:  has no apiVersion and no kind"}},
		"kustomize file":    {"apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n", []string{"1: Kustomization is a kustomize file, not a Kubernetes object"}},
		"bad YAML":          {configMap + "---\na: 1\n\tb: 2\n", []string{"1: ConfigMap a", "7:  is not valid YAML: found a tab character that violates indentation"}},
		"plain text":        {"404: Not Found\n---\nNot Found\n", []string{"1:  has no apiVersion and no kind", "3:  is not a Kubernetes object, but a list or plain text"}},
		"web page":          {"\n\n<!DOCTYPE html>\n<html>\n---\n", []string{"1:  is a web page, not a manifest: download the raw file, not the page that shows it"}},
		"duplicate key":     {configMap + "  labels: {}\n  labels: {}\n", []string{`1: ConfigMap a "labels"`}},
		"merge key":         {configMap + "  labels: &l {x: a}\n  annotations: {<<: *l, x: b}\n", []string{"1: ConfigMap a"}},
		"separator in text": {configMap + "data:\n  x: |\n    ---\n    y\n", []string{"1: ConfigMap a"}},
		"JSON lines":        {"\n" + secondJSON + "\n\n" + secondJSON + "\n{,", []string{"2: ConfigMap b", "4: ConfigMap b", "5:  is not valid JSON: invalid character ',' looking for beginning of object key string"}},
		"text after ---":    {configMap + "--- a: b\n", []string{"5:  has text after its ---, where only a comment may stand"}},
		"empty label":       {configMap + "  labels: {a: }\n", []string{"1: ConfigMap a"}},
		"unquoted label": {
			configMap + "  labels: {a: b, c: true}\n",
			[]string{"1: ConfigMap a needs quotes around the value of c in its labels, which is no string without them"},
		},
		"list in JSON": {
			`{"apiVersion": "v1", "kind": "List", "items": [{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "b", "namespace": "n"}}]}`,
			[]string{"1: Secret n/b"},
		},
	} {
		if diff := cmp.Diff(c.want, summary(Parse(File{Name: "f.yaml", Text: c.text}))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestAMissingSeparatorHasItsLine(t *testing.T) {
	const object = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"
	documents := Parse(File{Name: "f", Text: object + "kind: Secret\n---\n" + object + object})
	if len(documents) != 2 || documents[0].MissingSeparator != 0 || documents[1].MissingSeparator != 9 {
		t.Errorf("the documents are %+v", documents)
	}
}

func TestWhatADocumentNames(t *testing.T) {
	d := ParseTemplate(File{Name: "f.yaml", Text: `
apiVersion: batch/v1
kind: CronJob
metadata: {name: a, annotations: {helm.sh/hook: "pre-install, Post-Delete"}}
spec: {jobTemplate: {spec: {template: {spec: {
  serviceAccountName: runner,
  initContainers: [{name: i, image: "init:1"}],
  containers: [{name: c, image: "main:1", env: [{name: image, value: "no:1"}], envFrom: [{secretRef: {name: keys}}]}]}}}}}
`}, releaseutil.SplitManifests)[0]
	const pod = "spec.jobTemplate.spec.template.spec."
	want := evidence.Document{
		Ref: evidence.Ref{Group: "batch", Kind: "CronJob", Name: "a"}, APIVersion: "batch/v1", File: "f.yaml", Line: 2,
		Hooks: []string{"pre-install", "post-delete"}, Images: []string{"main:1", "init:1"},
		References: []evidence.Field{{Path: pod + "containers[0].envFrom[0].secretRef.name", Value: "keys"}, {Path: pod + "serviceAccountName", Value: "runner"}},
	}
	if diff := cmp.Diff(want, d.Document); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestDifferences(t *testing.T) {
	named := func(name string) string { return "---\n" + strings.ReplaceAll(configMap, "name: a", "name: "+name) }
	before := Parse(File{Name: "f", Text: named("same") + named("changed") + "data: {x: '1', gone: '1'}\n" + named("hook-1")})
	after := Parse(File{Name: "f", Text: named("same") + named("changed") + "data: {x: '2'}\n" + named("hook-2")})
	want := []evidence.Difference{
		{Object: evidence.Ref{Kind: "ConfigMap", Name: "changed"}, Paths: []string{"data.gone", "data.x"}},
		{Object: evidence.Ref{Kind: "ConfigMap", Name: "hook-2"}, Paths: []string{"metadata.name"}},
	}
	if diff := cmp.Diff(want, Differences(before, after)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func tree(t testing.TB, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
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

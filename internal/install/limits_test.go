package install

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"helm.sh/helm/v3/pkg/chart/loader"
	archive4 "helm.sh/helm/v4/pkg/chart/loader/archive"

	"github.com/seatrial/seatrial/internal/manifest"
	"github.com/seatrial/seatrial/internal/spec"
)

const chartYAML = "{apiVersion: v2, name: mine, version: 1.0.0}"

// aliased gives a ConfigMap whose data doubles with each level.
func aliased(text string, levels int) string {
	text = configMap + "data:\n  a0: &a0 " + text + "\n"
	for i := range levels {
		text += fmt.Sprintf("  a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	return text
}

// archive packs a chart whose other files are full of zeros.
func archive(t *testing.T, size int64, names ...string) string {
	var packed bytes.Buffer
	zipper, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed) // the level is valid
	writer := tar.NewWriter(zipper)
	add := func(name string, content []byte) {
		err := writer.WriteHeader(&tar.Header{Name: name, Size: int64(len(content))})
		if _, writeErr := writer.Write(content); errors.Join(err, writeErr) != nil {
			t.Fatal(err, writeErr)
		}
	}
	add("mine/Chart.yaml", []byte(chartYAML))
	for _, name := range names {
		add(name, make([]byte, size))
	}
	if err := errors.Join(writer.Close(), zipper.Close()); err != nil {
		t.Fatal(err)
	}
	return packed.String()
}

func TestPackagesBeyondALimit(t *testing.T) {
	const expanded = "has aliases that add more than the limit of 32 MiB"
	long, large := strings.Repeat("a", 1<<20), strings.Repeat("#", manifest.MaxSize+1)
	for name, c := range map[string]struct{ path, text, want string }{
		"size":                     {"a.yaml", large, "larger than the limit of 32 MiB"},
		"aliases":                  {"a.yaml", aliased("a", 70), expanded},
		"a repeated text":          {"a.yaml", aliased(long, 7), expanded},
		"nesting":                  {"a.yaml", "a: " + strings.Repeat("[", 1<<20), "exceeded max depth of 10000"},
		"aliases in a template":    {"mine/templates/a.yaml", aliased(long, 7), expanded},
		"aliases in values":        {"mine/values.yaml", aliased("a", 70), "excessive aliasing"},
		"aliases for kustomize":    {"base/a.yaml", aliased("a", 17), expanded},
		"size for kustomize":       {"base/a.yaml", large, "larger than the limit of 32 MiB"},
		"a template that recurses": {"mine/templates/a.yaml", `{{ define "a" }}{{ include "a" . }}{{ end }}{{ include "a" . }}`, "nested reference"},
		"a file in an archive":     {"a.tgz", archive(t, loader.MaxDecompressedFileSize+1, "mine/a"), "larger than the maximum"},
		"an archive":               {"a.tgz", archive(t, 4<<20, strings.Fields(strings.Repeat("mine/a ", 26))...), "larger than the maximum"},
		"a path out of an archive": {"a.tgz", archive(t, 1, "mine/../../out"), "illegally references parent directory"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := tree(t, map[string]string{"mine/Chart.yaml": chartYAML, "base/kustomization.yaml": "resources: [a.yaml]", c.path: c.text})
			first, _, _ := strings.Cut(c.path, "/")
			at := spec.Source{Path: filepath.Join(dir, first)}
			p, err := tryOpen(t, map[string]spec.Release{"a.yaml": {Manifests: []spec.Source{at}}, "base": {Kustomize: &at}, "mine": {Chart: &at}, "a.tgz": {Chart: &at, Installer: spec.Helm3}}[first])
			var documents []Document
			if err == nil {
				documents, err = p.Documents(t.Context(), "v1.34.3")
			}
			if got := fmt.Sprint(err, summary(documents)); !strings.Contains(got, c.want) {
				t.Errorf("got %.300s, want %s", got, c.want)
			}
		})
	}
}

func TestNoToolGetsAnOversizedDocument(t *testing.T) {
	p := manifestPackage(t, aliased("a", 70), "")
	target := refusingServer(t, nil)
	if got := p.Install(t.Context(), target, p.Render(t.Context(), target)); !strings.Contains(fmt.Sprint(got.Errors), "f.yaml: a document has aliases") {
		t.Errorf("the errors are %q", got.Errors)
	}
}

func TestThePageHasTheLimits(t *testing.T) {
	page, err := os.ReadFile("../../docs/limits.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range []string{
		fmt.Sprintf("| a manifest, or a file that kustomize reads | %d MiB |", manifest.MaxSize>>20),
		fmt.Sprintf("| what aliases add to a document of those or of a chart | %d MiB, where a value counts %d bytes beside its text |", manifest.MaxAliased>>20, manifest.ValueSize),
		fmt.Sprintf("| a file in a chart, for Helm 3 | %d MiB |", loader.MaxDecompressedFileSize>>20),
		fmt.Sprintf("| a chart archive, unpacked | %d MiB for Helm 3, and %d MiB for Helm 4 |",
			loader.MaxDecompressedChartSize>>20, archive4.MaxDecompressedChartSize>>20),
	} {
		if !bytes.Contains(page, []byte(row)) {
			t.Errorf("limits.md lacks %s", row)
		}
	}
}

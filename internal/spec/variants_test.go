package spec

import (
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"
)

var cleanFiles = files{
	"matrix.yaml": "kubernetes: [\"1.30\"]\nscenarios: [own.yaml]\naddons:\n  a:\n    use: ./addon.yaml\n    namespace: own\n    valuesFiles: [values.yaml]\n    smoke: pod.yaml\n",
	"addon.yaml":  "chart: chart\n", "values.yaml": "text: |\n  é\n  b\n", "pod.yaml": podYAML, "own.yaml": scenarioYAML,
}

const podJSON = `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}}`

func eachClean(change func(string) string) files {
	changed := files{}
	for path, text := range cleanFiles {
		changed[path] = change(text)
	}
	return changed
}

func replacing(from, to string) files {
	return eachClean(func(s string) string { return strings.ReplaceAll(s, from, to) })
}

func inUTF16(order unicode.Endianness, bom unicode.BOMPolicy) files {
	return eachClean(func(s string) string {
		encoded, _ := unicode.UTF16(order, bom).NewEncoder().String(s) // the text is valid
		return encoded
	})
}

// placeless plans one cell, and drops its paths.
func placeless(t *testing.T, s Selection) Cell {
	c := mustPlan(t, s)[0]
	c.Releases[0].Chart, c.Releases[0].Smoke.Apply, c.Scenario.Path = nil, "", ""
	return c
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	project(t, cleanFiles)
	want := placeless(t, Selection{})
	equal(t, "values", want.Current().Values, values{"text": "é\nb\n"})
	for form, f := range map[string]files{
		"BOM":             eachClean(func(s string) string { return "\ufeff" + s }),
		"CRLF":            replacing("\n", "\r\n"),
		"UTF-16":          inUTF16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16 BE":       inUTF16(unicode.BigEndian, unicode.UseBOM),
		"empty documents": eachClean(func(s string) string { return "# a\n---\n" + s + "---\n# b\n---\n" }),
		"v1.30":           replacing(`"1.30"`, "v1.30"),
		"1.30.x":          replacing(`"1.30"`, "1.30.x"),
		"JSON with tabs": eachClean(func(s string) string {
			text, _ := yaml.YAMLToJSON([]byte(s)) // the text is valid
			return strings.ReplaceAll(string(text), `{"`, "{\n\t\"")
		}),
		"List":       {"pod.yaml": `{"apiVersion": "v1", "kind": "List", "items": [` + podJSON + "]}"},
		"typed List": {"pod.yaml": `{"apiVersion": "v1", "kind": "PodList", "items": [` + podJSON + "]}"},
		"empty List": {"pod.yaml": "---\n---\n{apiVersion: v1, kind: List, items: }\n---\n" + podYAML},
		"anchors and single items": {"matrix.yaml": `
x-a: &a {chart: old, namespace: own}
x-b: &b {namespace: other, valuesFiles: values.yaml}
kubernetes: 1.30
scenarios: own.yaml
addons: {a: {chart: chart, <<: [*a, *b], smoke: {apply: pod.yaml}}}`},
	} {
		t.Run(form, func(t *testing.T) {
			project(t, overlay(cleanFiles, f))
			equal(t, "cell", placeless(t, Selection{}), want)
		})
	}
	t.Run("paths with spaces, from another folder", func(t *testing.T) {
		moved := files{"my ci/my files/chart/Chart.yaml": "name: mine", "my ci/matrix.yaml": strings.NewReplacer(
			"own.yaml", "my files/own.yaml", "./addon", "my files/addon", "[values", "[my files/values", "pod.yaml", "my files/pod.yaml",
		).Replace(cleanFiles["matrix.yaml"])}
		for path, text := range cleanFiles {
			moved["my ci/my files/"+path] = text
		}
		dir, s := project(t, moved), Selection{File: "my ci/matrix.yaml"}
		equal(t, "chart", mustPlan(t, s)[0].Current().Chart.Path, filepath.Join(dir, "my ci/my files/chart"))
		equal(t, "cell", placeless(t, s), want)
	})
}

func TestFilesThatCannotBeReadSayWhy(t *testing.T) {
	for _, c := range []struct {
		files files
		want  string
	}{
		{inUTF16(unicode.LittleEndian, unicode.IgnoreBOM), "matrix.yaml: not valid YAML: control characters are not allowed (save the file as UTF-8)"},
		{replacing("é", "\xe9"), "values.yaml: not valid YAML: invalid trailing UTF-8 octet (save the file as UTF-8)"},
		{files{"values.yaml": "a: 1\n---\nb: 2"}, "values.yaml:3: Helm 3 reads only a file's first document"},
		{files{"values.yaml": "---\n# a\n---\nb: 2"}, "values.yaml:4: Helm 3 reads only a file's first document"},
		{files{"pod.yaml": podJSON + "\n---\nkind: Pod"}, "pod.yaml:3: this document has no apiVersion"},
	} {
		project(t, overlay(cleanFiles, c.files))
		refused(t, Selection{}, c.want)
	}
}

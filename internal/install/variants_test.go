package install

import (
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"helm.sh/helm/v3/pkg/releaseutil"

	"github.com/seatrial/seatrial/internal/manifest"
	"github.com/seatrial/seatrial/internal/spec"
)

const (
	firstYAML  = configMap + "data:\n  text: |\n    é/😀\n    b\n"
	secondYAML = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: b\n"
	cleanYAML  = firstYAML + "---\n" + secondYAML
	firstJSON  = `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": {"text": "é/😀\nb\n"}}`
	secondJSON = `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "b"}}`
	// asClean is what cleanYAML holds.
	asClean = `a "é/😀\nb\n"; b`
)

func utf16(order unicode.Endianness, bom unicode.BOMPolicy, text string) string {
	encoded, _ := unicode.UTF16(order, bom).NewEncoder().String(text) // the text is valid
	return encoded
}

// A variant is cleanYAML saved in another way. Manifest and template are what is read in it as each,
// or the start of the first problem, where that is not asClean. TestAgainstTheTools holds them to kubectl and Helm.
type variant struct{ text, manifest, template string }

var variants = map[string]variant{
	"clean":                {text: cleanYAML},
	"BOM":                  {text: "\ufeff" + cleanYAML},
	"BOM before ---":       {text: "\ufeff---\n" + cleanYAML},
	"BOM in each document": {text: "\ufeff" + firstYAML + "---\n\ufeff" + secondYAML, template: "has no apiVersion"},
	"CRLF":                 {text: strings.ReplaceAll(cleanYAML, "\n", "\r\n")},
	"UTF-16":               {text: utf16(unicode.LittleEndian, unicode.UseBOM, strings.ReplaceAll(cleanYAML, "\n", "\r\n")), template: "is not valid YAML"},
	"UTF-16 BE":            {text: utf16(unicode.BigEndian, unicode.UseBOM, cleanYAML), template: "is not valid YAML"},
	"UTF-16 without BOM":   {utf16(unicode.LittleEndian, unicode.IgnoreBOM, cleanYAML), "is not valid YAML", "is not valid YAML"},
	"Latin-1":              {strings.ReplaceAll(cleanYAML, "é", "\xe9"), `a "�/😀\nb\n"; b`, "is not valid YAML"},
	"no last line break":   {secondYAML + "---\n" + strings.TrimSpace(firstYAML), `b; a "é/😀\nb\n"`, `b; a "é/😀\nb\n"`},
	"empty documents":      {text: "---\n---\n# a\n---\nnull\n--- # b\n" + cleanYAML + "---\n\n---"},
	"end markers":          {text: firstYAML + "...\n---\n" + secondYAML + "...\n"},
	"directive":            {"%YAML 1.1\n---\n" + cleanYAML, "is not valid YAML", "is not valid YAML"},
	"text after ---":       {text: firstYAML + "--- " + secondJSON, manifest: "has text after its ---"},
	"glued separator":      {text: firstYAML + "---" + secondYAML, manifest: "has text after its ---"},
	"indented":             {text: firstYAML + "---\n  " + strings.ReplaceAll(secondYAML, "\n", "\n  "), template: "is not valid YAML"},
	"kept blank lines":     {text: strings.Replace(firstYAML, "|", "|+", 1) + "\n---\n" + secondYAML, manifest: `a "é/😀\nb\n\n"; b`},
	"anchors and merge keys": {text: "apiVersion: v1\nkind: List\nitems:\n- {<<: &type {apiVersion: v1, kind: ConfigMap}, metadata: {name: a}, data: {text: \"é/😀\\nb\\n\"}}\n" +
		"- {<<: *type, metadata: {name: b}}\n"},
	"anchor of another document": {strings.Replace(firstYAML, "v1", "&v v1", 1) + "---\n" + strings.Replace(secondYAML, "v1", "*v", 1), "is not valid YAML: unknown anchor", "is not valid YAML: unknown anchor"},
	"List":                       {text: "apiVersion: v1\nkind: List\nitems:\n- " + firstJSON + "\n- " + secondJSON},
	"empty Lists":                {text: cleanYAML + "---\napiVersion: v1\nkind: List\nitems:\n---\napiVersion: v1\nkind: List\nitems: []\n"},
	"typed List":                 {text: firstYAML + "---\napiVersion: v1\nkind: ConfigMapList\nitems: [{metadata: {name: b}}]"},
	"List in a List":             {"apiVersion: v1\nkind: List\nitems: [{apiVersion: v1, kind: List, items: [" + secondJSON + "]}]", "has a list inside", "has a list inside"},
	"items in a mapping":         {cleanYAML + "items: {a: b}", "has items that are no list", "has items that are no list"},
	"JSON with separators":       {text: firstJSON + "\n---\n" + secondJSON},
	"JSON with tabs":             {text: "{\n\t\"apiVersion\": \"v1\",\n\t\"kind\": \"List\",\n\t\"items\": [\n\t\t" + firstJSON + ",\n\t\t" + secondJSON + "\n\t]\n}"},
	"JSON with escapes":          {text: strings.Replace(firstJSON, "é/😀", `\u00e9\/\ud83d\ude00`, 1) + secondJSON, template: "is not valid YAML"},
	"JSON lines":                 {text: firstJSON + "\n" + secondJSON + "\n", template: `a "é/😀\nb\n"`},
	"JSON array":                 {"[" + firstJSON + "," + secondJSON + "]", "is not a Kubernetes object", "is not a Kubernetes object"},
	"JSON with a stray comma":    {strings.Replace(firstJSON, ",", ",,", 1), "is not valid JSON", "is not valid YAML"},
	"Helm 2's hook":              {text: cleanYAML + "  annotations: {helm.sh/hook: crd-install}\n", template: `a "é/😀\nb\n"`},
	"empty hook":                 {text: cleanYAML + "  annotations: {helm.sh/hook: ''}\n", template: `a "é/😀\nb\n"`},
}

// releases saves the variant as a manifest and as a chart's template.
func (v variant) releases(t *testing.T) (manifest, chart spec.Release) {
	dir := tree(t, map[string]string{
		"my deploy/my file.yaml": v.text, "my deploy/README.md": "not: a manifest", "my deploy/sub/c.yaml": configMap,
		"my chart/Chart.yaml": "\ufeffapiVersion: v2\r\nname: mine\r\nversion: 1.0.0\r\n", "my chart/templates/my file.yaml": v.text,
	})
	return spec.Release{Manifests: []spec.Source{{Path: filepath.Join(dir, "my deploy")}}},
		spec.Release{Chart: &spec.Source{Path: filepath.Join(dir, "my chart")}, Installer: spec.Helm3}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for name, v := range variants {
		plain, chart := v.releases(t)
		for tool, c := range map[string]struct {
			release spec.Release
			want    string
		}{"kubectl": {plain, v.manifest}, "Helm": {chart, v.template}} {
			documents, err := open(t, c.release).Documents(t.Context(), "v1.34.3")
			var read []string
			for _, d := range documents {
				if d.Problem != "" {
					read = []string{d.Problem[:min(len(d.Problem), len(c.want))]}
					break
				}
				read = append(read, d.Name)
				for text := range maps.Values(manifest.Leaves(d.Object.Object["data"])) {
					if text != nil {
						read[len(read)-1] += fmt.Sprintf(" %q", text)
					}
				}
			}
			if c.want == "" {
				c.want = asClean
			}
			if diff := cmp.Diff(c.want, strings.Join(read, "; ")); diff != "" || err != nil {
				t.Errorf("%s, for %s (-want +got), with %q and the error %v:\n%s", name, tool, summary(documents), err, diff)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, v := range variants {
		f.Add(v.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, d := range append(Parse(File{Name: "f", Text: text}), ParseTemplate(File{Name: "f", Text: text}, releaseutil.SplitManifests)...) {
			if (d.Object == nil) == (d.Problem == "") || d.File != "f" || d.Line < 1 {
				t.Errorf("a document has the object %v and the problem %q, at %s:%d", d.Object, d.Problem, d.File, d.Line)
			}
		}
	})
}

package install

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/seatrial/seatrial/internal/spec"
)

// TestValuesAgainstTheTools is opt-in, like TestAgainstTheTools.
func TestValuesAgainstTheTools(t *testing.T) {
	run := runner(t)
	const clean = "text: |\n  é\n  b\nmap: {b: 2, gone: null}\nlist: [{x: 1}]\nscalars: [yes, 010, 1.30, 1e3, 12345678901, 2024-01-02, ~]\n"
	for name, text := range map[string]string{
		"clean": clean, "BOM": "\ufeff" + clean, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "empty": "", "a comment": "# a",
		"UTF-16":           utf16(unicode.LittleEndian, unicode.UseBOM, clean),
		"empty documents":  "---\n" + clean + "---\n",
		"JSON":             "{\n\t\"map\": {\"b\": \"\\u00e9\"}\n}",
		"merge keys":       "x: &x {a: 2, b: 2}\nmap: {a: 3, <<: *x, b: 3}",
		"a duplicate key":  "map: {b: 2}\nmap: {c: 3}",
		"a map is removed": "map: null",
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(tree(t, map[string]string{
				"mine/Chart.yaml": chartYAML, "mine/values.yaml": "map: {a: 1, gone: 1}", "first.yaml": "map: {first: 1}", "my values.yaml": text,
				"mine/templates/a.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: v{{ toJson .Values | b64enc }} }}",
			}))
			const set = "list[0].y=2,big=12345678901"
			cells, err := spec.Plan(spec.Selection{Sources: []string{"./mine"}, Values: []string{"first.yaml", "my values.yaml"}, Set: []string{set}})
			if err != nil {
				t.Fatal(err)
			}
			documents, err := open(t, cells[0].Current()).Documents(t.Context(), "v1.34.3")
			theirs, toolErr := run("SEATRIAL_TEST_HELM", nil, "template", "./mine", "-f", "first.yaml", "-f", "my values.yaml", "--set", set)
			if err != nil || toolErr != nil || len(documents) != 1 || !strings.Contains(string(theirs), documents[0].Name+" ") {
				t.Errorf("Seatrial: %q, %v\nHelm: %s, %v", summary(documents), err, theirs, toolErr)
			}
		})
	}
}

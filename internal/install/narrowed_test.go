package install

import (
	"fmt"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

func crdWith(version, properties string) []Document {
	return Parse(File{Name: "crd.yaml", Text: fmt.Sprintf(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  names: {kind: Widget, plural: widgets}
  versions: [{name: %s, served: true, schema: {openAPIV3Schema: {type: object, properties: {%s}}}}]`, version, properties)})
}

func TestNarrowed(t *testing.T) {
	for _, c := range []struct{ old, now, want string }{
		{"a: {type: string}", "a: {type: string, description: more}, b: {type: string}", ""},
		{"a: {type: string}, b: {type: string}", "a: {type: string}", "v1 .b is removed"},
		{"status: {properties: {a: {type: string}}}", "status: {}", ""},
		{"a: {properties: {b: {type: string}}}", "a: {x-kubernetes-preserve-unknown-fields: true}", ""},
		{"a: {type: string}", "a: {type: integer}", "v1 .a changes from string to integer"},
		{"a: {type: integer}", "a: {type: number}", ""},
		{"a: {}", "a: {required: [b]}", "v1 .a.b becomes required"},
		{"a: {}", "a: {required: [b], properties: {b: {default: 1}}}", ""},
		{"a: {enum: [p, q]}", "a: {enum: [p, r]}", `v1 .a no longer takes "q"`},
		{"a: {enum: [p]}", "a: {}", ""},
		{"a: {items: {maximum: 9}}", "a: {items: {maximum: 8}}", "v1 .a[*] gets a stricter maximum"},
		{"a: {minimum: 2, maxLength: 3}", "a: {minimum: 1, maxLength: 4, minItems: 0}", ""},
	} {
		var got []string
		for _, d := range Narrowed(crdWith("v1", c.old), crdWith("v1", c.now)) {
			got = append(got, d.Paths...)
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("from %s to %s: got %q, want %q", c.old, c.now, got, c.want)
		}
	}
	if got := Narrowed(crdWith("v1", ""), crdWith("v2", "")); len(got) != 1 || got[0].Paths[0] != "v1 is no longer served" {
		t.Errorf("a version that goes gives %v", got)
	}
}

func TestPlainObjectsGoWhereTheAddonGoes(t *testing.T) {
	served := evidence.Served{{APIVersion: "v1", Kind: "Secret", Namespaced: true}, {APIVersion: "v1", Kind: "Pod", Namespaced: true}}
	for _, c := range []struct {
		object, namespace string
		follows           bool
	}{
		{"kind: Secret, metadata: {name: a}", "", true},
		{`kind: Secret, metadata: {name: a, namespace: "{namespace}"}`, "", true},
		{"kind: Secret, metadata: {name: a}", "usual", true},
		{"kind: Secret, metadata: {name: a}", "other", false},
		{"kind: Secret, metadata: {name: a, namespace: other}", "", false},
		{"kind: Namespace, metadata: {name: a}", "", false},
		{"kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, image: a}]}", "", false},
	} {
		p := &Package{Release: spec.Release{Namespace: c.namespace}, Batches: [][]File{{{Text: "# YAML\n{apiVersion: v1, " + c.object + "}"}}}}
		got, follows := p.Beside("usual", "home", served)
		if follows != c.follows || (got.Release.Namespace == "home") != follows || strings.Contains(got.Batches[0][0].Text, "{namespace}") {
			t.Errorf("%s: it goes to %q as %s", c.object, got.Release.Namespace, got.Batches[0][0].Text)
		}
	}
}

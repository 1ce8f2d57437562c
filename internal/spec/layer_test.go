package spec

import (
	"strings"
	"testing"
)

const definitionYAML = `
version: v2.0.0
chart:
  repo: https://charts.example.com
  chart: thing
  version: "{semver}"
  builtFrom: {git: "https://example.com/thing", dir: chart}
namespace: things
values: {from: definition, tag: "{version}"}
expect: [{apiVersion: v1, kind: Secret, name: a}]
variants:
  tuned: {values: {from: variant}}
  files: {manifests: "https://example.com/{version}/all.yaml", apply: server}
overrides:
  - {when: {kubernetes: 1.15-1.20}, version: v1.0.0}
  - {when: {version: ["<2", 0123456789abcdef0123456789abcdef01234567]}, values: {from: override}, kubernetes: 1.15-1.25}
`

// described gives a release's source and the values that the definition above sets.
func described(r *Release, dir string) string {
	text := ""
	for _, manifest := range r.Manifests {
		text += manifest.String()
	}
	if r.Chart != nil {
		text = r.Chart.String()
	}
	for _, key := range list("from tag") {
		if value, ok := r.Values[key].(string); ok {
			text += " " + value
		}
	}
	return strings.NewReplacer(dir, "", "https://charts.example.com ", "", "https://example.com", "").Replace(text)
}

func TestLayers(t *testing.T) {
	const commit = "0123456789abcdef0123456789abcdef01234567"
	for _, tc := range []struct{ entry, addon, kubernetes, want string }{
		{"", "a", "1.30", "thing 2.0.0 definition v2.0.0"},
		{"", "a", "1.20", "thing 1.0.0 override v1.0.0"},
		{"version: 3.10", "a", "1.20", "thing 3.10 definition v3.10"},
		{"version: v2.0.0-rc.1", "a", "1.20", "thing 2.0.0-rc.1 definition v2.0.0-rc.1"},
		{"values: {from: matrix}", "a", "1.20", "thing 1.0.0 matrix v1.0.0"},
		{"values: {from: matrix}", "a/tuned", "1.20", "thing 1.0.0 variant v1.0.0"},
		{"variants: {tuned: {values: {from: own}}}", "a/tuned", "1.30", "thing 2.0.0 own v2.0.0"},
		{"version: main", "a", "1.30", "/thing//chart?ref=main definition main"},
		{"version: 0123456", "a", "1.30", "/thing//chart?ref=" + commit + " override " + commit},
		{"chart: chart", "a", "1.30", "/chart definition v2.0.0"},
		{"chart: chart", "a/files", "1.30", "/v2.0.0/all.yaml"},
		{"chart: {url: oci://r/c, version: 1.5.0}", "a", "1.30", "oci://r/c 1.5.0 override v1.5.0"},
		{"chart: oci://r/c", "a", "1.30", "oci://r/c v2.0.0 definition v2.0.0"},
		{"chart: oci://r:5000/c:7", "a", "1.30", "oci://r:5000/c:7 definition v2.0.0"},
	} {
		t.Run(tc.entry, func(t *testing.T) {
			dir := project(t, files{"thing.yaml": definitionYAML, "matrix.yaml": "addons:\n  a:\n    use: thing.yaml\n    " + tc.entry})
			c := planOne(t, tc.addon, tc.kubernetes, "install")
			equal(t, "release", described(new(c.Current()), dir), tc.want)
			equal(t, "server-side", c.Current().ServerSide, tc.addon == "a/files")
		})
	}
}

func TestUpgradeFrom(t *testing.T) {
	for _, tc := range []struct{ entry, flag, want string }{
		{"upgradeFrom: v1.0.0", "", "thing 1.0.0 matrix v1.0.0"},
		{"upgradeFrom: v1.0.0\n    chart: chart", "", "thing 1.0.0 matrix v1.0.0"},
		{"upgradeFrom: v1.0.0\n    chart: {url: oci://r/c, version: 3.0.0}", "", "oci://r/c v1.0.0 matrix v1.0.0"},
		{"upgradeFrom: {version: v1.0.0, values: {}}", "", "thing 1.0.0 override v1.0.0"},
		{"upgradeFrom: {values: {from: before}}\n    chart: chart", "", "/chart before v2.0.0"},
		{"upgradeFrom: old", "", "/old matrix v2.0.0"},
		{"upgradeFrom: {path: old}", "", "/old matrix v2.0.0"},
		{"upgradeFrom: {manifests: pod.yaml}", "", "/pod.yaml"},
		{"upgradeFrom: {repo: https://charts.example.com, chart: was, version: 1.1.0}", "", "was 1.1.0 matrix v1.1.0"},
		{"upgradeFrom: {git: https://example.com/was, ref: stable, dir: c}", "", "/was//c?ref=stable matrix v2.0.0"},
		{"upgradeFrom: old", "1.2.0", "thing 1.2.0 matrix v1.2.0"},
		{"", "./pod.yaml", "/pod.yaml"},
	} {
		t.Run(tc.entry+tc.flag, func(t *testing.T) {
			dir := project(t, files{"thing.yaml": definitionYAML, "matrix.yaml": "addons:\n  a:\n    use: thing.yaml\n    values: {from: matrix}\n    " + tc.entry})
			c := mustPlan(t, Selection{UpgradeFrom: tc.flag, Scenarios: list("upgrade")})[0]
			equal(t, "previous", described(c.Older(), dir), tc.want)
			equal(t, "namespace", c.Older().Namespace, "things")
			equal(t, "the current release's values", c.Current().Values["from"], "matrix")
		})
	}
}

func TestExpectationsAddUp(t *testing.T) {
	for entry, want := range map[string]string{
		"expect: {apiVersion: v1, kind: Secret, name: b}":                "a b",
		"expect: {apiVersion: v1, kind: Secret, name: a, where: 'true'}": "atrue",
		"expect: []": "",
	} {
		project(t, files{"thing.yaml": definitionYAML, "matrix.yaml": "addons: {a: {use: thing.yaml, " + entry + "}}"})
		var got []string
		for _, e := range planOne(t, "a", "1.30", "install").Current().Expect {
			got = append(got, e.Name+e.Where.String())
		}
		equal(t, entry, got, list(want))
	}
}

func TestRequires(t *testing.T) {
	for requires, want := range map[string]string{
		"[b]":                   "cert-manager b",
		"[b/alone]":             "b",
		"[cert-manager, b, b]":  "cert-manager b",
		"[./thing.yaml, ./old]": "thing mine",
		"[pod.yaml]":            "pod",
		"[hugegraph-computer]":  "cert-manager hugegraph-computer",
		"[volcano/manifest]":    "volcano",
		"[{use: kueue/cert-manager}, {name: crds, manifests: pod.yaml}]": "cert-manager kueue crds",
	} {
		project(t, files{"thing.yaml": definitionYAML, "matrix.yaml": `
addons:
  b: {chart: chart, requires: cert-manager, images: {b: "b:dev"}, variants: {alone: {requires: []}}}
  a: {chart: chart, requires: ` + requires + "}"})
		s := Selection{Addons: list("a"), Kubernetes: "1.34", Namespace: "moved", Set: list("k=v")}
		c := mustPlan(t, s)[0]
		var got []string
		for _, r := range c.Requires {
			if got = append(got, r.Name); r.Namespace == "moved" || r.Set != nil {
				t.Errorf("the flags reached %s", r.Name)
			}
		}
		equal(t, requires, got, list(want))
		equal(t, requires+" brings its image", c.PrerequisiteImages["b"] == "b:dev", strings.HasSuffix(want, "b"))
		equal(t, "images under test", c.Images, nil)
	}
}

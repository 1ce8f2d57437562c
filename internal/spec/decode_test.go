package spec

import (
	"fmt"
	"strings"
	"testing"
)

func TestMistakesInAnAddon(t *testing.T) {
	for line, want := range map[string]string{
		"namspace: a":                        `unknown key "namspace"; did you mean "namespace"?`,
		"chart: old":                         `the key "chart" is already on line 3`,
		"apply: sever":                       `unknown apply "sever"; did you mean "server"?`,
		"timeout: 90":                        `expected a duration with a unit, such as 90s or 5m, but found "90"`,
		"wait: perhaps":                      `expected true or false`,
		"kubernetes: [1.29, 1.3]":            "unknown Kubernetes version 1.3",
		"kubernetes: []":                     "the list of Kubernetes versions is empty",
		"namespace: A_b":                     `"A_b" cannot be a namespace`,
		"releaseName: {version}":             "expected text, but found a mapping",
		"use: kue":                           `unknown built-in add-on "kue"; did you mean "kueue"?`,
		"use: kueue/kustomise":               `unknown variant "kustomise"; did you mean "kustomize"?`,
		"requires: certmanager":              `unknown add-on "certmanager"; did you mean "cert-manager"?`,
		"requires: [a]":                      "a requires itself: a → a",
		"requires: [./chart, ./old]":         `two prerequisites are called "mine"`,
		"requires: [{namespace: x}]":         "this prerequisite has nothing to install",
		"requires: [~]":                      "this list item is empty",
		"cluster: big":                       `unknown cluster "big"`,
		"values: values.yaml":                "expected a mapping of values",
		"values: {tag: {version}, {a}: 1}":   "these values cannot be read",
		"valuesFiles: [pdo.yaml]":            "pdo.yaml does not exist; did you mean pod.yaml?",
		"scenarioValues: {replica: {}}":      `unknown scenario "replica"; did you mean "replicas"?`,
		"images: {a: ./a.tar}":               "./a.tar does not exist",
		"upgradeFrom: v1.0.0":                `"v1.0.0" is no file or folder, and cannot be a version`,
		"upgradeFrom: {vesrion: v1}":         `unknown key "vesrion"; did you mean "version"?`,
		"smoke: {pods: 2}":                   "smoke needs a workload",
		"smoke: {apply: pod.yaml, pods: -1}": "expected a whole number",
		"smoke: {objects: [{kind: Pod}]}":    "this object has no apiVersion",
		"expect: {kind: Pod}":                `"apiVersion" is required here`,
		"expect: {where: 'obj.a == 1'}":      `bad CEL at column 1 of "obj.a == 1": undeclared reference to 'obj'`,
		"allow: {cause: leftover}":           `"why" is required here`,
		"allow: {why: a}":                    `"cause" or "causes" is required here`,
		"known: {cause: crashlop, why: a}":   `unknown cause "crashlop"; did you mean "crashloop"?`,
		"known: {cause: leftover, why: a, scenario: uninstal}":  `unknown scenario "uninstal"; did you mean "uninstall"?`,
		"variants: {default: {}}":                               `a variant cannot be called "default"`,
		"variants: {a/b: {}}":                                   `"a/b" cannot be a name`,
		"variants: {~: {}}":                                     "expected a key",
		"variants: {x: {chart: overlay}}":                       "the folder overlay has no Chart.yaml",
		"variants: {x: {kustomize: chart}}":                     "the folder chart has no kustomization.yaml",
		"variants: {x: {chart: old, manifests: pod.yaml}}":      "give only one of chart, manifests, kustomize and command",
		"variants: {x: {manifests: pod.yaml, values: {a: 1}}}":  "only a chart takes values",
		"variants: {x: {manifests: oci://r/c}}":                 "oci://r/c is a chart",
		"variants: {x: {chart: {repo: https://r}}}":             "repo and chart go together",
		"variants: {x: {chart: {path: a, url: b}}}":             "a source has exactly one of",
		"variants: {x: {chart: {git: g, version: 1}}}":          "version goes with repo",
		"variants: {x: {chart: 'https://r/{version}.tgz'}}":     "https://r/{version}.tgz needs the add-on's version",
		"overrides: [{wait: true}]":                             `"when" is required here`,
		"overrides: [{when: {}}]":                               "when needs kubernetes or version",
		"overrides: [{when: {version: old}}]":                   `"old" is neither a version constraint`,
		"overrides: [{when: {version: '<2'}, version: v1.0.0}]": "an override that depends on the version cannot also set it",
		"wait: a: b": "not valid YAML",
	} {
		t.Run(line, func(t *testing.T) {
			project(t, files{"matrix.yaml": "addons:\n  a:\n    chart: chart\n    " + line + "\n"})
			refused(t, Selection{}, "matrix.yaml:4: "+want)
		})
	}
}

func TestMistakesInAMatrix(t *testing.T) {
	const start = "addons: {a: {chart: chart}}\n"
	bomb := "x-0: &a0 [a, a, a, a, a, a, a, a, a, a]\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("x-%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 10))
	}
	for _, tc := range []struct{ text, want string }{
		{"# nothing\n", "matrix.yaml:1: the file is empty"},
		{"addons:\n\ta: {}", "matrix.yaml:2: not valid YAML: found character that cannot start any token (look for a tab"},
		{"addons: {}", "matrix.yaml:1: the matrix names no add-on"},
		{"addons: [a]", "matrix.yaml:1: expected a mapping of keys to values, but found a list"},
		{"addons:\n  a:\n    wait: true", "matrix.yaml:2: a has nothing to install"},
		{"addons: {a: {use: volcano, variants: {manifets: {}}}}", `unknown variant "manifets"; did you mean "manifest"?`},
		{"addons: {a: {use: loop.yaml}}", "loop.yaml:1: loop.yaml uses itself"},
		{"addons: {a: {use: format.yaml}}", "format.yaml:1: in an add-on file, version is the add-on's release"},
		{"addons: {a: {chart: chart, valuesFiles: list.yaml}}", "list.yaml:1: expected a mapping of values"},
		{start + "version: 2", `matrix.yaml:2: unknown version "2"; did you mean "1"?`},
		{start + "---\n" + start, "matrix.yaml:3: a second document"},
		{start + "profiles: {p: {addons: [aa]}}", `matrix.yaml:2: unknown add-on "aa"; did you mean "a"?`},
		{start + "profiles: {p: {include: [{scenarios: al}]}}", `matrix.yaml:2: unknown scenario "al"; did you mean "all"?`},
		{start + "profiles: {p: {scenarios: []}}", "matrix.yaml:2: an empty list of scenarios"},
		{start + "clusters: {c: {ipFamily: ip6}}", `matrix.yaml:2: unknown ipFamily "ip6"; did you mean "ipv6"?`},
		{start + "clusters: {c: {nodes: 500}}", "matrix.yaml:2: 500 nodes are more than the limit"},
		{start + "clusters: {c: {kubeadmPatches: ['a: 1']}}", "matrix.yaml:2: the patch"},
		{start + "profile: {}\nkubernets: 1.30", "matrix.yaml:2: unknown key \"profile\"; did you mean \"profiles\"?\nmatrix.yaml:3: unknown key"},
		{start + "x-a: &a [*a]", "an alias holds itself"},
		{start + "x-a: {<<: 1}", "matrix.yaml:2: << merges only mappings"},
		{start + bomb, "the file expands to more than"},
		{start + strings.Repeat("#", maxFileSize), "larger than the limit of 4 MiB"},
	} {
		t.Run(tc.want, func(t *testing.T) {
			project(t, files{"matrix.yaml": tc.text, "loop.yaml": "use: loop.yaml", "format.yaml": "version: 1", "list.yaml": "- a"})
			refused(t, Selection{}, tc.want)
		})
	}
}

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{profilesYAML, definitionYAML, scenarioYAML, "a: &a {<<: *a}", "steps: [[], {}, ~]"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, target := range []any{&matrix{}, &addon{}, &Scenario{}} {
			if err := (file{position{origin: "f", dir: t.TempDir()}, data}).decode(target); err != nil && !strings.HasPrefix(err.Error(), "f:") {
				t.Errorf("the error names no file: %v", err)
			}
		}
	})
}

func FuzzFlags(f *testing.F) {
	f.Add("2/3", "example.com/a:1=b:dev", "a=b")
	f.Fuzz(func(t *testing.T, shard, image, set string) {
		parsed, err := Selection{Shard: shard, Images: []string{image}, Set: []string{set}}.parse()
		if err != nil && !strings.HasPrefix(err.Error(), "--") {
			t.Errorf("the error names no flag: %v", err)
		}
		if err == nil && (parsed.shard.index < 1 || parsed.shard.index > parsed.shard.count || len(parsed.top.Images) != 1) {
			t.Errorf("%q and %q give %+v and %v", shard, image, parsed.shard, parsed.top.Images)
		}
	})
}

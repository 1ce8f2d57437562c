package spec

import (
	"strings"
	"testing"
	"time"
)

func TestCellIsResolved(t *testing.T) {
	dir := project(t, files{
		"ci dir/base.yaml": "a: {file: 1, both: file}\ngone: 1\n",
		"ci dir/mine.tar":  "",
		"flag.yaml":        "flag: true\n",
		"ci dir/matrix.yaml": `
clusters:
  gated: {nodes: 3, featureGates: {A: true}}
addons:
  mine:
    chart: ../chart
    version: v2.0.0
    releaseName: own
    namespace: own
    wait: true
    timeout: 90s
    cluster: gated
    kubernetes: 1.29-1.30
    valuesFiles: base.yaml
    values: {a: {both: inline}, tag: "{version}/{semver}"}
    scenarioValues: {cluster-domain: {domain: seatrial.test}}
    images: {"example.com:5000/mine:v1": "mine:dev", other: mine.tar}
    intercepts: Pod
    upgradeFrom: ../old
    smoke: {apply: ../pod.yaml, pods: 1}
    known:
      - {cause: crashloop, why: a}
      - {causes: [leftover], scenario: uninstall, why: b}
      - {cause: not-ready, kubernetes: 1.29, why: c}
    variants:
      x: {wait: false, values: {gone: null}, allow: {cause: restarted, why: d}}
`})
	s := parseArgs(t, list("--addon mine/x --k8s 1.30 --scenario cluster-domain --set k=v --values flag.yaml --image third=third:dev --namespace moved"))
	s.File = "ci dir/matrix.yaml"
	cells := mustPlan(t, s)
	common := values{"a": values{"file": 1.0, "both": "inline"}, "gone": nil, "tag": "v2.0.0/2.0.0", "domain": "seatrial.test"}
	smoke := &Smoke{Pods: 1, Manifest: Manifest{dir + "/pod.yaml", []Object{{"apiVersion": "v1", "kind": "Pod", "metadata": values{"name": "a"}}}}}
	current := Release{
		Name: "mine", Chart: &Source{Path: dir + "/chart"}, ReleaseName: "own", Namespace: "moved", Timeout: 90 * time.Second,
		Values: MergeValues(common, values{"flag": true}), Set: list("k=v"), Smoke: smoke, Installer: Helm4,
	}
	equal(t, "cells", cells, []Cell{{
		Addon: "mine/x", Selector: "mine/x", Kubernetes: cells[0].Kubernetes, Scenario: cells[0].Scenario,
		PlainValues: MergeValues(common, values{"flag": true, "gone": 1.0}),
		Shape:       Shape{Nodes: 3, Domain: "seatrial.test", FeatureGates: map[string]bool{"A": true}},
		Releases:    []Release{current},
		Images:      map[string]string{"example.com:5000/mine": "mine:dev", "other": dir + "/ci dir/mine.tar", "third": "third:dev"},
		Intercepts:  list("Pod"), Claimed: list("1.29 1.30"), DefaultInstaller: true,
		Allow: []Exception{{Causes: list("restarted"), Why: "d"}},
		Known: []Exception{{Causes: list("crashloop"), Why: "a"}},
	}})
	repeats(t, s, cells)
}

func TestSourcesWithoutMatrix(t *testing.T) {
	dir := project(t, files{"thing-1.2.3.tgz": "", "my deploy/a.yaml": podYAML, "matrix.yaml": "not read"})
	for sources, want := range map[string]Release{
		"./chart":                             {Name: "mine", Chart: &Source{Path: dir + "/chart"}},
		"chart/Chart.yaml":                    {Name: "mine", Chart: &Source{Path: dir + "/chart"}},
		"thing-1.2.3.tgz":                     {Name: "thing", Chart: &Source{Path: dir + "/thing-1.2.3.tgz"}},
		"oci://r.example/c/thing:1":           {Name: "thing", Chart: &Source{URL: "oci://r.example/c/thing:1"}},
		"https://r.example/t.tgz?a":           {Name: "t", Chart: &Source{URL: "https://r.example/t.tgz?a"}},
		"overlay":                             {Name: "overlay", Kustomize: &Source{Path: dir + "/overlay"}},
		"overlay/kustomization.yaml":          {Name: "overlay", Kustomize: &Source{Path: dir + "/overlay"}},
		"my deploy/":                          {Name: "my-deploy", Manifests: []Source{{Path: dir + "/my deploy"}}},
		"https://r.example/crd.yaml,pod.yaml": {Name: "pod", Manifests: []Source{{URL: "https://r.example/crd.yaml"}, {Path: dir + "/pod.yaml"}}},
	} {
		s := Selection{Sources: strings.Split(sources, ","), Scenarios: list("install")}
		cells := mustPlan(t, s)
		want.Timeout = DefaultTimeout
		want.Installer = want.InstallerOn(cells[0].Kubernetes)
		equal(t, sources, cells[0].Current(), want)
		equal(t, sources, cells[0].Addon, want.Name)
		repeats(t, s, cells)
	}
	refused(t, Selection{Sources: list("./chrat")}, "./chrat does not exist; did you mean ./chart?")
	refused(t, Selection{Sources: list("ftp://r.example/a.yaml")}, `unknown scheme "ftp"`)
}

func TestNothingToPlan(t *testing.T) {
	project(t, nil)
	refused(t, Selection{}, "there is no matrix.yaml here")
	refused(t, Selection{Addons: list("vulcano")}, `did you mean "volcano"?`)
}

func TestNotApplicable(t *testing.T) {
	project(t, files{"new.yaml": "kubernetes: 1.25+\n" + scenarioYAML, "matrix.yaml": `
addons:
  bare: {manifests: pod.yaml, kubernetes: 1.20-1.30}
  full:
    chart: chart
    upgradeFrom: old
    requires: cert-manager
    smoke: pod.yaml
    scenarioValues: {replicas: {n: 2}}
    variants:
      files: {manifests: pod.yaml}
      doubled: {manifests: pod.yaml, scenarioValues: {replicas: {}}}
      cleared: {upgradeFrom: {}, requires: [], smoke: {}}
`})
	for cell, want := range map[string]string{
		"bare 1.31 install":                      "bare claims Kubernetes 1.20-1.30; add 1.31",
		"bare 1.30 gitops":                       "needs a Helm chart",
		"bare 1.24 new.yaml":                     "this scenario needs Kubernetes 1.25-",
		"bare 1.25 new.yaml":                     "",
		"full/default 1.15 install":              "its prerequisite cert-manager does not claim Kubernetes 1.15",
		"full/default 1.30 stale-upgrade":        "",
		"full/default 1.30 missing-prerequisite": "",
		"full/default 1.30 uninstall-in-use":     "",
		"full/default 1.30 replicas":             "",
		"full/cleared 1.30 stale-upgrade":        "add upgradeFrom",
		"full/cleared 1.30 missing-prerequisite": "requires",
		"full/cleared 1.30 uninstall-in-use":     "add smoke",
		"full/files 1.30 replicas":               "only a chart takes values",
		"full/doubled 1.30 replicas":             "",
	} {
		parts := list(cell)
		if got := planOne(t, parts[0], parts[1], parts[2]).NotApplicable; !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", cell, got, want)
		}
	}
	c := mustPlan(t, Selection{Sources: list("chart"), Scenarios: list("replicas")})[0]
	equal(t, "advice", c.NotApplicable, "add scenarioValues.replicas to the add-on, to "+c.Scenario.ValuesHint)
}

func TestOnlySelectedPathsAreChecked(t *testing.T) {
	project(t, files{"matrix.yaml": "addons:\n  a: {chart: chart}\n  b: {use: ./later.yaml}\n  c: {chart: later}\n"})
	equal(t, "cells", listed(mustPlan(t, parseArgs(t, list("--addon a --k8s 1.30 --scenario install")))), "a 1.30 install")
	refused(t, Selection{Addons: list("c")}, "matrix.yaml:4: later does not exist")
}
func TestMistakesQuoteNoSecret(t *testing.T) {
	project(t, nil)
	for _, s := range []Selection{
		{Sources: list("https://user:canary%@example.com/a.tgz")},
		{Sources: list("chart"), Set: list("a=b canary")},
	} {
		if _, err := Plan(s); err == nil || strings.Contains(err.Error(), "canary") {
			t.Errorf("%+v gives the error %v", s, err)
		}
	}
}

package spec

import (
	"strings"
	"testing"
)

// keys writes cells as "addon scenario qualifiers", and checks that no two have the same key.
func keys(t *testing.T, cells []Cell) string {
	t.Helper()
	var lines []string
	seen := map[Key]bool{}
	for _, c := range cells {
		key := c.Key()
		if seen[key] {
			t.Errorf("two cells have the key %+v", key)
		}
		seen[key] = true
		lines = append(lines, strings.Join(append([]string{key.Addon, key.Scenario}, key.Qualifiers()...), " "))
	}
	return strings.Join(lines, "; ")
}

func TestInstallersAndOlderReleases(t *testing.T) {
	project(t, files{"matrix.yaml": `
addons:
  none: {chart: chart}
  both: {chart: chart, installers: [helm4, helm3], upgradeFrom: old}
  same: {chart: chart, installers: [helm3, helm4], variants: {new: {installers: helm4}}}
  files: {manifests: pod.yaml, installers: [helm3, helm4]}
  moved: {chart: chart, installers: [helm3, helm4], upgradeFrom: pod.yaml}
  many:
    chart: {repo: "https://charts.example.com", chart: many}
    upgradeFrom: [1.0.0, ./old, {version: 1.0.0, values: {a: 1}}, "https://job:token@example.com/many-0.9.0.tgz?key=token"]
`, "top.yaml": "installers: helm4\naddons: {a: {chart: chart}, b: {chart: chart, installers: helm3}}"})
	for args, want := range map[string]string{
		"--addon none --scenario upgrade":       "none upgrade",
		"--addon both --scenario install":       "both install helm3; both install helm4",
		"--addon both --scenario upgrade":       "both upgrade helm3; both upgrade helm4; both upgrade helm3-to-helm4",
		"--addon both --scenario stale-upgrade": "both stale-upgrade helm3; both stale-upgrade helm4",
		"--addon both --scenario gitops":        "both gitops",
		"--addon same --scenario upgrade":       "same upgrade helm3; same upgrade helm4; same upgrade helm3-to-helm4; same/new upgrade helm4",
		"--addon files --scenario upgrade":      "files upgrade",
		"--addon moved --scenario upgrade":      "moved upgrade helm3; moved upgrade helm4",
		"-f top.yaml --scenario install":        "a install helm4; b install helm3",

		"--addon both --scenario upgrade --installer helm4":       "both upgrade helm4",
		"--addon none --scenario install --installer helm3,helm4": "none install helm3; none install helm4",

		"--addon many --scenario install":                      "many install",
		"--addon many --scenario upgrade":                      "many upgrade from 1.0.0; many upgrade from ./old; many upgrade from 1.0.0#2; many upgrade from many-0.9.0.tgz",
		"--addon many --scenario upgrade --upgrade-from 0.5.0": "many upgrade",
	} {
		s := parseArgs(t, list(args))
		cells := mustPlan(t, s)
		equal(t, args, keys(t, cells), want)
		repeats(t, s, cells)
	}

	mixed := mustPlan(t, parseArgs(t, list("--addon same/default --scenario upgrade --installer helm3-to-helm4 --set a=b")))[0]
	older := mixed.Current()
	older.Installer = Helm3
	equal(t, "the release that Helm 3 installs", *mixed.Older(), older)
	equal(t, "the upgrade's installer", mixed.Current().Installer, Helm4)
	equal(t, "the same release", mixed.SameRelease, true)

	refused(t, Selection{Installers: list("helm5")}, `--installer: unknown installer "helm5"`)
	refused(t, Selection{Installers: []string{""}}, `--installer: unknown installer ""`)
	refused(t, Selection{Addons: list("files"), Installers: list("helm4")}, "--installer is for charts")
	project(t, files{"matrix.yaml": "addons:\n  a: {chart: chart, installers: []}\n  b: {chart: chart, installers: helm}"})
	refused(t, Selection{}, "matrix.yaml:2: the list of installers is empty")
	refused(t, Selection{}, `matrix.yaml:3: unknown installer "helm"`)
}

func TestKeysForHelm(t *testing.T) {
	project(t, files{"matrix.yaml": `
addons:
  a:
    chart: chart
    crds: apply
    helmTest: false
    requires: {chart: old, installers: helm4}
    variants: {plain: {crds: helm, helmTest: true}}
`})
	for addon, want := range map[string]bool{"a/default": true, "a/plain": false} {
		c := planOne(t, addon, "1.30", "install")
		equal(t, addon, []bool{c.Current().ApplyCRDs, c.Current().SkipHelmTest}, []bool{want, want})
		equal(t, "the prerequisite's installer", c.Requires[0].Installer, Helm4)
	}
}

func TestVariantsFromFiles(t *testing.T) {
	project(t, files{
		"chart/ci/ha-values.yaml": "{replicas: 3, from: file}", "chart/ci/default-values.yaml": "# none", "chart/ci/lint.sh": "",
		"old/ci/ha-values.yaml": "", "my [ci]/matrix.yaml": `
scenarios: install
addons:
  a:
    chart: ../chart
    values: {replicas: 1, kept: true}
    variantsFrom: ../chart/ci/*-values.yaml
    variants: {ha: {values: {from: matrix}}}
  b: {chart: ../chart, variantsFrom: "*-values.yaml", variantsOnly: true}
  typo: {chart: ../chart, variantsFrom: ../chart/cl/*}
`, "my [ci]/own-values.yaml": "", "twice.yaml": "addons: {a: {chart: chart, variantsFrom: '*/ci/ha*'}}",
	})
	s := Selection{File: "my [ci]/matrix.yaml", Addons: list("a b")}
	cells := mustPlan(t, s)
	equal(t, "cells", keys(t, cells), "a install; a/default-values install; a/ha install; b/own install")
	equal(t, "values", cells[2].Current().Values, values{"replicas": 3.0, "kept": true, "from": "matrix"})
	repeats(t, s, cells)
	refused(t, Selection{File: s.File}, "matrix.yaml:10: no file matches ../chart/cl/*")
	refused(t, Selection{File: "twice.yaml"}, `would both be the variant "ha"`)
}

// changedIn is a history in which everything has changed in one folder's checkout, and nothing in any other.
type changedIn struct {
	History
	dir string
}

func (h changedIn) Changes(path, _ string) (Changes, error) {
	if path != h.dir {
		return Changes{}, nil
	}
	return Changes{Paths: []string{h.dir + "/values.yaml"}, Top: h.dir}, nil
}

func TestChangesOfASourceAreThoseOfItsCheckout(t *testing.T) {
	project(t, nil)
	s := Selection{Sources: list("chart"), Scenarios: list("install"), ChangedSince: "main", History: changedIn{dir: realPath("chart")}}
	equal(t, "cells", keys(t, mustPlan(t, s)), "mine install")
}

func TestDefaultInstallers(t *testing.T) {
	project(t, files{"matrix.yaml": `
addons:
  a: {chart: chart, requires: {chart: old}, upgradeFrom: pod.yaml}
  files: {manifests: pod.yaml}
`})
	for kubernetes, want := range map[string]string{"1.15": Helm3, "1.21": Helm3, "1.22": Helm4, "1.34": Helm4} {
		c := planOne(t, "a", kubernetes, "upgrade")
		equal(t, kubernetes, []string{c.Installer(), c.Requires[0].Installer, c.Older().Installer}, []string{want, want, Kubectl})
		equal(t, "the qualifiers", len(c.Key().Qualifiers()), 0)
	}
	equal(t, "a cluster that starts on 1.21", planOne(t, "a", "1.22", "cluster-upgrade").Installer(), Helm3)
	equal(t, "a chart in gitops", planOne(t, "a", "1.34", "gitops").Installer(), GitOps)
	equal(t, "manifests", planOne(t, "files", "1.34", "install").Installer(), Kubectl)
}

func TestAnExceptionCoversTheInstallerThatItNames(t *testing.T) {
	project(t, files{"matrix.yaml": `
x-allow: &allow
  - {cause: leftover, installer: helm3, why: helm3}
  - {cause: leftover, installer: helm4, why: helm4}
  - {cause: leftover, installer: gitops, why: gitops}
  - {cause: leftover, installer: kubectl, why: kubectl}
addons:
  a: {chart: chart, allow: *allow}
  files: {manifests: pod.yaml, allow: *allow}
`})
	for cell, want := range map[string]string{"a 1.21 install": Helm3, "a 1.34 install": Helm4, "a 1.21 gitops": GitOps, "files 1.21 install": Kubectl} {
		words := strings.Fields(cell)
		var reasons []string
		for _, entry := range planOne(t, words[0], words[1], words[2]).Allow {
			reasons = append(reasons, entry.Why)
		}
		equal(t, cell, reasons, []string{want})
	}
}

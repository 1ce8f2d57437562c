package spec

import (
	"path/filepath"
	"testing"
)

const emptyChart = "{apiVersion: v2, name: a, version: 1.0.0}"

func TestTheSmokeCanBeAKustomization(t *testing.T) {
	project(t, files{
		"matrix.yaml": "addons: {a: {chart: ./chart, smoke: {apply: ./samples}}}", "chart/Chart.yaml": emptyChart,
		"samples/kustomization.yaml": "{resources: [a.yaml], namePrefix: my-}",
		"samples/a.yaml":             "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: a}",
	})
	objects := planOne(t, "a", "1.34", "install").Current().Smoke.Objects
	equal(t, "objects", len(objects), 1)
	equal(t, "name", objects[0]["metadata"].(map[string]any)["name"], any("my-a"))
}

func TestAPrerequisiteStartsOlderOnlyWhereItIsUpgraded(t *testing.T) {
	project(t, files{
		"matrix.yaml":      "addons: {a: {chart: ./chart, requires: [{name: crds, chart: ./new, upgradeFrom: ./old}]}}",
		"chart/Chart.yaml": emptyChart, "new/Chart.yaml": emptyChart, "old/Chart.yaml": emptyChart,
	})
	equal(t, "in install", len(planOne(t, "a", "1.34", "install").RequiresFrom), 0)
	older := planOne(t, "a", "1.34", "upgrade").RequiresFrom[0]
	equal(t, "in upgrade", older.Name+" "+filepath.Base(older.Chart.Path)+" "+older.Installer, "crds old helm4")
}

func TestAVariantKnowsTheValuesWithoutIt(t *testing.T) {
	project(t, files{
		"matrix.yaml": "addons: {a: {chart: ./chart, values: {a: 1}, variants: " +
			"{more: {values: {b: 2}}, slow: {timeout: 9m}, other: {chart: ./other, values: {b: 2}}}}}",
		"chart/Chart.yaml": emptyChart, "other/Chart.yaml": emptyChart,
	})
	for variant, want := range map[string]int{"default": 0, "more": 1, "slow": 0, "other": 0} {
		equal(t, variant, len(planOne(t, "a/"+variant, "1.34", "install").PlainValues), want)
	}
}

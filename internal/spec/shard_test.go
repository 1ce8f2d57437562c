package spec

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

// manyVariants writes a matrix of two add-ons, which claim different versions and have this many variants each.
func manyVariants(tb testing.TB, count int) {
	var variants []string
	for i := range count {
		variants = append(variants, fmt.Sprintf("v%d: {wait: true}", i))
	}
	project(tb, files{"matrix.yaml": strings.ReplaceAll(`addons:
  new: {chart: chart, kubernetes: 1.30+, requires: pod.yaml, variants: VARIANTS}
  old: {chart: chart, variants: VARIANTS}`, "VARIANTS", "{"+strings.Join(variants, ", ")+"}")})
}

func wantEqualShards(t *testing.T, cells []Cell, count int) {
	t.Helper()
	var times []time.Duration
	seen := map[Key]bool{}
	total := 0
	for _, shard := range Shards(cells, count) {
		times = append(times, Pace{}.Estimate(shard))
		total += len(shard)
		for _, c := range shard {
			seen[c.Key()] = true
		}
	}
	if len(seen) != len(cells) || total != len(cells) || slices.Max(times)*5 > slices.Min(times)*6 {
		t.Errorf("%d shards have %d of %d cells, and take from %s to %s", count, total, len(cells), slices.Min(times), slices.Max(times))
	}
}

func TestShardsTakeTheSameTime(t *testing.T) {
	manyVariants(t, 3)
	for _, kubernetes := range list("1.34 1.29-1.30 1.23-1.34") {
		cells := mustPlan(t, Selection{Kubernetes: kubernetes, Scenarios: list("all")})
		for count := 1; count <= len(cells)/15; count++ {
			wantEqualShards(t, cells, count)
		}
	}
}

func TestFiftyThousandCellsAreSharded(t *testing.T) {
	manyVariants(t, 60)
	s := Selection{Kubernetes: "1.15-latest", Scenarios: list("all")}
	cells := mustPlan(t, s)
	if len(cells) < 50_000 {
		t.Fatalf("the plan has only %d cells", len(cells))
	}
	wantEqualShards(t, cells, 256)
}

func TestTheShardFlag(t *testing.T) {
	manyVariants(t, 0)
	planned := func(kubernetes, shard string) string {
		var cells []string
		for _, c := range mustPlan(t, Selection{Kubernetes: kubernetes, Scenarios: list("install"), Shard: shard}) {
			cells = append(cells, c.Addon+"@"+c.Kubernetes.String())
		}
		return strings.Join(cells, " ")
	}
	equal(t, "whole versions", planned("1.31-1.34", "2/2"), "new@1.32 new@1.34 old@1.32 old@1.34")
	equal(t, "a part of one", planned("1.34", "2/2"), "old@1.34")
	equal(t, "with what does not apply", planned("1.28-1.29", "1/2"), "new@1.28 new@1.29 old@1.28")
	equal(t, "more shards than cells", planned("1.34", "3/3"), "")
}

func TestEstimate(t *testing.T) {
	project(t, nil)
	cells := mustPlan(t, Selection{Sources: list("chart"), Kubernetes: "1.31-1.34", Scenarios: list("install")})
	for pace, want := range map[Pace]time.Duration{
		{}: 200 * time.Second, {AtOnce: 2, Repeat: 3}: 5 * time.Minute, {AtOnce: 8}: 50 * time.Second, {WithoutPods: true}: 200 * time.Second / 12,
	} {
		equal(t, fmt.Sprint(pace), pace.Estimate(cells), want)
	}
	of := func(scenarios ...string) time.Duration {
		return Pace{}.Estimate(mustPlan(t, Selection{Sources: list("chart"), Kubernetes: "1.34", Scenarios: scenarios}))
	}
	equal(t, "a shared install", of("install", "uninstall"), of("uninstall")+stepTime)
	equal(t, "an upgrade that starts no container", of("upgrade"), of("install")+6*stepTime)
}

func TestVariantScenarios(t *testing.T) {
	project(t, files{"matrix.yaml": `addons:
  a: {chart: chart, variants: {x: {wait: true}}}
  b: {chart: chart, variantsOnly: true, variants: {x: {wait: true}, y: {wait: true}}}
profiles:
  default: {scenarios: [install, upgrade], variantScenarios: install}
  bare: {scenarios: install, variantScenarios: []}`})
	for want, s := range map[string]Selection{
		"a install, a upgrade, a/x install, b/x install, b/x upgrade, b/y install": {},
		"a install, b/x install": {Profile: "bare"},
		"a restart, a/x restart": {Addons: list("a"), Scenarios: list("restart")},
	} {
		var got []string
		for _, c := range mustPlan(t, s) {
			got = append(got, c.Addon+" "+c.Scenario.Name)
		}
		equal(t, "cells", strings.Join(got, ", "), want)
	}
}

func BenchmarkOneShardOfFiftyThousandCells(b *testing.B) {
	manyVariants(b, 60)
	for b.Loop() {
		if _, err := Plan(Selection{Kubernetes: "1.15-latest", Scenarios: list("all"), Shard: "100/256"}); err != nil {
			b.Fatal(err)
		}
	}
}

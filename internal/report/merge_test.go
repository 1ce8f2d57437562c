package report

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/spec"
)

func put(t testing.TB, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

// saved puts each report's report.json into a folder of its own, named a, b and so on.
func saved(t testing.TB, reports ...Report) (dirs []string) {
	t.Helper()
	root := t.TempDir()
	for i, r := range reports {
		dirs = append(dirs, filepath.Join(root, string(rune('a'+i))))
		put(t, filepath.Join(dirs[i], "report.json"), rendered(t, writeJSON, r))
	}
	return dirs
}

func passed(addon string, minor int, scenario string) Cell {
	return Cell{Addon: addon, Kubernetes: fmt.Sprintf("v1.%d.0", minor), Scenario: scenario, Provider: "kind", Verdict: diagnose.Pass}
}

// randomPlan is in a plan's order, which is not that of the names as text: "a/z" comes before "a-b", and 1.9 before 1.10.
func randomPlan(random *rand.Rand) Report {
	r := Report{SchemaVersion: SchemaVersion, Seatrial: "v1", Profile: "nightly", Started: time.Unix(1e9, 0).UTC(), Seconds: 60}
	scenarios := []string{"install", "restart", "admission-down", "upgrade"}
	for _, addon := range []string{"B", "a", "a/b", "a/z", "a-b", "a.b/c", "ab"} {
		for minor := 8; minor <= 13; minor++ {
			for _, i := range random.Perm(len(scenarios))[:random.IntN(len(scenarios))] {
				r.Cells = append(r.Cells, passed(addon, minor, scenarios[i]))
			}
		}
	}
	r.Plan = spec.Part{Digest: "d", Cells: len(r.Cells), Shard: 1, Shards: 1}
	return r
}

func TestShardsMergeIntoTheWholeRun(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		whole, count := randomPlan(random), 2+random.IntN(7)
		shards, shardOf := make([]Report, count), map[int]int{}
		for minor := 8; minor <= 13; minor++ {
			shardOf[minor] = random.IntN(count)
		}
		for i := range shards {
			shards[i] = whole
			shards[i].Plan.Shard, shards[i].Plan.Shards = i+1, count
			shards[i].Cells = slices.DeleteFunc(slices.Clone(whole.Cells), func(c Cell) bool { return shardOf[minor(c.Kubernetes)] != i })
		}
		random.Shuffle(count, func(i, k int) { shards[i], shards[k] = shards[k], shards[i] })
		dirs := saved(t, shards...)
		got, err := Merge(t.TempDir(), dirs)
		if diff := cmp.Diff(whole, got, cmpopts.EquateEmpty()); err != nil || diff != "" {
			t.Fatalf("seed %d: %v (-whole +merged):\n%s", seed, err, diff)
		}
		shard := fmt.Sprintf("shard %d/%d", shards[0].Plan.Shard, count)
		if _, err := Merge(t.TempDir(), dirs[1:]); err == nil || !strings.Contains(err.Error(), "missing "+shard+":") {
			t.Errorf("seed %d, without %s: %v", seed, shard, err)
		}
		if _, err := Merge(t.TempDir(), append(dirs, dirs[0])); err == nil || !strings.Contains(err.Error(), shard+" comes twice") {
			t.Errorf("seed %d, with %s twice: %v", seed, shard, err)
		}
	}
}

func twoShards() (a, b Report) {
	shard := func(i int) Report {
		c := passed("mine", 30+i, "install")
		c.Evidence, c.Sources = fmt.Sprintf("cells/%d", i), []Source{{Role: "addon", Name: "./chart", Digest: "sha256:1"}}
		return Report{Seatrial: "v1", Plan: spec.Part{Digest: "d", Cells: 2, Shard: i, Shards: 2}, Cells: []Cell{c}}
	}
	return shard(1), shard(2)
}

func TestMergeRefuses(t *testing.T) {
	for want, spoil := range map[string]func(a, b *Report){
		"a (shard 1/2) is from Seatrial v1, and b (shard 2/2) from v2":               func(_, b *Report) { b.Seatrial = "v2" },
		"a (shard 1/2) and b (shard 2/3) are mismatched":                             func(_, b *Report) { b.Plan.Shards = 3 },
		"different plans (2 cells, d; 2 cells, e)":                                   func(_, b *Report) { b.Plan.Digest = "e" },
		"different plans (2 cells, d; 3 cells, d)":                                   func(_, b *Report) { b.Plan.Cells = 3 },
		"one of a (shard 1/2) and b is a shard":                                      func(_, b *Report) { b.Plan = spec.Part{} },
		"is a release run":                                                           func(_, b *Report) { b.Release = true },
		"b (shard 3/2) is no shard":                                                  func(_, b *Report) { b.Plan.Shard = 3 },
		"shard 1/2 comes twice, in a and in b":                                       func(_, b *Report) { b.Plan.Shard = 1 },
		"22/1000000000, and 999999978 more":                                          func(a, b *Report) { a.Plan.Shards, b.Plan.Shards = 1e9, 1e9 },
		"hold 1 cell, but their plan has 2":                                          func(_, b *Report) { b.Cells = nil },
		"b holds 1 cell, but its plan has 2":                                         func(a, b *Report) { a.Plan, b.Plan.Shards = spec.Part{}, 1 },
		"v1.31.7 · install comes twice, in a (shard 1/2) and in b":                   func(_, b *Report) { b.Cells[0].Kubernetes = "v1.31.7" },
		"b (shard 2/2) tested different contents of ./chart (sha256:1 and sha256:2)": func(_, b *Report) { b.Cells[0].Sources[0].Digest = "sha256:2" },
		"both keep evidence in cells/1":                                              func(_, b *Report) { b.Cells[0].Evidence = "cells/1/logs" },
		"at ../x, which is no folder below cells/":                                   func(_, b *Report) { b.Cells[0].Evidence = "../x" },
		"at cells/../notes, which":                                                   func(_, b *Report) { b.Cells[0].Evidence = "cells/../notes" },
		"at cells/, which":                                                           func(_, b *Report) { b.Cells[0].Evidence = "cells/" },
		"at /cells/x, which":                                                         func(_, b *Report) { b.Cells[0].Evidence = "/cells/x" },
		"at notes, which":                                                            func(_, b *Report) { b.Cells[0].Evidence = "notes" },
	} {
		t.Run(want, func(t *testing.T) {
			a, b := twoShards()
			spoil(&a, &b)
			t.Chdir(filepath.Dir(saved(t, a, b)[0]))
			if _, err := Merge("out", []string{"a", "b"}); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v", err)
			}
			if _, err := os.Stat("out"); err == nil {
				t.Error("out was made")
			}
		})
	}
}

func TestWholeRunsMerge(t *testing.T) {
	at := func(seconds int64) time.Time { return time.Unix(1e9+seconds, 0).UTC() }
	runs := []Report{
		{Profile: "x", Started: at(1000), Seconds: 5, Plan: spec.Part{Digest: "d", Cells: 1, Shard: 1, Shards: 1}, Cells: []Cell{passed("a", 34, "install")}},
		{Profile: "y", Started: at(0), Seconds: 60, Cells: []Cell{passed("a", 30, "install")}, Baseline: &Comparison{}},
		{Profile: "x", Started: at(30), Seconds: 60, Plan: spec.Part{Digest: "e", Cells: 1, Shard: 1, Shards: 1}, Cells: []Cell{passed("a", 30, "drain")}},
	}
	got, err := Merge(t.TempDir(), saved(t, runs...))
	want := Report{SchemaVersion: 1, Started: at(0), Seconds: 95, Cells: []Cell{runs[1].Cells[0], runs[2].Cells[0], runs[0].Cells[0]}}
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
	runs[0].SchemaVersion = 1
	got, err = Merge(t.TempDir(), saved(t, runs[0]))
	if diff := cmp.Diff(runs[0], got, cmpopts.EquateEmpty()); err != nil || diff != "" {
		t.Errorf("alone: %v (-want +got):\n%s", err, diff)
	}
}

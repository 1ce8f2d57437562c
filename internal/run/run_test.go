package run

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/spec"
)

// A faultyObserver panics once the first cell reaches a stage, which is "done" for its result.
type faultyObserver struct{ stage string }

func (o faultyObserver) Step(index int, _ spec.Cell, what string) {
	if index == 0 && what == o.stage {
		panic("at " + what)
	}
}

func (o faultyObserver) Done(index int, _ report.Cell) { o.Step(index, spec.Cell{}, "done") }

// checkout writes a project with this template into a new folder, and moves there.
func checkout(t *testing.T, template string) {
	t.Chdir(t.TempDir())
	t.Setenv("SEATRIAL_CACHE", t.TempDir())
	for name, text := range map[string]string{
		"chart/Chart.yaml":       "{apiVersion: v2, name: mine, version: 1.0.0}",
		"chart/templates/a.yaml": template,
		"matrix.yaml":            "addons: {a: {chart: ./chart, kubernetes: 1.33-1.34}, b: {chart: ./chart, kubernetes: 1.34}}",
	} {
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// ran runs a selection on the api provider. Without the programs in binaries, each cell gets as far as its sources.
func ran(t *testing.T, s spec.Selection, binaries, panicAt string) (r report.Report, out string) {
	t.Helper()
	o := Options{
		Selection: s, Provider: "api", APIBinaries: binaries, Offline: true, Parallel: 1,
		Out: t.TempDir(), Observer: faultyObserver{panicAt},
	}
	cells, err := o.Plan()
	if err == nil {
		_, err = Cells(t.Context(), cells, o)
	}
	if err == nil {
		r, err = report.Read(o.Out)
	}
	if err != nil {
		t.Fatal(err)
	}
	return r, o.Out
}

// brokenPrograms returns a folder whose API server and etcd exit at once.
func brokenPrograms(t *testing.T) string {
	dir := t.TempDir()
	for _, name := range []string{"kube-apiserver", "etcd"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\nexit 1\n"), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

var installOnly = []string{"install"}

func TestAPanicCostsOneCell(t *testing.T) {
	checkout(t, "")
	for _, stage := range []string{"fetch the sources", "create a cluster", "done"} {
		r, _ := ran(t, spec.Selection{Kubernetes: "1.34", Scenarios: installOnly}, brokenPrograms(t), stage)
		const fault = "a fault in Seatrial itself: at "
		if first := r.Cells[0]; first.Verdict != diagnose.Error || !strings.HasPrefix(first.Reason, fault+stage) {
			t.Errorf("%s: got %s: %s", stage, first.Verdict, first.Reason)
		}
		if second := r.Cells[1]; len(second.Sources) == 0 || strings.Contains(second.Reason, fault) {
			t.Errorf("%s: the next cell did not run: %s", stage, second.Reason)
		}
	}
}

func TestShardsOfOtherCheckoutsMergeOnlyWithTheSameContent(t *testing.T) {
	for name, s := range map[string]spec.Selection{"a matrix": {Addons: []string{"a"}}, "a source": {Sources: []string{"./chart"}}} {
		shard := func(shard, template string) string {
			checkout(t, template)
			s.Kubernetes, s.Scenarios, s.Shard = "1.33-1.34", installOnly, shard
			_, out := ran(t, s, brokenPrograms(t), "")
			return out
		}
		first := shard("1/2", "# one")
		if _, err := report.Merge(t.TempDir(), []string{first, shard("2/2", "# one")}); err != nil {
			t.Errorf("%s, the same content: %v", name, err)
		}
		_, err := report.Merge(t.TempDir(), []string{first, shard("2/2", "# two")})
		if err == nil || !strings.Contains(err.Error(), "different contents") {
			t.Errorf("%s, another content: %v", name, err)
		}
	}
}

func TestANarrowedReleaseRunRecordsTheWholeProfile(t *testing.T) {
	checkout(t, "")
	whole := spec.Selection{Profile: "release"}
	narrowed := spec.Selection{Profile: "release", Addons: []string{"b"}, Kubernetes: "1.34", Scenarios: installOnly}
	r, _ := ran(t, narrowed, brokenPrograms(t), "")
	const rows, basicScenarios = 3, 4
	if want := requirement(whole, nil); len(r.Required.Cells) != rows*basicScenarios || r.Required.Digest != want.Digest {
		t.Errorf("got %+v, want %+v", r.Required, want)
	}
	if whole.Set = []string{"x=1"}; requirement(whole, nil).Digest == r.Required.Digest {
		t.Error("other values give the same digest")
	}
}

func TestAReportHasNoFastHashOfTheValues(t *testing.T) {
	checkout(t, "")
	selection := spec.Selection{Profile: "release", Set: []string{"password=48151623"}}
	part, err := selection.Part()
	r, _ := ran(t, selection, brokenPrograms(t), "")
	if err != nil || r.Plan.Digest == part.Digest || r.Required.Digest == part.Digest || len(r.Plan.Digest) < 32 {
		t.Errorf("the plan has %q, the requirement %q, and SHA-256 gives %q: %v", r.Plan.Digest, r.Required.Digest, part.Digest, err)
	}
}

func TestEachCellHasAFolderOfItsOwn(t *testing.T) {
	seen := map[string]spec.Key{}
	for _, k := range []spec.Key{
		{Addon: "a/b"}, {Addon: "a_b"}, {Addon: "A/b"}, {Addon: "a b"}, {Addon: "a/b", Installer: "helm4"},
		{Addon: "a/b", Installer: "helm4", FromInstaller: "helm3"}, {Addon: "a/b", From: "../x"}, {Addon: "a/b", From: "..+x"},
		{Addon: strings.Repeat("a", 300)}, {Addon: strings.Repeat("a", 301)},
	} {
		k.Kubernetes, k.Scenario = "1.34", "install"
		name := strings.ToLower(cellFolder(k))
		if other, taken := seen[name]; taken || len(name) > 200 || strings.Contains(name, "/") {
			t.Errorf("%+v gets %s, like %+v", k, name, other)
		}
		seen[name] = k
	}
	if seen["a_b_1.34_install"].Addon != "a/b" {
		t.Errorf("an ordinary cell lacks its plain name: %v", seen)
	}
}

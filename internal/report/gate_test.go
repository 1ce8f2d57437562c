package report

import (
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/spec"
)

func everyOutput(t *testing.T, r Report) map[string]string {
	all := outputs(t, r)
	all["report.json"] = rendered(t, writeJSON, r)
	return all
}

func TestARunThatTestedNothingDoesNotPass(t *testing.T) {
	idle := as(diagnose.NotApplicable, passed("mine", 30, "install"))
	outOfTime := as(diagnose.Error, passed("mine", 30, "explore"))
	outOfTime.Explored = &Exploration{}
	for name, tc := range map[string]struct {
		r    Report
		exit int
	}{
		"no cell applies":                  {of(idle), 3},
		"the budget has ended":             {of(outOfTime), 3},
		"no change":                        {Report{ChangedSince: "main"}, 0},
		"no cell of the change applies":    {Report{ChangedSince: "main", Cells: []Cell{idle}}, 3},
		"the change is in the other shard": {Report{ChangedSince: "main", Plan: spec.Part{Cells: 1, Shard: 2, Shards: 2}}, 3},
	} {
		all := everyOutput(t, tc.r)
		for output, text := range all {
			if !strings.Contains(text, "Nothing was tested") || strings.Contains(text, "Passed") || strings.Contains(text, ": passed") {
				t.Errorf("%s: %s:\n%s", name, output, text)
			}
		}
		red := strings.Contains(all["junit.xml"], "<error ")
		if tc.r.ExitCode() != tc.exit || red != (tc.exit != 0) || tc.r.outcome() != "Nothing was tested" {
			t.Errorf("%s: %q with the exit status %d, and junit.xml is red: %t", name, tc.r.outcome(), tc.r.ExitCode(), red)
		}
	}
}

func TestOnlyAProofIsCalledPassed(t *testing.T) {
	pass, known := passed("mine", 30, "install"), as(diagnose.Known, failed(31, "leftover", "Secret a/b"))
	withoutPods := known
	withoutPods.Provider = "api"
	for _, tc := range []struct {
		r    Report
		want string
	}{
		{of(pass, known), "Passed"},
		{of(known), "Only known failures"},
		{of(as(diagnose.Partial, pass)), "Partly checked"},
		{of(withoutPods), "Partly checked"},
	} {
		if got := tc.r.outcome(); got != tc.want || tc.r.ExitCode() != 0 {
			t.Errorf("got %q and the exit status %d, want %q and 0", got, tc.r.ExitCode(), tc.want)
		}
	}
}

func obstacles(r Report) string { return strings.Join(r.qualification().Obstacles, "; ") }

func TestAReleaseNeedsItsWholeProfile(t *testing.T) {
	cells := []Cell{passed("a", 30, "install"), passed("a", 31, "install"), passed("b", 30, "install"), passed("b", 31, "install")}
	runs := []Report{release(cells[:2]...), release(cells[2:]...)}
	for i := range runs {
		runs[i].Required.Digest = "d"
		for _, c := range cells {
			runs[i].Required.Cells = append(runs[i].Required.Cells, c.Key())
		}
	}
	if got := obstacles(runs[0]); got != "this report lacks 2 of the release profile's 4 cells: b on 1.30 in install, b on 1.31 in install" {
		t.Errorf("one add-on of two: %q", got)
	}
	if whole, err := Merge(t.TempDir(), saved(t, runs...)); err != nil || !whole.qualification().Qualified {
		t.Errorf("both add-ons: %v, %+v", err, whole.qualification())
	}
	runs[1].Required.Digest = "e"
	if whole, err := Merge(t.TempDir(), saved(t, runs...)); err != nil || !strings.HasPrefix(obstacles(whole), "the matrix, values or flags differ") {
		t.Errorf("another matrix: %v, %+v", err, whole.qualification())
	}
}

func TestAReleaseNeedsRealNodes(t *testing.T) {
	known := as(diagnose.Known, failed(31, "invalid-document", "Release a/b"))
	known.Provider = "api"
	if got := obstacles(release(passed("mine", 30, "install"), known)); got != "mine ran without nodes on 1.31 in install" {
		t.Errorf("got %q", got)
	}
}

func TestMergeComparesInputsAcrossCheckouts(t *testing.T) {
	sources := func(s ...Source) Cell { return Cell{Sources: s} }
	images := func(i ...Image) Cell { return Cell{Images: i} }
	published, built := Image{Name: "x:1", Origin: "upstream", Digest: "1"}, Image{Name: "x:1", Origin: "override", From: "x:dev", Digest: "2"}
	for name, tc := range map[string]struct {
		a, b    Cell
		refused bool
	}{
		"another content":  {sources(Source{Name: "/one", ID: "i", Digest: "1"}), sources(Source{Name: "/two", ID: "i", Digest: "2"}), true},
		"the same content": {sources(Source{Name: "/one", ID: "i", Digest: "1"}), sources(Source{Name: "/two", ID: "i", Digest: "1"}), false},
		"a source for each version": {
			sources(Source{Name: "/old/a.yaml", ID: "i", Digest: "1"}), sources(Source{Name: "/new/a.yaml", ID: "k", Digest: "2"}), false,
		},
		"older reports":            {sources(Source{Name: "/one/chart", Digest: "1"}), sources(Source{Name: "/two/chart", Digest: "2"}), true},
		"another image":            {images(published), images(Image{Name: "x:1", Origin: "archive", Digest: "3"}), true},
		"another build":            {images(built), images(Image{Name: "x:1", Origin: "override", From: "x:dev", Digest: "3"}), true},
		"a build for each version": {images(built), images(Image{Name: "x:1", Origin: "override", From: "x:old", Digest: "3"}), false},
		"an upgrade under one tag": {images(published), images(built), false},
		"the nodes' own":           {images(Image{Name: "p", Origin: "node", Digest: "1"}), images(Image{Name: "p", Origin: "node", Digest: "2"}), false},
	} {
		a, b := twoShards()
		a.Cells[0].Sources, a.Cells[0].Images = tc.a.Sources, tc.a.Images
		b.Cells[0].Sources, b.Cells[0].Images = tc.b.Sources, tc.b.Images
		if _, err := Merge(t.TempDir(), saved(t, a, b)); (err != nil) != tc.refused {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAMergeSaysThatValuesDiffer(t *testing.T) {
	for name, change := range map[string]func(*Cell){
		"by digest":           func(c *Cell) { c.ValuesDigest = "1" },
		"in an older report":  func(c *Cell) { c.Values = json.RawMessage(`{"x": 1}`) },
		"in another scenario": func(c *Cell) { c.ValuesDigest, c.Scenario = "1", "restart" },
	} {
		a, b := release(passed("mine", 30, "install")), release(passed("mine", 31, "install"))
		change(&b.Cells[0])
		merged, err := Merge(t.TempDir(), saved(t, a, b))
		if err != nil {
			t.Fatal(err)
		}
		// A merged report keeps the difference when it is read again.
		if merged, err = Merge(t.TempDir(), saved(t, merged)); err != nil || merged.qualification().Qualified {
			t.Errorf("%s: %v, or qualified", name, err)
		}
		merged.Release = false
		for output, text := range everyOutput(t, merged) {
			if !strings.Contains(text, "the values of mine differ") {
				t.Errorf("%s: %s is silent", name, output)
			}
		}
	}
}

func TestAFilteredSuiteMerges(t *testing.T) {
	a, b := twoShards()
	a.Plan.Cells, b.Plan.Cells, a.Filtered = 4, 4, true
	if _, err := Merge(t.TempDir(), saved(t, a, b)); err != nil {
		t.Errorf("shards: %v", err)
	}
	a.Plan.Shards, b.Plan.Shards, b.Filtered = 1, 1, true
	if _, err := Merge(t.TempDir(), saved(t, a, b)); err != nil {
		t.Errorf("whole runs: %v", err)
	}
}

func TestOnlyTheSameFailureStands(t *testing.T) {
	cell := func(object, file, quote string) Report {
		c := failed(30, "invalid-document", object)
		c.Findings[0].File, c.Findings[0].Evidence = file, []string{"error: " + quote}
		return of(c)
	}
	const release, service = "Release a/b", "Service a/b"
	for name, tc := range map[string]struct {
		before, now Report
		exit        int
	}{
		"another template": {cell(release, "templates/a.yaml", "no kind"), cell(release, "templates/b.yaml", "no kind"), 1},
		"another error":    {cell(release, "templates/a.yaml", "set foo"), cell(release, "templates/a.yaml", "set bar"), 1},
		"another field":    {cell(service, "", "spec.type: Unsupported"), cell(service, "", "spec.ports: Required"), 1},
		"another line":     {cell(release, "", "at (a.yaml:1:3): set foo"), cell(release, "", "at (a.yaml:12:3): set foo"), 0},
		"another checkout": {cell(release, "one/a.yaml", "/one/a.yaml: no kind"), cell(release, "two/a.yaml", "/two/a.yaml: no kind"), 0},
		"a moved object":   {cell(service, "templates/a.yaml", "Required"), cell(service, "templates/b.yaml", "Required"), 0},
	} {
		if got := tc.now.Against(tc.before).ExitCode(); got != tc.exit {
			t.Errorf("%s: the exit status is %d", name, got)
		}
	}
}

func TestTheInstallerIsPartOfACell(t *testing.T) {
	older := failed(30, "crashloop", "Job a/b")
	chosen, helm3, helm4 := older, older, older
	chosen.Installer, chosen.DefaultInstaller, helm3.Installer, helm4.Installer = "helm3", true, "helm3", "helm4"
	if chosen.Name() != older.Name() || of(chosen).Against(of(older)).ExitCode() != 0 {
		t.Errorf("%s is not the cell of an older report", chosen.Name())
	}
	merged, err := Merge(t.TempDir(), saved(t, of(helm4), of(helm3)))
	if err != nil {
		t.Fatal(err)
	}
	wantIn(t, outputs(t, merged.Against(of(older))), map[string][]string{
		"summary":    {"new       mine · 1.30 · install (helm4)", "standing  mine · 1.30 · install (helm3)"},
		"summary.md": {"| Kubernetes | install (helm3) | install (helm4) |"},
	})
	if _, err := Merge(t.TempDir(), saved(t, of(helm3), of(chosen))); err == nil {
		t.Error("Helm 3's cell is merged with itself")
	}
}

func TestGridsShareOneOrderOfColumns(t *testing.T) {
	r := of(
		passed("a", 30, "own"), passed("a", 30, "restart"), passed("a", 31, "install"),
		passed("b", 30, "restart"), passed("b", 30, "install"), passed("b", 30, "own"),
	)
	for _, g := range grids(r) {
		if got := strings.Join(g.Columns, " "); got != "install restart own" {
			t.Errorf("%s has the columns %s", g.Addon, got)
		}
	}
}

func TestWithdrawLeavesNoVerdict(t *testing.T) {
	dir := t.TempDir()
	names := func() string { return strings.Join(slices.Sorted(maps.Keys(contents(t, dir))), " ") }
	if err := Write(dir, mixed()); err != nil {
		t.Fatal(err)
	}
	put(t, filepath.Join(dir, "index.html"), "the user's own")
	if err := Withdraw(dir); err != nil || names() != "index.html report.json.old" {
		t.Errorf("%v; the folder holds %s", err, names())
	}
	if err := CheckFolder(dir); err == nil || !strings.Contains(err.Error(), "holds index.html, which") {
		t.Errorf("the folder is not refused: %v", err)
	}
	if err := Write(dir, mixed()); err == nil || contents(t, dir)["index.html"] != "the user's own" || contents(t, dir)["report.json"] == "" {
		t.Errorf("%v; with the user's page, the folder holds %s", err, names())
	}
	if err := errors.Join(os.Remove(filepath.Join(dir, "index.html")), Write(dir, mixed())); err != nil || strings.Contains(names(), ".old") {
		t.Errorf("%v; after the next report, the folder holds %s", err, names())
	}
}

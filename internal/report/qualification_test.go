package report

import (
	"strings"
	"testing"

	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/spec"
)

// release claims 1.30 and 1.31.
func release(cells ...Cell) Report {
	for i := range cells {
		cells[i].Claimed = []string{"1.30", "1.31"}
	}
	return Report{Release: true, Cells: cells}
}

func TestQualification(t *testing.T) {
	old, newer, extra := passed("mine", 30, "install"), passed("mine", 31, "install"), passed("mine", 31, "restart")
	shard, crash := release(old), failed(31, "crashloop", "Job a/b")
	shard.Plan = spec.Part{Shard: 1, Shards: 2}
	stopped := as(diagnose.Known, crash)
	stopped.Unfinished = true
	part, untried := release(old), newer
	part.Part = true
	untried.TestsNotRun = []string{"Pod a/test"}
	for _, tc := range []struct {
		r    Report
		want string
		exit int
	}{
		{release(old, newer, as(diagnose.NotApplicable, extra), as(diagnose.NotApplicable, passed("mine", 32, "install"))), "", 0},
		{release(old, as(diagnose.Known, crash)), "", 0},
		{release(old, stopped), "a known failure of mine left steps or checks undone on 1.31 in install", 3},
		{release(old, crash), "mine has the verdict fail on 1.31 in install (crashloop)", 1},
		{release(old, crash).Against(of(crash)), "mine has the verdict fail on 1.31 in install (crashloop)", 1},
		{release(as(diagnose.Partial, old), as(diagnose.Partial, newer)), "mine has the verdict partial on 1.30–1.31 in install", 3},
		{release(old, newer, as(diagnose.Skipped, extra)), "mine has the verdict skipped on 1.31 in restart", 3},
		{release(old, newer, as(diagnose.Error, extra)), "mine has the verdict error on 1.31 in restart", 3},
		{release(old), "mine claims 1.30–1.31, but no cell was judged on 1.31", 3},
		{release(old, as(diagnose.NotApplicable, newer)), "mine claims 1.30–1.31, but no cell was judged on 1.31", 3},
		{Report{Release: true, Cells: []Cell{old}}, "mine claims every version, but no cell was judged on 1.15–1.29, 1.31", 3},
		{shard, "this is only shard 1 of 2", 0},
		{part, "this is only a part", 0},
		{release(old, untried), "a test of mine could not be run on 1.31 in install (Pod a/test)", 3},
		{release(), "no cell was judged", 3},
	} {
		word, field := "qualified", `"qualified": true`
		if tc.want != "" {
			word, field = "not qualified", `"qualified": false`
		}
		q := tc.r.qualification()
		if len(q.Obstacles) > 1 || !strings.HasPrefix(strings.Join(q.Obstacles, ""), tc.want) || tc.r.ExitCode() != tc.exit {
			t.Errorf("got %q and exit status %d, want %q and %d", q.Obstacles, tc.r.ExitCode(), tc.want, tc.exit)
		}
		if passed := tc.r.outcome() == "Passed"; passed != q.Qualified {
			t.Errorf("%q: the outcome is %q", tc.want, tc.r.outcome())
		}
		all, says := outputs(t, tc.r), []string{"The release is " + word, tc.want}
		all["report.json"] = rendered(t, writeJSON, tc.r)
		wantIn(t, all, map[string][]string{
			"summary": says, "summary.md": says, "index.html": says, "annotations": says, "compatibility.md": says[:1],
			"junit.xml": {`name="release" value="` + word, tc.want}, "report.json": {field, tc.want},
		})
	}
}

func TestAReleaseListsWhatIsKnownAndUnpublished(t *testing.T) {
	r := release(passed("mine", 30, "install"), as(diagnose.Known, failed(31, "leftover", "Secret a/ca")))
	for i := range r.Cells {
		r.Cells[i].Images = []Image{{Name: "example.com/mine", Public: NotYetPublished}, {Name: "example.com/base", Public: Published}}
	}
	lines := []string{"known failure: mine on 1.31 in install (leftover)", "not yet published: example.com/mine"}
	wantIn(t, outputs(t, r), map[string][]string{
		"summary": {lines[0] + "\n  " + lines[1] + "\nPassed"}, "summary.md": lines, "annotations": lines,
		"index.html": {"<dt>not yet published</dt><dd>example.com/mine</dd></dl>"}, "junit.xml": {`name="not yet published" value="example.com/mine"`},
	})
	r.Release = false
	if text := r.Summary() + rendered(t, writeJSON, r); strings.Contains(text, "qualified") {
		t.Errorf("an ordinary run says:\n%s", text)
	}
}

func TestCompatibility(t *testing.T) {
	pass := func(minor int) Cell { return passed("mine", minor, "install") }
	r := of(
		as(diagnose.NotApplicable, pass(20)), pass(21), pass(22), as(diagnose.NotApplicable, passed("mine", 22, "upgrade")),
		as(diagnose.Known, pass(23)), as(diagnose.Partial, pass(24)), failed(25), passed("mine", 25, "restart"), failed(26), as(diagnose.Error, pass(27)), pass(29),
	)
	for i := range r.Cells {
		r.Cells[i].Claimed = strings.Fields("1.21 1.22 1.23 1.24 1.25 1.26 1.27 1.28 1.29")
	}
	r.Cells = append(r.Cells, as(diagnose.Partial, passed("other", 15, "install")))
	rows := []string{
		"| mine | 1.21–1.29 | 1.21–1.22, 1.29 | 1.23 known to fail in install; 1.24 partial (API server only); " +
			"1.25–1.26 failed in install; 1.27 not judged (error); 1.28 not tested | install, restart |\n",
		"| other | any | none | 1.15 partial (API server only); 1.16–",
	}
	wantIn(t, outputs(t, r), map[string][]string{
		"compatibility.md": rows, "summary.md": rows, "index.html": {"<td>1.21–1.29</td><td>1.21–1.22, 1.29</td><td><div>1.23 known to fail"},
	})
}

func TestAPartFailsTheGateOnlyByItsOwnCells(t *testing.T) {
	part := release(passed("mine", 30, "install"))
	part.Part = true
	if merged, err := Merge(t.TempDir(), saved(t, part)); err != nil || merged.ExitCode() != 3 || merged.outcome() != "Not qualified" {
		t.Errorf("%v; merged without the other parts, it is %q", err, merged.outcome())
	}
	if part.Cells[0].Verdict = diagnose.Partial; part.ExitCode() != 3 {
		t.Errorf("without pods, its exit status is %d", part.ExitCode())
	}
}

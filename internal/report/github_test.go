package report

import (
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/seatrial/seatrial/internal/diagnose"
)

func TestAnnotations(t *testing.T) {
	r := of(passed("mine", 21, "install"))
	r.Cells[0].Findings = []Finding{{Cause: "restarted", Severity: diagnose.SeverityWarning, Object: "Job a/b", Message: "Once."}}
	for minor := 22; minor <= 30; minor++ {
		c := failed(minor, "field-rejected", "Service a/web")
		f := &c.Findings[0]
		f.Path, f.Line, f.Message, f.Hint, c.Again = "my chart/a,b:c%.yaml", 7, "100% wrong,\r\nsee: x", "drop it", "seatrial run"
		lost := as(diagnose.Error, failed(minor, "not-ready", "Job a/lab"))
		lost.Scenario, lost.Reason = "restart", "no engine"
		r.Cells = append(r.Cells, c, lost)
	}
	want := "::error file=my chart/a%2Cb%3Ac%25.yaml,line=7,title=mine%3A field-rejected::" +
		"Service a/web%0AKubernetes from 1.22, in install%0A100%25 wrong,%0Asee: x%0Afix: drop it%0Aagain: seatrial run\n" +
		"::error title=Not judged%3A error::no engine%0Amine · v1.22.0 · restart, mine · v1.23.0 · restart, " +
		"mine · v1.24.0 · restart, mine · v1.25.0 · restart, mine · v1.26.0 · restart and 4 more\n" +
		"::warning title=mine%3A restarted::Job a/b%0AKubernetes 1.21, in install%0AOnce.\n"
	if diff := cmp.Diff(want, rendered(t, annotate, r)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestStepSummary(t *testing.T) {
	appended := func(r Report, earlier int) string {
		dir := t.TempDir()
		put(t, filepath.Join(dir, "step"), strings.Repeat("x", earlier))
		if err := GitHub(r, ".", io.Discard, filepath.Join(dir, "step")); err != nil {
			t.Fatal(err)
		}
		text := contents(t, dir)["step"]
		if len(text) > maxSummary || !strings.HasPrefix(text, strings.Repeat("x", earlier)) {
			t.Errorf("after %d bytes: it has %d, or lost some", earlier, len(text))
		}
		return text[earlier:]
	}
	if got, want := appended(mixed(), 3), "\n\n"+rendered(t, writeMarkdown, mixed()); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	for room := 0; room < 3000; room += 97 {
		text := appended(mixed(), maxSummary-room)
		if strings.Count(text, "```")%2 != 0 || room > 200 && !strings.Contains(text, "# Seatrial: failed") {
			t.Errorf("in %d bytes:\n%s", room, text)
		}
	}
	if text := appended(of(failed(30, "leftover", strings.Repeat("x", maxSummary))), 0); !strings.HasSuffix(text, "see index.html.\n") {
		t.Errorf("it does not say that it is cut: %q", text)
	}
	if err := GitHub(mixed(), ".", io.Discard, t.TempDir()); err == nil || !strings.Contains(err.Error(), "step summary") {
		t.Errorf("to a folder: got %v", err)
	}
}

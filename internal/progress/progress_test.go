package progress

import (
	"errors"
	"io"
	"regexp"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/versions"
)

var (
	cell   = spec.Cell{Addon: "a", Kubernetes: versions.Kubernetes{Minor: 34, Version: "v1.34.0"}, Scenario: &spec.Scenario{Name: "b"}}
	failed = report.Cell{Addon: "a", Kubernetes: "v1.34.0", Scenario: "b", Verdict: diagnose.Fail, Reason: "why"}
)

func finish(t *testing.T, p *Printer) {
	t.Helper()
	if err := p.Close(); err != nil {
		t.Fatal(err)
	}
}

func TestPlainLines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var steps, results strings.Builder
		p := New(Options{Steps: &steps, Results: &results, Total: 1})
		p.Step(0, cell, "boot\x1b[2J")
		p.Step(0, cell, "install")
		time.Sleep(20 * time.Second)
		p.Step(0, cell, "install")
		time.Sleep(40 * time.Second)
		p.Done(0, failed)
		time.Sleep(time.Minute)
		finish(t, p)
		want := `     a · 1.34 · b: boot\x1b[2J
     a · 1.34 · b: install
     a · 1.34 · b: install (25s so far)
     a · 1.34 · b: install (50s so far)
`
		if diff := cmp.Diff(want, steps.String()); diff != "" {
			t.Errorf("steps (-want +got):\n%s", diff)
		}
		if results.String() != failed.Text() {
			t.Errorf("results: %q", results.String())
		}
	})
}

func TestLiveLines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		size := func() (int, int) { return 32, 4 }
		p := start(Options{Total: 3, Brief: true}, screen{steps: &out, results: &out, size: size, colour: true})
		p.Pause(true)
		p.Step(1, cell, "boot")
		p.Step(0, cell, "a step with a long name")
		p.Pause(false)
		p.Done(0, failed)
		time.Sleep(1500 * time.Millisecond)
		finish(t, p)
		const next, back = "\n\x1b[K", "\x1b[2A\r\r\x1b[J"
		want := next + "0 of 3 done, 2 running" + next + "    0s  a · 1.34 · b: a step w…" + back +
			"\x1b[1;31mFAIL\x1b[0m" + strings.TrimPrefix(failed.Headline(), "FAIL") + "\n" +
			next + "1 of 3 done, 1 running" + next + "    0s  a · 1.34 · b: boot" + back +
			next + "1 of 3 done, 1 running" + next + "    1s  a · 1.34 · b: boot" + back
		if diff := cmp.Diff(want, out.String()); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	})
}

func TestResultsDoNotInterleave(t *testing.T) {
	var out strings.Builder
	p := New(Options{Steps: &out, Results: &out, Total: 50})
	var cells sync.WaitGroup
	for i := range 50 {
		cells.Go(func() {
			p.Step(i, cell, "install")
			p.Done(i, failed)
		})
	}
	cells.Wait()
	finish(t, p)
	if n := strings.Count(out.String(), failed.Text()); n != 50 {
		t.Errorf("%d whole results, want 50", n)
	}
}

func TestCloseReportsALostResult(t *testing.T) {
	r, w := io.Pipe()
	if err := r.Close(); err != nil {
		t.Fatal(err)
	}
	p := New(Options{Steps: io.Discard, Results: w})
	p.Done(0, failed)
	if err := p.Close(); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}

func TestNoLineIsAWorkflowCommand(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const text = " ::error::a\n::add-mask::b\r::notice::c ##[error]d"
		var out strings.Builder
		p := New(Options{Steps: &out, Results: &out, Total: 1})
		p.Step(0, spec.Cell{Addon: text, Scenario: &spec.Scenario{Name: text}}, text)
		time.Sleep(reminder + time.Second)
		p.Done(0, report.Cell{Addon: text, Verdict: diagnose.Fail, Reason: text})
		finish(t, p)
		if live := regexp.MustCompile(`(^|[\r\n])\s*::|##\[`); live.MatchString(out.String()) || !strings.Contains(out.String(), "so far") {
			t.Errorf("got:\n%s", out.String())
		}
	})
}

func TestAFindingIsPrintedOnce(t *testing.T) {
	var out strings.Builder
	p := New(Options{Steps: io.Discard, Results: &out, Total: 3})
	for i, tc := range []struct{ scenario, object string }{{"install", "Job a/b"}, {"restart", "Job a/b"}, {"upgrade", "Job a/c"}} {
		result := failed
		result.Scenario = tc.scenario
		result.Findings = []report.Finding{{Cause: "crashloop", Object: tc.object, Message: "It exits.", Hint: "mend it"}}
		p.Done(i, result)
	}
	finish(t, p)
	if text := out.String(); strings.Count(text, "mend it") != 2 || !strings.Contains(text, "crashloop  Job a/b, as in a · v1.34.0 · install\n") {
		t.Errorf("got:\n%s", text)
	}
}

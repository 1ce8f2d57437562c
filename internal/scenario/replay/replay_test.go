package replay

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/scenario"
	"github.com/seatrial/seatrial/internal/spec"
)

var update = flag.Bool("update", false, "write the golden files")

// stepLog is an Observer that lists the steps.
type stepLog struct{ *strings.Builder }

func (stepLog) Progress(string) {}

func (l stepLog) StepDone(name string, _, _ time.Time) { fmt.Fprintln(l, "step:", name) }

// execute compiles the steps for the recorded cluster and a cell with an older release, and runs them.
func execute(t *testing.T, steps []spec.Step, phases []*phase, source scenario.Source, observer scenario.Observer) scenario.Result {
	cell := spec.Cell{Scenario: &spec.Scenario{Steps: steps}, Releases: make([]spec.Release, 2)}
	program := scenario.Compile(cell, phases[len(phases)-1].frames[0].Capabilities, false)[0]
	return (&scenario.Execution{Program: program, Source: source, Observer: observer}).Run(t.Context())
}

// play takes a recording through the loops and the judge, and describes all that came of it.
func play(t *testing.T, archive *txtar.Archive) string {
	t.Helper()
	steps, phases, err := parse(archive)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	synctest.Test(t, func(t *testing.T) {
		source := &player{phases: phases}
		result := execute(t, steps, phases, source, stepLog{&out})
		for _, line := range source.log {
			fmt.Fprintln(&out, "replay:", line)
		}
		if result.NotApplicable != "" {
			fmt.Fprintln(&out, "not applicable:", result.NotApplicable)
		}
		if result.Err != nil {
			fmt.Fprintln(&out, "error:", result.Err)
		}
		for _, f := range result.Findings {
			describe(&out, f, "")
		}
		for _, what := range result.Kept {
			fmt.Fprintln(&out, "kept:", what)
		}
		if result.Unfinished {
			fmt.Fprintln(&out, "unfinished")
		}
		for _, what := range scenario.NotExercised(result.Omissions) {
			fmt.Fprintln(&out, "not exercised:", what)
		}
	})
	return out.String()
}

func describe(out io.Writer, f diagnose.Finding, indent string) {
	severity := "finding"
	if f.Warning {
		severity = "warning"
	}
	fmt.Fprintf(out, "%s%s: %s: %s\n", indent, severity, f.Cause, f.Object)
	lines := []string{f.Message, f.Context}
	for _, line := range f.Evidence {
		lines = append(lines, line.String())
	}
	lines = append(lines, "fix: "+f.Hint)
	if f.File != "" {
		lines = append(lines, fmt.Sprintf("at: %s:%d", f.File, f.Line))
	}
	for _, line := range lines {
		if line != "" {
			fmt.Fprintf(out, "%s  %s\n", indent, line)
		}
	}
	for _, consequence := range f.Consequences {
		describe(out, consequence, indent+"  ")
	}
}

// docs/contributing.md says how to add a recording.
func TestReplay(t *testing.T) {
	files, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(files) == 0 {
		t.Fatalf("there are no recordings (%v)", err)
	}
	for _, file := range files {
		name := strings.TrimSuffix(file, ".txtar")
		t.Run(filepath.Base(name), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(file)
			if err != nil {
				t.Fatal(err)
			}
			got := play(t, archive)
			if *update {
				if err := os.WriteFile(name+".golden", []byte(got), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(name + ".golden")
			if difference := gocmp.Diff(string(want), got); err != nil || difference != "" {
				t.Errorf("(-want +got) %v:\n%s", err, difference)
			}
		})
	}
}

// Recording a replay must give a recording that means the same.
func TestARecordingHoldsAllThatTheLoopsSaw(t *testing.T) {
	original, err := txtar.ParseFile("testdata/running_crashes-install.txtar")
	if err != nil {
		t.Fatal(err)
	}
	steps, phases, err := parse(original)
	if err != nil {
		t.Fatal(err)
	}
	recorder := Record(&player{phases: phases})
	synctest.Test(t, func(t *testing.T) {
		if err := execute(t, steps, phases, recorder, stepLog{new(strings.Builder)}).Err; err != nil {
			t.Error(err)
		}
	})
	again, err := recorder.Archive(steps, bytes.Clone)
	if err != nil {
		t.Fatal(err)
	}
	if difference := gocmp.Diff(play(t, original), play(t, txtar.Parse(again))); difference != "" {
		t.Errorf("(-original +again):\n%s", difference)
	}
}

func TestARecordingIsDecodedStrictly(t *testing.T) {
	for want, timeline := range map[string]string{
		`unknown field "podless"`: "act\nframe 2026-01-01T00:00:00Z\nadd /podless true\n",
		"unknown line":            "act\nskip\n",
	} {
		archive := txtar.Parse([]byte("-- steps.yaml --\n- install: {}\n-- timeline --\n" + timeline))
		if _, _, err := parse(archive); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// progressLog is an Observer that lists the progress lines.
type progressLog struct{ stepLog }

func (l progressLog) Progress(what string) { fmt.Fprintln(l, what) }

func TestTheProgressLineSaysWhatIsWrongWhileTheInstallerWaits(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/running_missing-secret-install.txtar")
	if err != nil {
		t.Fatal(err)
	}
	steps, phases, err := parse(archive)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	synctest.Test(t, func(t *testing.T) { execute(t, steps, phases, &player{phases: phases}, progressLog{stepLog{&out}}) })
	if waiting, _, _ := strings.Cut(out.String(), "expect installed"); !strings.Contains(waiting, `secret "sample-licence" not found`) {
		t.Errorf("the lines are:\n%s", out.String())
	}
}

func TestTheProgressLineNamesNoCauseWhileAHealthyAddonStarts(t *testing.T) {
	for _, name := range []string{"lookalike_slow-starter-install", "lookalike_live-apiservice-install"} {
		archive, err := txtar.ParseFile("testdata/" + name + ".txtar")
		if err != nil {
			t.Fatal(err)
		}
		_, phases, err := parse(archive)
		if err != nil {
			t.Fatal(err)
		}
		var lines string
		for _, phase := range phases {
			for _, frame := range phase.frames {
				lines += diagnose.Judge(frame, nil).Awaited() + "\n"
			}
		}
		if strings.Contains(lines, " shows ") || !strings.Contains(lines, "Deployment sample-system/sample-admission is starting") {
			t.Errorf("%s: the lines are:\n%s", name, lines)
		}
	}
}

package run

import (
	"encoding/json"
	"errors"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/source"
	"github.com/seatrial/seatrial/internal/spec"
)

// unstarted returns a lab that has no pool, for that reason, and a cell with one --set argument.
func unstarted(t *testing.T, set, reason string) (*lab, spec.Cell) {
	o := Options{Selection: spec.Selection{Sources: []string{"../../fixtures/sample/chart"}, Kubernetes: "1.34", Set: []string{set}}}
	cells, err := o.Plan()
	if err != nil {
		t.Fatal(err)
	}
	sources, err := source.Open(source.Options{CacheDir: t.TempDir(), Offline: true})
	if err != nil {
		t.Fatal(err)
	}
	return &lab{options: o, sources: sources, noPool: errors.New(reason)}, cells[0]
}

const canary = "canary-9Xk4"

func TestACellThatNeverStartsLeaksNoValue(t *testing.T) {
	l, cell := unstarted(t, "auth.password="+canary, "no engine takes "+canary)
	result := l.runCell(t.Context(), cell, "", func(string) {})
	text, _ := json.Marshal(result)
	if result.Verdict != report.Error || result.Reason != "no engine takes [redacted]" ||
		!strings.Contains(result.Again, "auth.password=[redacted]") || strings.Contains(string(text), canary) {
		t.Errorf("got %s", text)
	}
}

func TestTheReportedValuesHoldNoSecret(t *testing.T) {
	l, cell := unstarted(t, "auth.password="+canary+",auth.user=somebody", "")
	r := &cellRun{lab: l, cell: cell}
	var err error
	if r.packages, err = l.fetch(t.Context(), cell); err != nil {
		t.Fatal(err)
	}
	r.learnSecrets()
	r.conclude(nil)
	if got := string(r.result.Values); got != `{"auth":{"password":"[redacted]","user":"somebody"}}` {
		t.Errorf("the values are %s", got)
	}
}

func TestAShellReadsTheRepeatCommandAsItWasGiven(t *testing.T) {
	const set = "note=it's $(echo a) `echo b` $HOME; echo c"
	l, cell := unstarted(t, set, "no engine")
	again := l.runCell(t.Context(), cell, "", func(string) {}).Again
	words, err := exec.CommandContext(t.Context(), "sh", "-c", `seatrial() { printf '%s\n' "$@"; }; `+again).Output()
	if err != nil || !slices.Contains(strings.Split(string(words), "\n"), set) {
		t.Errorf("%s is read as\n%s(%v)", again, words, err)
	}
}

package run

import (
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/install/installers"
	"github.com/seatrial/seatrial/internal/redact"
	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/source"
	"github.com/seatrial/seatrial/internal/spec"
)

// unstarted returns an environment that has no pool, for that reason, and a cell with one --set argument.
func unstarted(t *testing.T, set, reason string) (*environment, spec.Cell) {
	o := Options{Selection: spec.Selection{Sources: []string{"../../fixtures/sample/chart"}, Kubernetes: "1.34", Set: []string{set}}}
	cells, err := o.Plan()
	if err != nil {
		t.Fatal(err)
	}
	sources, err := source.Open(source.Options{CacheDir: t.TempDir(), Offline: true})
	if err != nil {
		t.Fatal(err)
	}
	return &environment{options: o, sources: sources, openPackage: installers.Open, noPool: errors.New(reason)}, cells[0]
}

const canary = "canary-9Xk4"

func TestACellThatNeverStartsLeaksNoValue(t *testing.T) {
	l, cell := unstarted(t, "auth.password="+canary, "no engine takes "+canary)
	result := l.runCell(t.Context(), cell, "", func(string) {}, nil)
	text, _ := json.Marshal(result)
	if result.Verdict != diagnose.Error || result.Reason != "no engine takes [redacted]" ||
		!strings.Contains(result.Again, "auth.password=[redacted]") || strings.Contains(string(text), canary) {
		t.Errorf("got %s", text)
	}
}

func TestTheReportedValuesHoldNoSecret(t *testing.T) {
	l, cell := unstarted(t, "auth.password="+canary+",auth.user=somebody", "")
	r := l.newCellRun(cell, func(string) {})
	var err error
	if r.packages, err = l.fetch(t.Context(), cell); err != nil {
		t.Fatal(err)
	}
	r.learnSecrets()
	r.conclude()
	if got := string(r.result.Values); got != `{"auth":{"password":"[redacted]","user":"somebody"}}` {
		t.Errorf("the values are %s", got)
	}
}

func TestValuesThatAreMaskedAlikeDifferInTheirDigests(t *testing.T) {
	conclude := func(set string) report.Cell {
		l, cell := unstarted(t, set, "")
		r := l.newCellRun(cell, func(string) {})
		var err error
		if r.packages, err = l.fetch(t.Context(), cell); err != nil {
			t.Fatal(err)
		}
		r.learnSecrets()
		r.conclude()
		return r.result
	}
	a, b := conclude("adminPassword=48151623"), conclude("adminPassword=48151624")
	if string(a.Values) != `{"adminPassword":"[redacted]"}` || strings.Contains(a.Again, "48151623") {
		t.Errorf("the values are %s, and the command is %s", a.Values, a.Again)
	}
	if len(a.ValuesDigest) < 32 || a.ValuesDigest == b.ValuesDigest || a.ValuesDigest != conclude("adminPassword=48151623").ValuesDigest {
		t.Errorf("the digests are %q and %q", a.ValuesDigest, b.ValuesDigest)
	}
}

func TestTheRepeatCommandHasNoQuery(t *testing.T) {
	l, cell := unstarted(t, "replicas=2", "no engine")
	l.options.Selection.UpgradeFrom = "https://example.test/a.yaml?id=" + canary
	again := l.runCell(t.Context(), cell, "", func(string) {}, nil).Again
	if !strings.Contains(again, "--set replicas=2 ") || !strings.Contains(again, "a.yaml?id=[redacted]") {
		t.Errorf("the command is %s", again)
	}
}

func TestAFindingNamesAnObjectWhoseNameIsInASecret(t *testing.T) {
	r := &cellRun{redactor: new(redact.Redactor)}
	r.redactor.Learn("mine-web")
	r.redactor.Learn("mine-system")
	object := evidence.Ref{Kind: "Deployment", Namespace: "mine-system", Name: "mine-web"}
	got := r.finding(graded(diagnose.Finding{Object: object, Message: `"mine-web" is invalid`}))
	if got.Object != "Deployment mine-system/mine-web" || got.Message != `"mine-web" is invalid` {
		t.Errorf("the finding is %+v", got)
	}
}

func TestAShellReadsTheRepeatCommandAsItWasGiven(t *testing.T) {
	const dir = "it's $(echo a) `echo b` $HOME; echo c"
	l, cell := unstarted(t, "replicas=2", "no engine")
	l.options.ImageDirs = []string{dir}
	again := l.runCell(t.Context(), cell, "", func(string) {}, nil).Again
	words, err := exec.CommandContext(t.Context(), "sh", "-c", `seatrial() { printf '%s\n' "$@"; }; `+again).Output()
	if err != nil || !slices.Contains(strings.Split(string(words), "\n"), dir) {
		t.Errorf("%s is read as\n%s(%v)", again, words, err)
	}
}

func TestFindingsAreRedactedBeforeTheyAreCut(t *testing.T) {
	r := &cellRun{redactor: new(redact.Redactor)}
	r.redactor.Learn("canary-canary")
	leak := diagnose.Finding{Message: "canary-canary", Evidence: []diagnose.Line{{Label: "error", Text: strings.Repeat("x", longestLine-8) + "canary-canary" + strings.Repeat("y", 50)}}}
	root := leak
	root.Consequences = []diagnose.Finding{leak}
	if got := fmt.Sprintf("%+v", r.finding(graded(root))); strings.Contains(got, "canary") || strings.Contains(got, "yyy") {
		t.Errorf("the finding is %s", got)
	}
}

func graded(f diagnose.Finding) diagnose.Graded {
	return diagnose.Decide(diagnose.Outcome{Findings: []diagnose.Finding{f}}, diagnose.Policy{}).Findings[0]
}

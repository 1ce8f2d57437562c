package scenario

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/internal/install"
)

// simulatedTests are a chart's tests, and what became of them.
type simulatedTests struct {
	text string
	err  error
	// ran has the name of each test, as often as it was run.
	ran []string
}

// A simulatedHelm is an installer whose package has tests.
type simulatedHelm struct {
	simulatedInstaller
	tests *simulatedTests
}

func (h simulatedHelm) Render(s *install.Session, p *install.Package) install.Render {
	tests, _ := h.Tests(s)
	return install.Render{Documents: slices.Concat(h.simulatedInstaller.Render(s, p).Documents, tests)}
}

func (h simulatedHelm) Install(s *install.Session, p *install.Package, _ install.Render) error {
	return h.simulatedInstaller.Install(s, p, h.simulatedInstaller.Render(s, p))
}

func (h simulatedHelm) Tests(*install.Session) ([]install.Document, error) {
	tests := install.Parse(install.File{Name: "tests.yaml", Text: "# YAML\n" + h.tests.text})
	for i := range tests {
		tests[i].Hooks = []string{"test"}
	}
	return tests, nil
}

func (h simulatedHelm) Test(s *install.Session, except []string) error {
	tests, _ := h.Tests(s)
	tests = slices.DeleteFunc(tests, func(d install.Document) bool { return slices.Contains(except, d.Name) })
	for _, d := range tests {
		h.tests.ran = append(h.tests.ran, d.Name)
	}
	return errors.Join(h.simulatedInstaller.Install(s, nil, install.Render{Documents: tests}), h.tests.err)
}

func TestTheChartsOwnTests(t *testing.T) {
	forWindows := strings.Replace(job("Job", "fail"), "restartPolicy:", "nodeSelector: {kubernetes.io/os: windows}, restartPolicy:", 1)
	for name, c := range map[string]struct {
		simulation
		tests simulatedTests
		runs  int
	}{
		"one that passes":     {simulation{steps: "install"}, simulatedTests{text: job("Job", "succeed")}, 1},
		"one that fails":      {simulation{steps: "install", want: "test-failed"}, simulatedTests{text: job("Job", "fail"), err: errors.New("job work failed")}, 1},
		"one for another OS":  {simulation{steps: "install", notExercised: "only on Windows"}, simulatedTests{text: forWindows}, 0},
		"a step with no test": {simulation{steps: "[install, {expect: installed}, test]", notExercised: "has no tests"}, simulatedTests{}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			c.simulation.tests = &c.tests
			c.check(t)
			if len(c.tests.ran) != c.runs {
				t.Errorf("ran %v, want %d runs", c.tests.ran, c.runs)
			}
		})
	}
}

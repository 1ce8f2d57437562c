package spec

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

// examplePattern finds a YAML example, whose first line is a comment with its file name.
var examplePattern = regexp.MustCompile("(?s)```yaml\n(?:# (\\S+)\n)?(.*?)```")

func readPage(t *testing.T, page string) string {
	t.Helper()
	text, err := os.ReadFile("../../docs/" + page)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// unreleased is the history of a project that has had no release.
type unreleased struct{ History }

func (unreleased) LastRelease(_, _ []string) (Previous, error) {
	return Previous{None: "it is new"}, nil
}

func TestNothingReleasedYet(t *testing.T) {
	project(t, nil)
	s := Selection{Sources: list("chart"), UpgradeFrom: "previous", Scenarios: list("upgrade stale-upgrade"), History: unreleased{}}
	cells := mustPlan(t, s)
	equal(t, "upgrade", cells[0].NotApplicable, "")
	equal(t, "why", cells[0].NoPrevious, "it is new")
	equal(t, "stale-upgrade", cells[1].NotApplicable, "there is no older release: it is new")
}

// TestExamplesLoad plans each matrix of a page, beside the page's other files.
func TestExamplesLoad(t *testing.T) {
	for _, page := range list("matrix.md addons.md chart-testing.md ../README.md") {
		t.Run(page, func(t *testing.T) {
			beside := files{"charts/mine/Chart.yaml": "name: mine", "smoke-job.yaml": podYAML, "deploy/mine.yaml": podYAML, "failover.yaml": scenarioYAML}
			beside["charts/mine/ci/tls-values.yaml"] = "tls: true"
			var matrices []string
			for _, example := range examplePattern.FindAllStringSubmatch(readPage(t, page), -1) {
				switch path, text := example[1], example[2]; {
				case path == "matrix.yaml":
					matrices = append(matrices, text)
				case path == "" || strings.Count(readPage(t, page), path) < 2:
					t.Errorf("no matrix uses this example:\n%s", text)
				default:
					beside[path] = text
				}
			}
			if len(matrices) == 0 {
				t.Fatal("the page has no matrix")
			}
			for _, text := range matrices {
				project(t, overlay(beside, files{"matrix.yaml": text}))
				m, err := Selection{}.matrix()
				if err != nil {
					t.Fatal(err)
				}
				mustPlan(t, Selection{Addons: namesOf(m.Addons), Kubernetes: "1.15-latest", Scenarios: list("all"), History: unreleased{}})
				for _, profile := range namesOf(m.Profiles) {
					mustPlan(t, Selection{Profile: profile})
				}
			}
		})
	}
}

func TestThePageNamesEveryBuiltinAddon(t *testing.T) {
	for addon, definition := range builtinAddons() {
		for _, name := range append(namesOf(definition.Variants), string(addon)) {
			if !strings.Contains(readPage(t, "addons.md"), "`"+name+"`") {
				t.Errorf("addons.md does not name %s", name)
			}
		}
	}
}

func TestScenarioPages(t *testing.T) {
	overview, language := readPage(t, "scenarios.md"), readPage(t, "writing-scenarios.md")
	for _, s := range Builtin() {
		if want := "### " + s.Name + "\n\n- **Does:** " + s.Does + "\n- **Catches:** " + s.Catches + "\n- **Passes:** " + s.Passes + "\n"; !strings.Contains(overview, want) {
			t.Errorf("scenarios.md lacks:\n%s", want)
		}
	}
	example := examplePattern.FindStringSubmatch(language)
	project(t, files{"chart/Chart.yaml": "name: mine", example[1]: example[2]})
	if cells := mustPlan(t, Selection{Sources: list("./chart"), Scenarios: list("./" + example[1])}); len(cells[0].Scenario.Steps) != 8 {
		t.Errorf("the example has %d steps", len(cells[0].Scenario.Steps))
	}
}

package spec

import (
	"fmt"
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

func TestTheGuidesMatricesLoad(t *testing.T) {
	matrices := 0
	for _, example := range examplePattern.FindAllStringSubmatch(readPage(t, "guide.md"), -1) {
		if example[1] == "index.yaml" {
			continue // Package source loads it.
		}
		matrices++
		project(t, files{
			"charts/mine/Chart.yaml": "name: mine", "smoke-job.yaml": podYAML, "matrix.yaml": example[2],
			"config/default/kustomization.yaml": "", "config/samples/a.yaml": podYAML,
		})
		m, err := Selection{}.matrix()
		if err != nil {
			t.Fatal(err)
		}
		mustPlan(t, Selection{Addons: namesOf(m.Addons), Kubernetes: "1.15-latest", Scenarios: list("all"), History: unreleased{}})
		for _, profile := range append(namesOf(m.Profiles), "") {
			if len(mustPlan(t, Selection{Profile: profile, History: unreleased{}})) == 0 {
				t.Errorf("the profile %q has no cells:\n%s", profile, example[2])
			}
		}
	}
	if matrices == 0 {
		t.Error("the guide has no matrix")
	}
}

func TestTheGuideNamesEveryBuiltinAddon(t *testing.T) {
	for addon, definition := range builtinAddons() {
		for _, name := range append(namesOf(definition.Variants), string(addon)) {
			if !strings.Contains(readPage(t, "guide.md"), "`"+name+"`") {
				t.Errorf("guide.md does not name %s", name)
			}
		}
	}
}

func TestScenarioPage(t *testing.T) {
	page := readPage(t, "scenarios.md")
	var rows []string
	for _, s := range Builtin() {
		rows = append(rows, fmt.Sprintf("| [`%s`](../scenarios/%[1]s.yaml) | %s |", s.Name, s.Does))
	}
	for _, fault := range Faults() {
		rows = append(rows, fmt.Sprintf("| `%s` | ", fault))
	}
	for _, check := range Checks() {
		rows = append(rows, fmt.Sprintf("| `%s` | ", check))
	}
	for _, row := range rows {
		if !strings.Contains(page, "\n"+row) {
			t.Errorf("scenarios.md lacks:\n%s", row)
		}
	}
	example := examplePattern.FindStringSubmatch(page)
	project(t, files{"chart/Chart.yaml": "name: mine", example[1]: example[2]})
	if cells := mustPlan(t, Selection{Sources: list("./chart"), Scenarios: list("./" + example[1])}); len(cells[0].Scenario.Steps) != 8 {
		t.Errorf("the example has %d steps", len(cells[0].Scenario.Steps))
	}
}

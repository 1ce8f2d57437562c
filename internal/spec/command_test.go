package spec

import (
	"io/fs"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/seatrial/seatrial/addons"
	"github.com/seatrial/seatrial/scenarios"
)

func TestTheFormsOfACommand(t *testing.T) {
	for form, want := range map[string]Command{
		`[./check.sh, "a b", 1.30, true]`:              {Args: commandLine{"./check.sh", "a b", "1.30", "true"}},
		`./check.sh 'a b' "c\nd" e\ f '' $HOME * \; x`: {Args: commandLine{"./check.sh", "a b", `c\nd`, "e f", "", "$HOME", "*", ";", "x"}},
		`get 'a && b' "c | \" ;" /?d=1&e=2`:            {Args: commandLine{"get", "a && b", `c | " ;`, "/?d=1&e=2"}},
		`"get \\\n  pods\n"`:                           {Args: commandLine{"get", "pods"}},
		`{command: go test, env: {N: 1}, timeout: 5m, dir: e2e}`: {
			Args: commandLine{"go", "test"}, Env: map[string]string{"N": "1"}, Timeout: 5 * time.Minute, Dir: "e2e",
		},
	} {
		dir := project(t, files{
			"matrix.yaml": "addons: {mine: {use: ./sub/mine.yaml}}", "sub/e2e/a": "",
			"sub/mine.yaml": "command: " + form + "\nsmoke:\n  run: " + form,
			"sub/own.yaml":  "steps:\n- install\n- run: " + form,
		})
		want.Base, want.Dir = filepath.Join(dir, "sub"), filepath.Join(dir, "sub", want.Dir)
		cell := planOne(t, "mine", "1.34", "./sub/own.yaml")
		equal(t, "the source "+form, *cell.Current().Command.Install, want)
		equal(t, "the smoke "+form, *cell.Current().Smoke.Run, want)
		equal(t, "the step "+form, *cell.Scenario.Steps[1].Run, want)
	}
}

func TestMistakesInACommand(t *testing.T) {
	for keys, want := range map[string]string{
		`command: ""`:             "this needs a command",
		`command:`:                `"install" is required`,
		`command: {uninstall: x}`: `"install" is required`,
		`command: "x 'open"`:      "quote that is not closed",
		`command: a && b`:         `unquoted &&, but no shell runs it`,
		`command: a 'b'|c`:        `[sh, -c, "`,
		`command: a; b`:           "unquoted ;",
		`command: a & b`:          "unquoted &,",
		`command: {install: x, uninstall: {command: "a\nb"}}`: "unquoted line break",
		`chart: chart, smoke: {run: a || b}`:                  "unquoted ||",
		`command: {command: x, dir: absent}`:                  "absent does not exist",
		`command: {command: x, env: {KUBECONFIG: /k}}`:        "env cannot set KUBECONFIG",
		`command: x, chart: chart`:                            "give only one of",
		`command: x, values: {a: 1}`:                          "only a chart takes values",
		`command: "x {version}"`:                              "needs the add-on's version",
		`command: x, upgradeFrom: 1.0.0`:                      "has no {version}",
		`chart: chart, smoke: {run: }`:                        `"command" is required`,
		`chart: chart, smoke: {run: x, pods: 1}`:              "smoke needs a workload",
		`use: "https://example.test/has-a-command.yaml"`:      "example.test",
	} {
		project(t, files{"matrix.yaml": "addons: {mine: {" + keys + " }}"})
		refused(t, Selection{}, want)
	}
}

func TestATestIsACheckOnlyAfterAnInstall(t *testing.T) {
	project(t, files{
		"matrix.yaml": "addons: {mine: {chart: chart}}",
		"tests.yaml":  "steps: [install, test]", "early.yaml": "steps: [run: x, install]", "nothing.yaml": "steps: [test, install, test]",
	})
	if steps := planOne(t, "mine", "1.34", "./tests.yaml").Scenario.Steps; steps[1].Test == nil {
		t.Errorf("the steps are %+v", steps)
	}
	refused(t, Selection{Scenarios: list("./early.yaml")}, "expects nothing after the install")
	refused(t, Selection{Scenarios: list("./nothing.yaml")}, "nothing is installed at this step")
}

func TestWhatAppliesToAnAddonThatACommandInstalls(t *testing.T) {
	project(t, files{
		"matrix.yaml": `addons: {bare: {command: x}, whole: {command: {install: x, uninstall: y}, requires: [{command: ./tools/base}]}}`,
		"synced.yaml": "steps: [install: {via: gitops}, expect: installed]",
	})
	for _, c := range []struct {
		addon, scenario string
		applies         bool
	}{
		{"bare", "install", true}, {"bare", "upgrade", true}, {"bare", "uninstall", false}, {"whole", "uninstall", true},
		{"whole", "gitops", false}, {"whole", "./synced.yaml", false}, {"whole", "renamed", false},
	} {
		if why := planOne(t, c.addon, "1.34", c.scenario).NotApplicable; (why == "") != c.applies {
			t.Errorf("%s in %s: %q", c.addon, c.scenario, why)
		}
	}
	equal(t, "the prerequisite's name", planOne(t, "whole", "1.34", "install").Requires[0].Name, "base")
}

func TestACommandTakesTheVersionOfEachRelease(t *testing.T) {
	project(t, files{"matrix.yaml": `addons: {mine: {version: v2.0.0, upgradeFrom: v1.0.0, command: [x, "{semver}", "${version}"]}}`})
	cell := planOne(t, "mine", "1.34", "upgrade")
	equal(t, "the old release", cell.Older().Command.Install.Args, commandLine{"x", "1.0.0", "${version}"})
	equal(t, "the new release", cell.Current().Command.Install.Args, commandLine{"x", "2.0.0", "${version}"})
}

func TestACommandsSourcesAreTheFilesThatItNames(t *testing.T) {
	dir := project(t, files{"tool": "", "matrix.yaml": `addons: {mine: {command: ./tool install . /dev/null --from=chart pod.yaml pod.yaml}}`})
	equal(t, "the sources", planOne(t, "mine", "1.34", "install").Current().Sources(), []Source{
		{Path: filepath.Join(dir, "tool")}, {Path: filepath.Join(dir, "chart")}, {Path: filepath.Join(dir, "pod.yaml")},
	})
}

func TestAPlansDigestCoversACommandButNotItsFolder(t *testing.T) {
	digest := func(command string) string {
		project(t, files{"matrix.yaml": "addons: {mine: {command: " + command + ", smoke: {run: ./check}}}"})
		part, err := Selection{}.Part()
		if err != nil {
			t.Fatal(err)
		}
		return part.Digest
	}
	if first, again, other := digest("./tool a"), digest("./tool a"), digest("./tool b"); first != again || first == other {
		t.Errorf("one command gives %s and %s, and another %s", first, again, other)
	}
}

func TestOnlyTheUsersFilesNameACommand(t *testing.T) {
	key := regexp.MustCompile(`\b(run|command):`)
	for _, builtin := range []fs.FS{addons.Files, scenarios.Files} {
		names, err := fs.Glob(builtin, "*")
		if err != nil || len(names) == 0 {
			t.Fatalf("nothing is compiled in: %v", err)
		}
		for _, name := range names {
			if data, err := fs.ReadFile(builtin, name); err != nil || key.Match(data) {
				t.Errorf("%s names a command (%v)", name, err)
			}
		}
	}
	// A file at an address is a manifest, whatever it holds.
	project(t, files{"matrix.yaml": `addons: {mine: {chart: chart, requires: ["https://example.test/other.addon.yaml"]}}`})
	if required := planOne(t, "mine", "1.34", "install").Requires[0]; len(required.Manifests) != 1 {
		t.Errorf("the prerequisite is %+v", required)
	}
}

package spec

import (
	"slices"
	"testing"
	"time"

	"github.com/seatrial/seatrial/internal/manifest"
)

func TestShortForms(t *testing.T) {
	dir := project(t, files{"tests/pod.yaml": podYAML, "tests/my own.yaml": `
steps:
  - install
  - install:
  - install: {}
  - expect: installed
  - expect: [stable, ready, stable]
  - apply: ./pod.yaml
  - inject: admission-down
  - {expect: {checks: everyday, throughout: 1m}, continue: true}
  - heal: admission-down
  - upgrade: {values: {a: 1}}
  - rollback
  - uninstall
`})
	got := mustPlan(t, Selection{Sources: list("chart"), Scenarios: []string{"tests/my own.yaml"}})[0].Scenario
	equal(t, "scenario", got, &Scenario{Version: 1, Name: "my-own", Path: dir + "/tests/my own.yaml", Steps: []Step{
		{Install: &Install{}}, {Install: &Install{}}, {Install: &Install{}},
		{Expect: &Expect{Checks: []Check{"ready", "stable", "objects", "smoke", "unrelated", "webhooks", "apiservices", "services"}}},
		{Expect: &Expect{Checks: []Check{"stable", "ready"}}},
		{Apply: &Manifest{dir + "/tests/pod.yaml", []Object{{"apiVersion": "v1", "kind": "Pod", "metadata": values{"name": "a"}}}}},
		{Inject: AdmissionDown},
		{Expect: &Expect{Checks: []Check{"everyday"}, Throughout: time.Minute}, Continue: true},
		{Heal: AdmissionDown},
		{Upgrade: &Upgrade{Values: values{"a": 1.0}}}, {Rollback: &Rollback{}}, {Uninstall: &Uninstall{}},
	}})
}

func TestMistakesInAScenario(t *testing.T) {
	for steps, want := range map[string]string{
		"instal":                                     `unknown key "instal"; did you mean "install"?`,
		"{continue: true}":                           "this step has no action",
		"{install: {}, expect: ready}":               "a step has one action, but this one has install and expect",
		"install: {release: prevous}":                `unknown release "prevous"; did you mean "previous"?`,
		"install: {withhold: true}":                  `withhold needs "forEach: prerequisite"`,
		"inject":                                     "inject needs a fault",
		"inject: pod-killed":                         `unknown fault "pod-killed"; did you mean "pods-killed"?`,
		"heal: admission-down":                       "admission-down cannot be healed: it is not injected",
		"inject: pods-killed, heal: pods-killed":     "pods-killed cannot be healed: it is over",
		"inject: node-drained, inject: node-drained": "node-drained is already injected",
		"inject: node-drained, heal: node-drained, heal: node-drained": "node-drained cannot be healed",
		"upgrade":                         "nothing is installed",
		"install, uninstall, uninstall":   "nothing is installed",
		"install, rollback":               "no upgrade comes before",
		"apply":                           "apply needs a file or objects",
		"apply: pods.yaml":                "pods.yaml does not exist; did you mean pod.yaml?",
		"expect: redy":                    `unknown check "redy"; did you mean "ready"?`,
		"expect: {within: 5s}":            "this step expects nothing",
		"expect: {refused: {message: a}}": `"object" is required`,
		"expect: {objects: {apiVersion: v1, kind: Pod, where: '1 + 1'}}": `bad CEL: "1 + 1" gives int`,
	} {
		t.Run(steps, func(t *testing.T) {
			project(t, files{"own.yaml": "version: 1\nsteps: [" + steps + ", expect: ready]\n"})
			refused(t, Selection{Sources: list("chart"), Scenarios: list("own.yaml")}, "own.yaml:2: "+want)
		})
	}
	for steps, want := range map[string]string{
		"expect: installed":                                    "never installs the add-on",
		"apply: pod.yaml, expect: ready":                       "never installs the add-on",
		"expect: everyday, install":                            "expects nothing after the install",
		"install: {withhold: true}, expect: ready":             "could pass with nothing installed",
		"install: {release: previous}, expect: ready":          "checks only the upgradeFrom release",
		"install: {release: previous}, expect: ready, upgrade": "checks only the upgradeFrom release",
	} {
		project(t, files{"own.yaml": "forEach: prerequisite\nsteps: [" + steps + "]\n"})
		refused(t, Selection{Sources: list("chart"), UpgradeFrom: "old", Scenarios: list("own.yaml")}, want)
	}
	project(t, files{"idle.yaml": "steps: [install]"})
	refused(t, Selection{Sources: list("chart"), Scenarios: list("idle.yaml")}, "idle.yaml:1: this scenario expects nothing")
}

func TestBuiltinScenarios(t *testing.T) {
	builtin := Builtin()
	equal(t, "the first scenario", builtin[0].Name, "install")
	for _, s := range builtin {
		if s.Does == "" || s.Catches == "" || s.Passes == "" || s.Path != "" {
			t.Errorf("%s lacks a line of its description, or has a path", s.Name)
		}
		if slices.Contains(s.Needs, NeedValues) && s.ValuesHint == "" {
			t.Errorf("%s needs values, and does not say which", s.Name)
		}
	}
}

func TestGroupsTakeInTheMatrixsOwnScenarios(t *testing.T) {
	project(t, files{
		"own.yaml": "group: slow\n" + scenarioYAML, "aside.yaml": scenarioYAML,
		"matrix.yaml": "kubernetes: 1.30\nscenarios: own.yaml\naddons: {a: {chart: chart}}\nprofiles: {p: {scenarios: aside.yaml}}",
	})
	equal(t, "all", len(mustPlan(t, Selection{Scenarios: list("all install")})), inAll()+1)
	equal(t, "by name", len(mustPlan(t, Selection{Scenarios: list("all openshift second-release")})), inAll()+3)
	equal(t, "slow", listed(mustPlan(t, Selection{Scenarios: list("slow")})), "a 1.30 own")
}

func TestApplyTakesAFolder(t *testing.T) {
	project(t, files{
		"objects/b.yml": podYAML, "objects/a.json": `{"apiVersion": "v1", "kind": "Secret"}`,
		"objects/README.md": "# no", "objects/below/c.yaml": podYAML, "empty/README.md": "",
		"own.yaml":    "steps: [install, apply: objects, expect: ready]",
		"matrix.yaml": "scenarios: own.yaml\naddons: {a: {chart: chart, smoke: objects}, b: {chart: chart, smoke: empty}}",
	})
	c := mustPlan(t, Selection{Addons: list("a")})[0]
	want := []Object{{"apiVersion": "v1", "kind": "Secret"}, {"apiVersion": "v1", "kind": "Pod", "metadata": values{"name": "a"}}}
	equal(t, "the step's objects", c.Scenario.Steps[1].Apply.Objects, want)
	equal(t, "the smoke's objects", c.Current().Smoke.Objects, want)
	refused(t, Selection{Addons: list("b")}, "empty holds no objects")
}

func TestOwnScenarioWinsOverABuiltin(t *testing.T) {
	project(t, files{
		"install.yaml": scenarioYAML, "own.yaml": "group: restart\n" + scenarioYAML, "twin.yaml": "name: install\n" + scenarioYAML,
		"matrix.yaml": "{scenarios: ./own.yaml, addons: {mine: {chart: chart}}, profiles: {other: {scenarios: ./install.yaml}}}",
	})
	for named, want := range map[string]string{"install": "install.yaml", "basic": "install.yaml", "restart": "own.yaml"} {
		equal(t, named, manifest.ShortPath(mustPlan(t, Selection{Scenarios: list(named)})[0].Scenario.Path), want)
	}
	refused(t, Selection{Scenarios: list("twin.yaml")}, `is called "install", which is taken`)
}

// inAll counts the built-in scenarios that run without being named.
func inAll() int {
	return len(slices.DeleteFunc(Builtin(), func(s *Scenario) bool { return s.OnlyWhenNamed }))
}

func TestAScenariosInstallerYieldsToTheUsers(t *testing.T) {
	project(t, files{"matrix.yaml": "kubernetes: 1.34\nscenarios: failed-uninstall\naddons: {a: {chart: chart}}"})
	equal(t, "by default", mustPlan(t, Selection{})[0].Installer(), Helm3)
	equal(t, "when named", mustPlan(t, Selection{Installers: list(Helm4)})[0].Installer(), Helm4)
}

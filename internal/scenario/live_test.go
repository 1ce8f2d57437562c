package scenario

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/random"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/seatrial/seatrial/internal/cluster/clustertest"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/redact"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/trial"
)

// These tests take the built-in scenarios through the real steps, probes, recorder and judge, on a simulated cluster.

var (
	wholeCluster = spec.Capabilities{spec.RunsPods, spec.NodeAccess, spec.AuditLog, spec.Disposable}
	bareServer   = spec.Capabilities{spec.Disposable}
	usersCluster = spec.Capabilities{spec.RunsPods}
)

const web = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 1,
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: c, image: "example.com/app:1"}]}}}}
---
{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80, targetPort: 8080}]}}`

// A simulatedInstaller puts the documents of a text into a Simulator.
type simulatedInstaller struct {
	cluster *clustertest.Simulator
	text    string
	// hangs makes it wait until it is stopped, as Helm does for a pod that never becomes ready.
	hangs chan struct{}
}

func (simulatedInstaller) Name() string    { return "simulated" }
func (simulatedInstaller) Version() string { return "v1" }

func (i simulatedInstaller) Render(*install.Session, *install.Package) install.Render {
	return install.Render{Documents: install.Parse(install.File{Name: "all.yaml", Text: "# YAML\n" + i.text})}
}

func (i simulatedInstaller) Install(s *install.Session, _ *install.Package, render install.Render) error {
	for _, d := range render.Documents {
		object := d.Object.DeepCopy()
		if resource, _ := i.cluster.Served.Kind(d.APIVersion, d.Kind); resource.Namespaced {
			object.SetNamespace(s.Namespace)
		}
		if err := i.cluster.Put(object); err != nil {
			return err
		}
	}
	if i.hangs != nil {
		<-i.hangs
	}
	return nil
}

func (i simulatedInstaller) Upgrade(s *install.Session, p *install.Package, render install.Render) error {
	return i.Install(s, p, render)
}

func (i simulatedInstaller) Rollback(*install.Session, *install.Package) error { return nil }

func (i simulatedInstaller) Uninstall(s *install.Session, _ *install.Package, render install.Render) error {
	for _, d := range render.Documents {
		resource, _ := i.cluster.Served.Kind(d.APIVersion, d.Kind)
		if err := i.cluster.Dynamic.Resource(resource.GVR()).Namespace(s.Namespace).Delete(context.Background(), d.Name, metav1.DeleteOptions{}); err != nil {
			return err
		}
	}
	return nil
}

// A simulation is one cell. Only steps is required.
type simulation struct {
	steps              string
	capabilities       spec.Capabilities
	current, previous  string
	requires, smoke    string
	requiresFrom       string
	hangs              bool
	tests              *simulatedTests
	images             map[string]string
	imageDirs          []string
	prepare            func(*clustertest.Simulator)
	goCheck            func(namespace string) error
	want, notExercised string
}

type silent struct{}

func (silent) Progress(string)                       {}
func (silent) StepDone(string, time.Time, time.Time) {}

// scenarioOf loads a built-in scenario, or the steps of one that is written in place.
func scenarioOf(t *testing.T, scenario string) *spec.Scenario {
	t.Helper()
	if strings.HasPrefix(scenario, "[") {
		path := filepath.Join(t.TempDir(), "own.yaml")
		if err := os.WriteFile(path, []byte("steps: "+scenario), 0o644); err != nil {
			t.Fatal(err)
		}
		scenario = path
	}
	cells, err := spec.Plan(spec.Selection{Sources: []string{"../../fixtures/sample/chart"}, Kubernetes: "1.34", Scenarios: []string{scenario}})
	if err != nil {
		t.Fatal(err)
	}
	return cells[0].Scenario
}

// run returns the causes that were found, or the error, and then what was not exercised.
func (c simulation) run(t *testing.T) (outcome, notExercised string) {
	t.Helper()
	scenario := scenarioOf(t, c.steps)
	synctest.Test(t, func(t *testing.T) {
		if c.capabilities == nil {
			c.capabilities = wholeCluster
		}
		s := clustertest.Simulate(t, c.capabilities, c.imageDirs...)
		s.Fake.Listeners = map[string]func(net.Conn){clustertest.PodIP + ":8080": func(net.Conn) {}}
		if c.prepare != nil {
			c.prepare(s)
		}
		var hangs chan struct{}
		if c.hangs {
			hangs = make(chan struct{})
			defer close(hangs)
		}
		pkg := func(name, text string) *install.Package {
			if text == "" {
				return nil
			}
			release := spec.Release{Name: name, Namespace: name, Timeout: time.Minute}
			if c.smoke != "" {
				release.Smoke = &spec.Smoke{Manifest: spec.Manifest{Objects: []spec.Object{{}}}}
				if err := utilyaml.Unmarshal([]byte(c.smoke), &release.Smoke.Objects[0]); err != nil {
					t.Fatal(err)
				}
			}
			installer := simulatedInstaller{s, text, hangs}
			if c.tests != nil {
				return &install.Package{Release: release, Installer: simulatedHelm{installer, c.tests}}
			}
			return &install.Package{Release: release, Installer: installer}
		}
		o := Options{Redactor: new(redact.Redactor), Observer: silent{}}
		o.Subject = trial.Subject{Cell: spec.Cell{Images: c.images, Scenario: scenario}, Current: pkg("mine", cmp.Or(c.current, web)), Previous: pkg("mine", c.previous)}
		if c.requires != "" {
			o.Requires = []*install.Package{pkg("needed", c.requires)}
			o.Subject.Cell.Requires = []spec.Release{o.Requires[0].Release}
		}
		if c.requiresFrom != "" {
			o.RequiresFrom = []*install.Package{pkg("needed", c.requiresFrom)}
		}
		if c.previous != "" {
			o.Subject.Cell.Releases = []spec.Release{o.Subject.Previous.Release, o.Subject.Current.Release}
		}
		if c.goCheck != nil {
			o.GoCheck = func(_ context.Context, namespace string) error { return c.goCheck(namespace) }
		}
		live, err := Start(t.Context(), s.Cluster, o)
		if err != nil {
			t.Fatal(err)
		}
		defer live.Close(t.Context())
		program := Compile(o.Subject.Cell, c.capabilities, c.goCheck != nil)[0]
		result := (&Execution{Program: program, Source: live, Observer: silent{}}).Run(t.Context())
		err = result.Err
		var parts []string
		for _, f := range result.Findings {
			parts = append(parts, map[bool]string{true: "~"}[f.Warning]+f.Cause)
		}
		if err != nil {
			parts = append(parts, "error: "+err.Error())
		}
		if result.NotApplicable != "" {
			parts = append(parts, "not applicable")
		}
		if !s.Can(spec.Disposable) && err == nil {
			if live.Leave(t.Context()); len(s.List("Deployment")) > 0 {
				t.Error("the add-on has not left the user's cluster")
			}
		}
		outcome, notExercised = strings.Join(parts, " "), strings.Join(NotExercised(result.Omissions), "\n")
	})
	return outcome, notExercised
}

func (c simulation) check(t *testing.T) {
	t.Helper()
	outcome, notExercised := c.run(t)
	isError := strings.HasPrefix(c.want, "error: ")
	if isError && !strings.HasPrefix(outcome, c.want) || !isError && outcome != c.want {
		t.Errorf("got %q, want %q", outcome, c.want)
	}
	if !strings.Contains(notExercised, c.notExercised) || c.want == "" && c.notExercised == "" && notExercised != "" {
		t.Errorf("not exercised: got %q, want %q", notExercised, c.notExercised)
	}
}

func job(kind, ends string) string {
	pods := fmt.Sprintf(`{template: {spec: {restartPolicy: Never, containers: [{name: c, image: work, args: [%s]}]}}}`, ends)
	if kind == "CronJob" {
		pods = "{jobTemplate: {spec: " + pods + "}}"
	}
	return fmt.Sprintf(`{apiVersion: batch/v1, kind: %s, metadata: {name: work}, spec: %s}`, kind, pods)
}

// enforceQuota refuses pods as a restricted namespace with a quota does.
func enforceQuota(s *clustertest.Simulator) {
	s.Admit = func(u *unstructured.Unstructured) error {
		switch text := fmt.Sprint(u.Object["spec"]); {
		case u.GetKind() != "Pod" || u.GetNamespace() != "mine" || strings.Contains(text, "requests"):
			return nil
		case u.GetName() == "unrestricted":
			return errors.New("violates PodSecurity")
		}
		return errors.New("failed quota: requests: must specify requests.cpu")
	}
}

func TestScenarios(t *testing.T) {
	const and = "\n---\n"
	const config = `{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}`
	newer := strings.Replace(web, "app:1", "app:2", 1)
	for name, c := range map[string]simulation{
		"healthy":                              {steps: "install", smoke: job("Job", "succeed")},
		"a failed smoke":                       {steps: "install", smoke: job("Job", "fail"), want: "expectation-unmet"},
		"a closed port":                        {steps: "install", current: strings.Replace(web, "8080", "9999", 1), want: "service-unreachable"},
		"a CronJob that works":                 {steps: "install", current: web + and + job("CronJob", "succeed")},
		"a CronJob that fails":                 {steps: "install", current: web + and + job("CronJob", "fail"), want: "~not-ready"},
		"uninstall":                            {steps: "uninstall", smoke: job("Job", "succeed")},
		"uninstall in use":                     {steps: "uninstall-in-use", smoke: job("Job", "succeed")},
		"an install that cannot be broken off": {steps: "failed-install", want: "error: install, and break off: the fault did not take effect"},
		"restart":                              {steps: "restart"},
		"renamed":                              {steps: "renamed"},
		"no webhook to take down":              {steps: "admission-down", want: "not applicable"},

		"a failure ends the steps": {steps: "restart", current: web + and + job("Job", "fail"), want: "not-ready", notExercised: `steps from "inject pods-killed" on`},
		"a wait in vain is cut":    {steps: "install", current: job("Job", "fail"), hangs: true, want: "not-ready", notExercised: "not fit"},

		"an upgrade to the same release": {steps: "upgrade", notExercised: "there is no upgradeFrom"},
		"upgradeFrom is the same too":    {steps: "upgrade", previous: web, notExercised: "is the same release"},
		"a rollout that never comes":     {steps: "upgrade", previous: web, current: newer, want: "~never-ran"},
		"a rollout on delete": {
			steps: "[{install: {release: previous}}, {expect: installed}, upgrade, {expect: installed}]", previous: web,
			current: strings.Replace(newer, "replicas: 1,", "replicas: 1, updateStrategy: {type: OnDelete},", 1),
		},
		"a broken older release": {steps: "upgrade", previous: job("Job", "fail"), want: "error: the upgradeFrom release does not come up"},

		"a Go check that holds":        {steps: "install", goCheck: func(string) error { return nil }},
		"one that fails":               {steps: "install", goCheck: errors.New, want: "check-failed"},
		"none after a failure":         {steps: "install", current: job("Job", "fail"), goCheck: errors.New, want: "not-ready"},
		"none where nothing is tested": {steps: "admission-down", goCheck: errors.New, want: "not applicable"},

		"a prerequisite":            {steps: "install", requires: web},
		"one that is withheld":      {steps: "missing-prerequisite", requires: web},
		"one that does not come up": {steps: "install", requires: job("Job", "fail"), want: "error: prerequisite needed: it does not come up"},

		"an expected object":      {steps: "[install, {apply: {objects: [" + config + "]}}, {expect: {checks: [ready], objects: [{apiVersion: v1, kind: ConfigMap, name: settings}]}}]"},
		"one of a misspelt kind":  {steps: "[install, {expect: {checks: [ready], objects: [{apiVersion: v1, kind: ConfgMap, absent: true}]}}]", want: "expectation-unmet"},
		"an apply of such a kind": {steps: "[install, {apply: {objects: [{apiVersion: v1, kind: ConfgMap, metadata: {name: a}}]}}, {expect: installed}]", want: "expectation-unmet"},
		"all holds throughout":    {steps: "[install, {expect: installed}, {expect: {checks: [ready, services], throughout: 30s}}]"},

		"a policy that is enforced":     {steps: "restricted", prepare: enforceQuota},
		"a policy that refuses nothing": {steps: "restricted", want: "expectation-unmet expectation-unmet", notExercised: `steps from "install" on`},

		"without pods":        {steps: "install", capabilities: bareServer, requires: web, notExercised: "all that needs a running pod: readiness"},
		"no uninstall there":  {steps: "uninstall", capabilities: bareServer, notExercised: `steps from "uninstall" on: they need a running pod`},
		"on a user's cluster": {steps: "install", capabilities: usersCluster, notExercised: "all that needs the audit log"},
		"that cannot be read": {steps: "install", capabilities: usersCluster, current: config, want: "error: install: cannot tell whether",
			prepare: func(s *clustertest.Simulator) { s.Unreadable = "configmaps" }},
		"that has the add-on": {steps: "install", capabilities: usersCluster, current: config, want: "error: install: mine is already installed",
			prepare: func(s *clustertest.Simulator) {
				s.Apply(strings.Replace(config, "settings", "settings, namespace: mine", 1))
			}},
	} {
		t.Run(name, c.check)
	}
}

// imageArchive writes a new build of example.com/app:1 into a folder of its own.
func imageArchive(t *testing.T) (path, digest string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "app.tar")
	image, err := random.Image(64, 1)
	if err != nil {
		t.Fatal(err)
	}
	config, err := image.ConfigName()
	if err := cmp.Or(err, tarball.WriteToFile(path, name.MustParseReference("example.com/app:1"), image)); err != nil {
		t.Fatal(err)
	}
	return path, config.String()
}

func TestABuildTakesEffectUnderAnUnchangedTag(t *testing.T) {
	published, old := imageArchive(t)
	build, _ := imageArchive(t)
	const ref = "example.com/app:1"
	// The node pulls a name only while it does not have it.
	caching := func(s *clustertest.Simulator) {
		has := old
		s.ImageID = func(image string) string {
			if !s.Fake.HasImage(ref) {
				pulled, _ := s.Mirror.Resolve(context.Background(), ref)
				has, s.Fake.Images = pulled.Config, []string{ref}
			}
			return map[bool]string{true: has}[image == ref]
		}
	}
	for label, c := range map[string]simulation{
		"in an upgrade": {steps: "upgrade", previous: web, prepare: caching},
		"where the node came with the name": {steps: "install", prepare: func(s *clustertest.Simulator) {
			caching(s)
			s.Fake.Images = []string{ref}
		}},
		"or else the cell is an error": {steps: "install", want: "error: the wrong build was tested", prepare: func(s *clustertest.Simulator) {
			s.ImageID = func(string) string { return old }
		}},
	} {
		c.capabilities = append(slices.Clone(wholeCluster), spec.PullsFromMirror)
		c.images, c.imageDirs = map[string]string{"example.com/app": build}, []string{filepath.Dir(published)}
		t.Run(label, c.check)
	}
}

func TestEachStepOfTheLanguageIsRegistered(t *testing.T) {
	registered := append(slices.Collect(maps.Keys(actions)), "expect")
	if got, want := slices.Sorted(slices.Values(registered)), slices.Sorted(slices.Values(append(spec.Actions(), smokeCommandKey, goCheckKey))); !slices.Equal(got, want) {
		t.Errorf("registered %v, want %v", got, want)
	}
}

// panicking is a Source whose actions panic.
type panicking struct{ Source }

func (panicking) Act(context.Context, Op) error                 { panic("a bug") }
func (panicking) Omissions(context.Context) []evidence.Omission { return nil }

func TestAPanicInAStepIsAnError(t *testing.T) {
	x := Execution{Program: prerequisiteProgram(spec.Step{Install: &spec.Install{}}), Source: panicking{}, Observer: silent{}}
	if err := x.Run(t.Context()).Err; err == nil || !strings.Contains(err.Error(), "a bug") {
		t.Errorf("got %v", err)
	}
}

func TestAPrerequisiteThatCannotBeUpgradedFailsTheCell(t *testing.T) {
	simulation{
		steps: "[install, upgrade, {expect: ready}]", requiresFrom: web, requires: job("Job", "fail"),
		want: "not-ready", notExercised: "the scenario's steps from",
	}.check(t)
}

func TestOmissionsAreReadWithoutTheCluster(t *testing.T) {
	live := &Live{Trial: &trial.Trial{}}
	want := []evidence.Omission{{What: "a change of leader", Why: "no pod holds a Lease"}}
	live.Trial.Omit(want[0])
	if got := live.Omissions(t.Context()); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

package scenario

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/install/helm3"
	"github.com/seatrial/seatrial/internal/install/helm4"
	"github.com/seatrial/seatrial/internal/install/installers"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/trial"
)

// testedAddon is a Source for an add-on that has a chart's tests and a smoke command. It is an Observer too.
type testedAddon struct {
	Source
	// fails names the step that fails.
	fails    string
	untested bool
	ran      []evidence.Test
	check    evidence.Check
	steps    []string
}

func (a *testedAddon) Act(_ context.Context, step Op) error {
	a.untested = step.Install != nil || step.Upgrade != nil || a.untested && step.Test == nil
	if step.Name == a.fails {
		a.ran = append(a.ran, evidence.Test{Error: "exit status 1"})
	}
	return nil
}

func (a *testedAddon) Expect(_ context.Context, step spec.Expect) (Probes, error) {
	a.check, a.ran = evidence.Check{Names: step.Checks, Tests: a.ran, Deadline: time.Now().Add(time.Minute)}, nil
	if a.untested && a.check.Has(spec.CheckReady) {
		a.check.Due = append(a.check.Due, evidence.HelmTest)
	}
	if a.check.Has(spec.CheckSmoke) {
		a.check.Due = append(a.check.Due, evidence.SmokeCommand)
	}
	return a, nil
}

func (a *testedAddon) Evidence(context.Context, bool) *evidence.Evidence {
	return &evidence.Evidence{Now: time.Now(), Check: a.check}
}

func (a *testedAddon) StepDone(name string, _, _ time.Time)        { a.steps = append(a.steps, name) }
func (*testedAddon) Omissions(context.Context) []evidence.Omission { return nil }
func (*testedAddon) Err() error                                    { return nil }
func (*testedAddon) Ping(context.Context) error                    { return nil }
func (*testedAddon) Changed() <-chan struct{}                      { return nil }
func (*testedAddon) Probe(context.Context, bool) error             { return nil }
func (*testedAddon) Close(context.Context)                         {}
func (*testedAddon) Progress(string)                               {}

func TestImpliedSteps(t *testing.T) {
	named := map[string]spec.Step{
		"install": {Install: &spec.Install{}}, "upgrade": {Upgrade: &spec.Upgrade{}}, "test": {Test: &spec.Test{}},
		"run":   {Run: &spec.Command{Args: []string{"./check"}}},
		"ready": {Expect: &spec.Expect{Checks: []spec.Check{spec.CheckReady}}},
		"smoke": {Expect: &spec.Expect{Checks: []spec.Check{spec.CheckReady, spec.CheckSmoke}}},
	}
	for _, c := range []struct{ steps, fails, want string }{
		{"install smoke", "", "install; expect ready, smoke; helm test; the smoke's command; expect ready"},
		{"install ready ready upgrade ready", "",
			"install; expect ready; helm test; expect ready; expect ready; upgrade; expect ready; helm test; expect ready"},
		{"install test", "", "install; expect ready; helm test"},
		{"install run", "", "install; expect ready; helm test; expect ready; run ./check"},
		{"install run ready", "run ./check", "install; run ./check"},
		{"install smoke upgrade", "the smoke's command", "install; expect ready, smoke; helm test; the smoke's command; expect ready"},
	} {
		synctest.Test(t, func(t *testing.T) {
			var steps []spec.Step
			for name := range strings.FieldsSeq(c.steps) {
				steps = append(steps, named[name])
			}
			addon := &testedAddon{fails: c.fails}
			program := Compile(spec.Cell{Scenario: &spec.Scenario{Steps: steps}}, wholeCluster, false)[0]
			result := (&Execution{Program: program, Source: addon, Observer: addon}).Run(t.Context())
			err := result.Err
			if got := strings.Join(addon.steps, "; "); got != c.want || err != nil || result.Failed() != (c.fails != "") {
				t.Errorf("%s:\n got %s\nwant %s\n%+v, %v", c.steps, got, c.want, result.Findings, err)
			}
		})
	}
}

func TestCompile(t *testing.T) {
	for _, c := range []struct {
		scenario string
		can      spec.Capabilities
		requires []string
		want     string
	}{
		{"restart", wholeCluster, nil, "install, expect installed, inject pods-killed!, inject apiserver-restarted, expect installed"},
		{"restart", bareServer, nil, `install, expect installed, omitted: the scenario's steps from "inject pods-killed" on`},
		{"[{install: {release: previous}}, {expect: ready}]", bareServer, []string{"a"}, "prerequisite a, install, expect ready"},
		{"missing-prerequisite", wholeCluster, []string{"a", "b"},
			"prerequisite b without a, install without a, expect everyday, prerequisite a, prerequisite b, install, expect installed | " +
				"prerequisite a, install without b, expect everyday, prerequisite a, prerequisite b, install, expect installed"},
	} {
		cell := spec.Cell{Scenario: scenarioOf(t, c.scenario)}
		for _, name := range c.requires {
			cell.Requires = append(cell.Requires, spec.Release{Name: name})
		}
		var programs []string
		for _, p := range Compile(cell, c.can, false) {
			var ops []string
			for _, op := range p.Ops {
				if op.Withheld != "" {
					op.Name += " without " + op.Withheld
				}
				if op.JudgedAtOnce {
					op.Name += "!"
				}
				if op.IfDue == nil {
					ops = append(ops, op.Name)
				}
			}
			for _, omitted := range p.Omitted {
				ops = append(ops, "omitted: "+omitted.What)
			}
			programs = append(programs, strings.Join(ops, ", "))
		}
		if got := strings.Join(programs, " | "); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.scenario, got, c.want)
		}
	}
}

func TestWhichOperationsHelmTestFollows(t *testing.T) {
	type scene struct {
		trial trial.Trial
		op    evidence.Operation
		next  trial.Installation
	}
	for name, c := range map[string]struct {
		change func(*scene)
		want   bool
	}{
		"an install":         {func(*scene) {}, true},
		"Helm 4's upgrade":   {func(s *scene) { s.op.Action, s.next.Render.Installer = evidence.Upgrade, helm4.New() }, true},
		"a rollback":         {func(s *scene) { s.op.Action = evidence.Rollback }, false},
		"a withheld install": {func(s *scene) { s.op.Withheld = "issuer" }, false},
		"a prerequisite":     {func(s *scene) { s.trial.Prerequisite = true }, false},
		"the older release":  {func(s *scene) { s.trial.Current = &install.Package{} }, false},
		"helmTest: false":    {func(s *scene) { s.next.Package.Release.SkipHelmTest = true }, false},
		"no tests":           {func(s *scene) { s.next.Render.Documents = nil }, false},
		"gitops":             {func(s *scene) { s.next.Render.Installer = installers.Pick("gitops", s.next.Package.Release) }, false},
	} {
		s := &scene{op: evidence.Operation{Action: evidence.Install}}
		s.trial.Current = &install.Package{Release: spec.Release{Chart: &spec.Source{}}}
		test := install.Document{Document: evidence.Document{Hooks: []string{"test"}}}
		s.next = trial.Installation{Package: s.trial.Current, Render: install.Render{Installer: helm3.New(), Documents: []install.Document{test}}}
		c.change(s)
		if got := (&Live{Trial: &s.trial}).helmTestFollows(s.op, s.next); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/step"
)

// A trial takes one subject through steps on one cluster, and asks the judge as the evidence grows.
type trial struct {
	*cellRun
	cluster *cluster.Cluster
	actor   *step.Actor
	allow   []spec.Exception
	// label starts the names of a prerequisite's steps.
	label string
	// withheld is the index of the prerequisite that a step may leave out, and installed lists those that are in.
	withheld  int
	installed []int

	findings []diagnose.Finding
	// judged is the evidence behind the first failure, or else the last judgement.
	judged *evidence.Evidence
}

func (t *trial) run(ctx context.Context, steps []spec.Step) error {
	for i, s := range steps {
		withheld := ""
		if s.Install != nil && t.label == "" {
			var err error
			if withheld, err = t.prerequisites(ctx, s.Install.Withhold); err != nil {
				return err
			}
		}
		began := time.Now()
		t.progress(t.label + describe(s))
		result, err := t.step(ctx, s, withheld, i+1 < len(steps) && steps[i+1].Expect != nil)
		t.span("step", t.label+describe(s), began, time.Now())
		if err != nil {
			return fmt.Errorf("%s: %w", describe(s), err)
		}
		if err := t.conclude(ctx, result); err != nil {
			return err
		}
		if result.Failed() && (!s.Continue || result.Blocked()) {
			if left := len(steps) - i - 1; left > 0 && t.label == "" {
				t.notExercised(fmt.Sprintf("the scenario's steps from %q on", describe(steps[i+1])))
			}
			return nil
		}
	}
	return nil
}

// step carries out one step. What an action has done is judged by the expect step after it, or else at once.
func (t *trial) step(ctx context.Context, s spec.Step, withheld string, expectFollows bool) (diagnose.Result, error) {
	if s.Expect != nil {
		return t.expect(ctx, *s.Expect)
	}
	if err := t.act(ctx, s, withheld); err != nil || expectFollows {
		return diagnose.Result{}, err
	}
	return t.expect(ctx, spec.Expect{})
}

// conclude keeps a step's findings. One that is the lab's fault, or the old release's, ends the cell as an error.
func (t *trial) conclude(ctx context.Context, result diagnose.Result) error {
	if result.Trouble != "" {
		return errors.New(result.Trouble)
	}
	if result.Failed() {
		if err := errors.Join(t.cluster.AuditError(), t.cluster.Ping(ctx)); err != nil {
			return err
		}
		if f := result.Findings[0]; t.judged.Addon.Bystander && len(t.judged.Operations) == 1 {
			what := cmp.Or(strings.TrimSuffix(t.label, ": "), "the upgradeFrom release")
			return fmt.Errorf("%s does not come up: %s: %s: %s %s", what, f.Cause, f.Object, f.Message, strings.Join(f.Evidence[:min(2, len(f.Evidence))], "; "))
		}
	}
	if t.label == "" {
		t.notExercised(result.NotExercised...)
	}
	for _, f := range result.Findings {
		if !slices.ContainsFunc(t.findings, func(g diagnose.Finding) bool {
			return g.Cause == f.Cause && g.Object == f.Object && g.Warning == f.Warning
		}) {
			t.findings = append(t.findings, f)
		}
	}
	return nil
}

// prerequisites installs those that are not in yet, and returns the name of the one that it left out.
func (t *trial) prerequisites(ctx context.Context, withhold bool) (withheld string, err error) {
	for i, pkg := range t.packages.requires {
		if withhold && i == t.withheld {
			withheld = pkg.Release.Name
		}
		if withhold && i == t.withheld || slices.Contains(t.installed, i) {
			continue
		}
		err := t.actor.Aside(pkg.Target(t.cluster.Config).Namespace, func() error {
			actor, err := step.Start(ctx, t.cluster, step.Subject{Cell: t.cell, Current: pkg, Prerequisite: true}, &t.redactor)
			if err != nil {
				return err
			}
			defer actor.Close(ctx)
			defer t.noteImages(actor)
			sub := &trial{cellRun: t.cellRun, cluster: t.cluster, actor: actor, label: "prerequisite " + pkg.Release.Name + ": "}
			return sub.run(ctx, []spec.Step{
				{Install: &spec.Install{}},
				{Expect: &spec.Expect{Checks: []spec.Check{spec.CheckReady, spec.CheckObjects, spec.CheckWebhooks, spec.CheckAPIServices}}},
			})
		})
		switch {
		case err == nil:
			t.installed = append(t.installed, i)
		case withheld == "" || ctx.Err() != nil: // otherwise it may need the one that is left out, and gets a second try
			return "", err
		}
	}
	return withheld, nil
}

// finish checks that the right build was tested, and runs the user's own checks on a cell that has passed.
func (t *trial) finish(ctx context.Context) error {
	failed := slices.ContainsFunc(t.findings, func(f diagnose.Finding) bool { return !f.Warning })
	if unused := t.actor.UnusedOverrides(); len(unused) > 0 && !t.judged.Latest().Failed() {
		return fmt.Errorf("nothing under test refers to the image %s, so the wrong build was tested; the add-on uses %s", strings.Join(unused, ", "), t.imageNames())
	}
	if failed || t.options.Check == nil {
		return nil
	}
	t.progress("run the Go checks")
	if err := t.options.Check(ctx, t.cell, Access{Config: t.cluster.Config, Kubeconfig: t.cluster.Kubeconfig, Namespace: t.judged.Addon.Namespace}); err != nil {
		t.findings = append(t.findings, diagnose.Finding{
			Cause: cause.CheckFailed, Object: evidence.Ref{Kind: "Release", Namespace: t.judged.Addon.Namespace, Name: t.judged.Addon.Release},
			Message: "A Go check of the suite failed.", Evidence: []string{"check: " + err.Error()}, Hint: "mend the add-on or the check",
		})
	}
	return ctx.Err()
}

func (t *trial) imageNames() string {
	var names []string
	for _, image := range t.actor.Images() {
		names = append(names, image.Name)
	}
	return strings.Join(names, ", ")
}

func (t *trial) noteImages(actor *step.Actor) {
	for _, image := range actor.Images() {
		if entry := (report.Image{Name: image.Name, Origin: image.Origin, From: image.From, Digest: image.Digest}); !slices.Contains(t.result.Images, entry) {
			t.result.Images = append(t.result.Images, entry)
		}
	}
}

// save adds what the trial saw to the cell's result, and writes its evidence.
func (t *trial) save(ctx context.Context, dir string) error {
	now := t.actor.Evidence(ctx)
	t.noteImages(t.actor)
	t.notExercised(t.actor.NotExercised()...)
	for _, f := range now.Faults {
		t.span("fault", string(f.Kind), f.Start, cmp.Or(f.End, now.Now))
	}
	for _, p := range now.Pods {
		for _, c := range p.Containers {
			for _, exit := range c.Exits {
				if p.Role == evidence.RoleAddon {
					t.span("restart", p.Name+" "+c.Name, exit.Finished, exit.Finished)
				}
			}
		}
	}
	return t.redactor.Write(dir, t.actor.Record(cmp.Or(t.judged, now)))
}

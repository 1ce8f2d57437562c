package scenario

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/reference"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/trial"
)

// prerequisites are what must be in the cluster before the add-on.
type prerequisites struct {
	packages []*install.Package
	// older are the releases that some of them are upgraded from, and behind the trials of those that are in.
	older    []*install.Package
	behind   []*Live
	observer Observer
	// installed lists the indexes of those that are in.
	installed []int
	images    []evidence.Image
	// supplied has the objects of each that went in.
	supplied []reference.Graph
}

// prerequisiteProgram takes one step, and shows that the prerequisite then works, which is all that is asked of it.
func prerequisiteProgram(step spec.Step, checks ...spec.Check) Program {
	checks = append(checks, spec.CheckReady, spec.CheckObjects, spec.CheckWebhooks, spec.CheckAPIServices)
	return Program{Ops: []Op{opOf(step), opOf(spec.Step{Expect: &spec.Expect{Checks: checks}})}}
}

// A prerequisiteError is the failed upgrade of a prerequisite. That is a part of the add-on's upgrade, so it fails the cell.
type prerequisiteError struct{ result Result }

func (*prerequisiteError) Error() string { return "a prerequisite could not be upgraded" }

// Require implements Source.
func (l *Live) Require(ctx context.Context, op Op) error {
	t, p := l.Trial, &l.prerequisites
	if slices.Contains(p.installed, op.Prerequisite) {
		return nil
	}
	usual := t.Current.Target(nil).Namespace
	pkg, beside := p.packages[op.Prerequisite].Beside(usual, cmp.Or(op.Home, t.Target().Namespace), t.Evidence(ctx).Served)
	if err := t.ForceNamespaces(ctx); err != nil {
		return err
	}
	err := t.AsPrerequisite(pkg.Target(nil).Namespace, func() error { return l.installPrerequisite(ctx, pkg, beside) })
	switch {
	case err == nil && !beside: // what is in the add-on's namespace may go with that, so it is applied before each install
		p.installed = append(p.installed, op.Prerequisite)
	case err != nil && (op.Withheld == "" || ctx.Err() != nil): // it may need the one that is left out, and then gets a second try
		return fmt.Errorf("%s: %w", op.Name, err)
	}
	return nil
}

func (l *Live) installPrerequisite(ctx context.Context, pkg *install.Package, beside bool) error {
	p := &l.prerequisites
	subject := trial.Subject{Cell: l.Trial.Cell, Current: pkg, Prerequisite: true}
	step := spec.Step{Install: &spec.Install{}}
	older, upgraded := lists.Find(p.older, func(older *install.Package) bool { return older.Release.Name == pkg.Release.Name })
	if upgraded && !beside {
		subject.Previous = older
		step.Install.Release = "previous"
	}
	sub, err := Start(ctx, l.Trial.Cluster, Options{Subject: subject, Redactor: l.Trial.Redactor})
	if err != nil {
		return err
	}
	err = l.runPrerequisite(ctx, sub, prerequisiteProgram(step)).Err
	p.supplied = append(p.supplied, install.Graph(sub.Trial.Installed().Render.Documents, pkg.DefaultNamespace(sub.Trial.Target().Namespace)))
	if err == nil && subject.Previous != nil {
		sub.Trial.Owners.Pause(true)
		p.behind = append(p.behind, sub)
		return nil
	}
	sub.Close(ctx)
	if errors.Is(err, trial.ErrInstalled) {
		l.Trial.Omit(evidence.Omission{What: "installing " + pkg.Release.Name, Why: "the cluster's own was used"})
		return nil
	}
	return err
}

func (l *Live) runPrerequisite(ctx context.Context, sub *Live, program Program) Result {
	observer := prefixed{l.prerequisites.observer, "prerequisite " + sub.Trial.Current.Release.Name + ": "}
	result := (&Execution{Program: program, Source: sub, Observer: observer}).Run(ctx)
	l.prerequisites.images = append(l.prerequisites.images, sub.Images()...)
	if result.Err == nil && !sub.Trial.Cluster.Can(spec.RunsPods) {
		result.Err = unregister(ctx, sub.Trial)
	}
	return result
}

// upgradePrerequisites upgrades those that went in at an older release, in their order. It notes in op how their CRDs have changed.
func (l *Live) upgradePrerequisites(ctx context.Context, op *evidence.Operation) error {
	p := &l.prerequisites
	for len(p.behind) > 0 {
		sub := p.behind[0]
		p.behind = p.behind[1:]
		var result Result
		sub.Trial.Owners.Pause(false)
		err := l.Trial.AsPrerequisite(sub.Trial.Target().Namespace, func() error {
			result = l.runPrerequisite(ctx, sub, prerequisiteProgram(spec.Step{Upgrade: &spec.Upgrade{}}, spec.CheckUpgraded))
			return result.Err
		})
		sub.Close(ctx)
		switch {
		case err != nil:
			return fmt.Errorf("prerequisite %s: %w", sub.Trial.Current.Release.Name, err)
		case result.Failed():
			return &prerequisiteError{result}
		}
		op.Narrowed = append(op.Narrowed, result.Judged.Latest().Narrowed...)
	}
	return nil
}

// unregister removes a prerequisite's webhooks and APIServices. Where no pod runs, they would refuse what needs it.
func unregister(ctx context.Context, t *trial.Trial) error {
	e := t.Evidence(ctx)
	registered := lists.Map(e.Webhooks, func(w evidence.Webhook) evidence.Ref { return w.Config })
	for _, s := range e.APIServices {
		registered = append(registered, s.Ref)
	}
	for _, ref := range slices.Compact(registered) {
		var err error
		if ref.Kind == "CustomResourceDefinition" {
			err = t.Objects.Patch(ctx, e, ref, `{"spec":{"conversion":null}}`)
		} else {
			resource, _ := e.Served.Preferred(ref.Group, ref.Kind)
			err = t.Cluster.Dynamic.Resource(resource.GVR()).Delete(ctx, ref.Name, metav1.DeleteOptions{})
		}
		if err != nil {
			return fmt.Errorf("unregister %s: %w", ref, err)
		}
	}
	return nil
}

// prefixed tells an observer of steps that are not the add-on's own.
type prefixed struct {
	observer Observer
	prefix   string
}

func (p prefixed) Progress(what string) { p.observer.Progress(p.prefix + what) }

func (p prefixed) StepDone(name string, start, end time.Time) {
	p.observer.StepDone(p.prefix+name, start, end)
}

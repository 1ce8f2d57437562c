package scenario

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/trial"
)

// prerequisites are what must be in the cluster before the add-on.
type prerequisites struct {
	packages []*install.Package
	observer Observer
	// installed lists the indexes of those that are in.
	installed []int
	images    []evidence.Image
}

// prerequisiteProgram shows that a prerequisite works, which is all that is asked of it.
var prerequisiteProgram = Program{Ops: []Op{
	opOf(spec.Step{Install: &spec.Install{}}),
	opOf(spec.Step{Expect: &spec.Expect{Checks: []spec.Check{spec.CheckReady, spec.CheckObjects, spec.CheckWebhooks, spec.CheckAPIServices}}}),
}}

// Require implements Source.
func (l *Live) Require(ctx context.Context, op Op) error {
	p := &l.prerequisites
	if slices.Contains(p.installed, op.Prerequisite) {
		return nil
	}
	pkg := p.packages[op.Prerequisite]
	namespace := pkg.Target(l.Trial.Cluster.Config).Namespace
	err := l.Trial.AsPrerequisite(namespace, func() error { return l.installPrerequisite(ctx, pkg) })
	// It may need the one that is left out. Then it gets a second try at the next install.
	if err == nil {
		p.installed = append(p.installed, op.Prerequisite)
	} else if op.Withheld == "" || ctx.Err() != nil {
		return fmt.Errorf("%s: %w", op.Name, err)
	}
	return nil
}

func (l *Live) installPrerequisite(ctx context.Context, pkg *install.Package) error {
	c := l.Trial.Cluster
	subject := trial.Subject{Cell: l.Trial.Cell, Current: pkg, Prerequisite: true}
	sub, err := Start(ctx, c, Options{Subject: subject, Redactor: l.Trial.Redactor})
	if err != nil {
		return err
	}
	defer sub.Close(ctx)
	observer := prefixed{l.prerequisites.observer, "prerequisite " + pkg.Release.Name + ": "}
	err = (&Execution{Program: prerequisiteProgram, Source: sub, Observer: observer}).Run(ctx).Err
	l.prerequisites.images = append(l.prerequisites.images, sub.Images()...)
	switch {
	case errors.Is(err, trial.ErrInstalled):
		l.Trial.Omit(evidence.Omission{What: "installing " + pkg.Release.Name, Why: "the cluster's own was used"})
		return nil
	case err == nil && !c.Can(evidence.RunsPods):
		return unregister(ctx, sub.Trial)
	}
	return err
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

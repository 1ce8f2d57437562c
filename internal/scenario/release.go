package scenario

import (
	"cmp"
	"context"
	"time"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/trial"
)

// operate records one run of the installer, which puts next into the cluster or takes it out.
func (l *Live) operate(ctx context.Context, op evidence.Operation, next trial.Installation, installer func() install.Outcome) error {
	t := l.Trial
	op.Documents = l.place(ctx, next.Render)
	op.NarrowConstraint = next.Render.NarrowConstraint
	tool := cmp.Or(next.Render.Installer, next.Package.Installer)
	op.Installer = tool.Name()
	op.InstallerVersion = tool.Version()
	t.Owners.SetHome(t.Target().Namespace)
	for _, d := range op.Documents {
		if !d.Test() {
			t.Owners.Claim(evidence.RoleAddon, d.Ref)
		}
	}
	next.Render.Register(t.Redactor)
	if op.Action == evidence.Install {
		op.IdleValues = l.idleValues(ctx, next)
	}
	if op.Action != evidence.Uninstall && next.Package.Release.Command == nil {
		l.renders = append(l.renders, next.Render.Evidence(op.Action))
	}
	l.expectState(ctx, op, next)
	t.ServeImages(next)
	t.SetInstalled(next)
	l.halfUpgraded = op.BreaksOff && op.Action == evidence.Upgrade
	t.Recorder.ForgetCalls()

	op.Start = time.Now()
	t.Update(func(e *evidence.Evidence) {
		e.Operations = append(e.Operations, op)
		e.Addon.Release = t.Target().Release
		e.Addon.Namespace = t.Target().Namespace
		e.Addon.Chart = next.Package.IsChart()
		e.Addon.NotUnderTest = !t.UnderTest(next.Package)
		e.Addon.HelmTestDue = l.helmTestFollows(op, next)
	})
	// This also resolves the images, and so reads a local one out of the engine before a node is kept waiting for it.
	if err := t.EvictStaleImages(ctx, t.Evidence(ctx)); err != nil && ctx.Err() == nil {
		return err
	}
	outcome, err := l.runInstaller(ctx, &op, installer)
	op.End = time.Now()
	op.Cut = ctx.Err() != nil
	op.Errors = outcome.Errors
	op.Failures = outcome.Failures
	op.TimedOut = outcome.TimedOut
	op.Responses = outcome.Responses
	for _, omission := range outcome.Omissions {
		t.Omit(omission)
	}
	if op.Action != evidence.Uninstall && !op.BreaksOff {
		// The judge stops an installer that waits in vain, and this may tell why it did.
		op.Dangling = l.dangling(context.WithoutCancel(ctx))
	}
	t.Update(func(e *evidence.Evidence) { e.Operations[len(e.Operations)-1] = op })
	if err != nil || op.Failed() || op.BreaksOff || op.Action == evidence.Install || op.Action == evidence.Uninstall {
		return err
	}
	return l.replaceOutdatedPods(ctx)
}

// replaceOutdatedPods deletes the pods that no controller will move to the release that has just gone in:
// those with another build under the same tag, and those of a workload that updates only on delete.
func (l *Live) replaceOutdatedPods(ctx context.Context) error {
	if err := l.Trial.Recorder.Rewatch(); err != nil {
		return err
	}
	e := l.Trial.Evidence(ctx)
	var outdated []evidence.Pod
	for _, w := range e.Workloads {
		for _, p := range e.PodsOf(w.Ref) {
			_, _, otherBuild := e.OtherBuild(p)
			if p.Replaceable() && (otherBuild || w.OnDelete && !p.Runs(w.Images)) {
				outdated = append(outdated, p)
			}
		}
	}
	return l.Trial.DeletePods(ctx, outdated)
}

// place gives each document the namespace that its object will have.
func (l *Live) place(ctx context.Context, render install.Render) []evidence.Document {
	served := l.Trial.Evidence(ctx).Served
	for _, d := range render.Documents {
		served = append(served, d.Defines...)
	}
	namespace := l.Trial.Current.DefaultNamespace(l.Trial.Target().Namespace)
	var placed []evidence.Document
	for _, d := range render.Documents {
		if resource, known := served.Preferred(d.Group, d.Kind); resource.Namespaced {
			d.Namespace = cmp.Or(d.Namespace, namespace)
		} else if known {
			d.Namespace = ""
		}
		if len(d.Images) > 0 {
			// No node will pull the images of a Windows pod. A template that cannot be decoded is the API server's to refuse.
			if pods, _ := evidence.PodsOfObject(d.Object); evidence.ForWindows(pods.Spec) {
				d.Images = nil
			}
		}
		placed = append(placed, d.Document)
	}
	return placed
}

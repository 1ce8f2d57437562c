package scenario

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/install/installers"
	"github.com/seatrial/seatrial/internal/trial"
)

// An install that lacks a prerequisite may wait for it in vain, and need not do so for long.
const withheldTimeout = 45 * time.Second

func init() { register("install", (*Live).install) }

func (l *Live) install(ctx context.Context, s Op) error {
	t, step := l.Trial, s.Install
	pkg := t.Package(s.Traits().Release)
	usual := t.Target()
	var via install.Installer
	if step.Via != "" {
		via = installers.Pick(string(step.Via), pkg.Release)
	}
	if err := t.BeginInstall(ctx, step.ReleaseName, step.Namespace, via); err != nil {
		return err
	}
	next := trial.Installation{Package: pkg, Render: pkg.Render(ctx, t.Target())}
	if err := t.CheckVacant(ctx, l.place(ctx, next.Render)); err != nil {
		return err
	}
	if step.ReleaseName != "" || step.Namespace != "" {
		usualRender := pkg.Render(ctx, usual)
		former := formerNames(usual.Namespace, usualRender, t.Target().Namespace, next.Render)
		t.Update(func(e *evidence.Evidence) {
			e.Addon.FormerNames = former
			e.Addon.FormerKinds = kindsByName(usualRender, former)
		})
	}

	target, withheld := t.Target(), s.Withheld
	if withheld != "" {
		target.Timeout = min(target.Timeout, withheldTimeout)
		t.Update(func(e *evidence.Evidence) { e.BeginFault(evidence.PrerequisiteWithheld, withheld+" was left out") })
	} else {
		defer t.Update(func(e *evidence.Evidence) { e.EndFault(evidence.PrerequisiteWithheld, "") })
	}
	op := evidence.Operation{Action: evidence.Install, Withheld: withheld}
	last := t.Evidence(ctx).Latest().Action
	op.Beside = last != "" && last != evidence.Uninstall && (usual.Release != target.Release || usual.Namespace != target.Namespace)
	run := func(target install.Target) install.Outcome { return pkg.Install(ctx, target, next.Render) }
	if !step.BreakOff {
		return l.operate(ctx, op, next, func() install.Outcome { return run(target) })
	}
	missed, err := l.breakOff(ctx, op, next, run)
	if missed {
		return errors.New("the fault did not take effect: the install came to its end")
	}
	return err
}

// formerNames lists the names that one render gives its namespace and objects, and another does not.
func formerNames(usualNamespace string, usual install.Render, namespace string, renamed install.Render) []string {
	names := func(namespace string, render install.Render) []string {
		list := []string{namespace}
		for _, d := range render.Documents {
			list = append(list, d.Name)
		}
		return list
	}
	// The cluster's own namespaces are there whatever the release is called.
	current := append(names(namespace, renamed), "", "default", "kube-system")
	former := slices.DeleteFunc(names(usualNamespace, usual), func(name string) bool { return slices.Contains(current, name) })
	slices.Sort(former)
	return slices.Compact(former)
}

func kindsByName(render install.Render, names []string) map[string][]string {
	kinds := map[string][]string{}
	for _, d := range render.Documents {
		if slices.Contains(names, d.Name) {
			kinds[d.Name] = append(kinds[d.Name], d.Kind)
		}
	}
	return kinds
}

package step

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/spec"
)

// An install that lacks a prerequisite may wait for it in vain, and need not do so for long.
const withheldTimeout = 45 * time.Second

func (a *Actor) install(ctx context.Context, step spec.Install, withheld string) (err error) {
	if a.before == nil {
		if a.before, err = a.cluster.Inventory(ctx); err != nil {
			return err
		}
	}
	pkg := a.subject.Current
	if step.Release == "previous" {
		pkg = cmp.Or(a.subject.Previous, pkg)
	}
	usual := a.target
	a.target.Release, a.target.Namespace = cmp.Or(step.ReleaseName, usual.Release), cmp.Or(step.Namespace, usual.Namespace)
	a.target.GitOps, a.target.Values = step.Via == "gitops" && pkg.IsChart(), nil
	render := pkg.Render(ctx, a.target, false)
	if err := a.vacant(ctx, render); err != nil {
		return err
	}
	if step.ReleaseName != "" || step.Namespace != "" {
		former := formerNames(usual.Namespace, pkg.Render(ctx, usual, false), a.target.Namespace, render)
		a.update(func(e *evidence.Evidence) { e.Addon.FormerNames = former })
	}
	target := a.target
	if withheld != "" {
		target.Timeout = min(target.Timeout, withheldTimeout)
		a.begin(evidence.PrerequisiteWithheld, withheld+" was left out", nil)
	}
	a.operate(ctx, evidence.Operation{Action: evidence.Install, Withheld: withheld}, pkg, render, func() install.Outcome { return pkg.Install(ctx, target, render) })
	if withheld == "" {
		a.end(evidence.PrerequisiteWithheld, "")
	}
	return nil
}

func (a *Actor) upgrade(ctx context.Context, step spec.Upgrade) error {
	pkg, op := a.subject.Current, evidence.Operation{Action: evidence.Upgrade}
	a.target.Values = step.Values
	render := pkg.Render(ctx, a.target, true)
	if err := errors.Join(a.vacant(ctx, render), a.keep(ctx, render)); err != nil {
		return err
	}
	if a.target.GitOps && pkg == a.installed && len(step.Values) == 0 {
		op.Unstable = install.Differences(a.render.Documents, render.Documents)
	}
	a.earlier = earlier{a.installed, a.render}
	a.operate(ctx, op, pkg, render, func() install.Outcome { return pkg.Install(ctx, a.target, render) })
	return nil
}

// earlier is the release before an upgrade.
type earlier struct {
	pkg    *install.Package
	render install.Render
}

func (a *Actor) rollback(ctx context.Context) error {
	if a.earlier.pkg == nil {
		return errors.New("the scenario rolls back before it has upgraded")
	}
	if !a.earlier.pkg.IsChart() || !a.installed.IsChart() || a.target.GitOps {
		a.skip("rollback: only Helm can roll back")
		return nil
	}
	for _, now := range a.render.Documents {
		gained := func(was install.Document) bool {
			return was.Ref == now.Ref && slices.ContainsFunc(now.Defines, func(r evidence.Resource) bool { return !slices.Contains(was.Defines, r) })
		}
		// The API server lets no CRD drop a version that it has stored.
		if slices.ContainsFunc(a.earlier.render.Documents, gained) {
			a.skip("rollback: " + now.String() + " has gained a version")
			return nil
		}
	}
	pkg := a.earlier.pkg
	a.operate(ctx, evidence.Operation{Action: evidence.Rollback}, pkg, a.earlier.render, func() install.Outcome { return pkg.Rollback(ctx, a.target) })
	return nil
}

func (a *Actor) uninstall(ctx context.Context, step spec.Uninstall) error {
	a.CollectLogs(ctx)
	a.operate(ctx, evidence.Operation{Action: evidence.Uninstall}, a.installed, a.render, func() install.Outcome {
		if !step.InUse {
			if stuck := a.deleteSmoke(ctx); stuck != "" {
				return install.Outcome{Errors: []string{stuck}}
			}
		}
		return a.installed.Uninstall(ctx, a.target, a.render)
	})
	return nil
}

// operate records one run of Helm or kubectl.
func (a *Actor) operate(ctx context.Context, op evidence.Operation, pkg *install.Package, render install.Render, tool func() install.Outcome) {
	op.Documents, op.NarrowConstraint = a.place(ctx, render.Documents), render.NarrowConstraint
	a.claims.change(func(c *claims) { c.home = a.target.Namespace })
	for _, d := range op.Documents {
		a.claims.claim(evidence.RoleAddon, d.Ref)
	}
	render.Register(a.redactor)
	a.serveImages(pkg, render)
	a.installed, a.render = pkg, render
	a.ForgetCalls()
	op.Start = time.Now()
	a.update(func(e *evidence.Evidence) {
		e.Operations = append(e.Operations, op)
		e.Addon.Release, e.Addon.Namespace, e.Addon.Chart = a.target.Release, a.target.Namespace, pkg.IsChart()
		e.Addon.Bystander = a.subject.Prerequisite || pkg != a.subject.Current
	})
	// This resolves the images, and so reads a local one out of the engine before a node is kept waiting for it.
	a.Evidence(ctx)
	outcome := tool()
	op.End, op.Errors, op.TimedOut, op.Responses, op.Cut = time.Now(), outcome.Errors, outcome.TimedOut, outcome.Responses, ctx.Err() != nil
	a.update(func(e *evidence.Evidence) { e.Operations[len(e.Operations)-1] = op })
}

// place gives each document the namespace that its object will have.
func (a *Actor) place(ctx context.Context, documents []install.Document) []evidence.Document {
	served := a.Evidence(ctx).Served
	for _, d := range documents {
		served = append(served, d.Defines...)
	}
	namespace := a.subject.Current.DefaultNamespace(a.target.Namespace)
	var placed []evidence.Document
	for _, d := range documents {
		if versions := served.Versions(d.Group, d.Kind); len(versions) > 0 && versions[0].Namespaced {
			d.Namespace = cmp.Or(d.Namespace, namespace)
		} else if len(versions) > 0 {
			d.Namespace = ""
		}
		placed = append(placed, d.Document)
	}
	return placed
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

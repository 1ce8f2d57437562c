package probe

import (
	"cmp"
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/install/gitops"
)

// synced reports whether the add-on was installed via gitops.
func (p *Prober) synced() bool {
	_, synced := p.trial.Installed.Render.Installer.(gitops.Installer)
	return synced
}

// NoteOutOfSync runs before an upgrade, and notes which objects have left the state that the last sync gave them.
func (p *Prober) NoteOutOfSync(ctx context.Context) {
	if !p.synced() {
		return
	}
	p.wasOutOfSync = nil
	found, _ := p.outOfSync(ctx, p.trial.Evidence(ctx))
	for _, each := range found {
		p.wasOutOfSync = append(p.wasOutOfSync, each.Object)
	}
}

// compareWithRender compares the live objects with the render that was synced last.
func (c *Check) compareWithRender(ctx context.Context, e *evidence.Evidence) error {
	if !c.prober.synced() {
		c.trial.Omit(evidence.Omission{What: "the comparison with the render", Why: "the add-on was not installed via gitops"})
		return nil
	}
	if !c.due("synced") {
		return nil
	}
	var omissions []evidence.Omission
	c.facts.OutOfSync, omissions = c.prober.outOfSync(ctx, e)
	c.facts.WasOutOfSync = c.prober.wasOutOfSync
	for _, omission := range omissions {
		c.trial.Omit(omission)
	}
	return nil
}

// outOfSync returns the objects that differ from the render, and those that could not be compared.
func (p *Prober) outOfSync(ctx context.Context, e *evidence.Evidence) (found []evidence.OutOfSync, omissions []evidence.Omission) {
	t, installed := p.trial, p.trial.Installed
	for _, d := range gitops.Resources(installed.Render.Documents) {
		ref, live, err := p.live(ctx, e, d)
		result := evidence.OutOfSync{Object: ref, Missing: live == nil}
		if live != nil {
			result.Fields, err = gitops.Compare(d, live, installed.Package.Release.ServerSide)
		}
		switch {
		case err != nil:
			omissions = append(omissions, evidence.Omission{What: "the comparison of " + ref.String(), Why: err.Error()})
		case result.Missing:
			found = append(found, result)
		case len(result.Fields) > 0:
			t.Redactor.LearnObject(live.Object)
			found = append(found, result)
		}
	}
	for _, d := range gitops.Unpruned(installed.Render, t.Target.Namespace) {
		if ref, live, _ := p.live(ctx, e, d); live != nil {
			found = append(found, evidence.OutOfSync{Object: ref, Extraneous: true})
		}
	}
	return found, omissions
}

// live returns a document's object in the cluster, which is nil if there is none.
func (p *Prober) live(ctx context.Context, e *evidence.Evidence, d install.Document) (evidence.Ref, *unstructured.Unstructured, error) {
	ref := evidence.Ref{Group: d.Group, Kind: d.Kind, Name: d.Name}
	resource, err := p.trial.Objects.Resource(e, d.APIVersion, d.Kind)
	if resource.Namespaced {
		ref.Namespace = cmp.Or(d.Namespace, p.trial.Target.Namespace)
	}
	if err != nil || d.Name == "" {
		return ref, nil, err
	}
	found, err := p.trial.Objects.Get(ctx, resource, ref)
	if len(found) == 0 {
		return ref, nil, err
	}
	return ref, &found[0], nil
}

package step

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/install"
)

// ErrInstalled marks a package of which a borrowed cluster already has a part.
var ErrInstalled = errors.New("is already installed, at least in part")

// vacant returns an error if a render would change anything in a borrowed cluster that Seatrial has not created.
func (a *Actor) vacant(ctx context.Context, render install.Render) error {
	if !a.cluster.Borrowed {
		return nil
	}
	wanted := map[evidence.Ref]bool{}
	for _, d := range a.place(ctx, render.Documents) {
		wanted[d.Ref] = true
	}
	var taken []string
	for uid, item := range a.before {
		release := item.Kind == "Secret" && item.Namespace == a.target.Namespace && strings.HasPrefix(item.Name, "sh.helm.release.v1."+a.target.Release+".v")
		// What the cluster puts into a new namespace goes with it.
		if (wanted[item.Ref()] || release) && !a.cluster.Made(uid) && !a.madeNamespace(item.Namespace) {
			taken = append(taken, item.Ref().String())
		}
	}
	if slices.Sort(taken); len(taken) > 0 {
		return fmt.Errorf("%s %w, and Seatrial changes nothing that it has not created: the cluster has %s and %d more of its objects",
			a.target.Release, ErrInstalled, taken[0], len(taken)-1)
	}
	return nil
}

func (a *Actor) madeNamespace(name string) bool {
	for uid, item := range a.before {
		if item.Kind == "Namespace" && item.Name == name {
			return a.cluster.Made(uid)
		}
	}
	return false
}

// spare returns an error if a scenario's own object would change one that Seatrial has not created.
func (a *Actor) spare(ctx context.Context, o object) error {
	if !a.cluster.Borrowed || o.GetName() == "" {
		return nil
	}
	found, err := a.fetch(ctx, o.resource, o.ref())
	if err == nil && len(found) > 0 && !a.cluster.Made(found[0].GetUID()) {
		return fmt.Errorf("the scenario would change %s, which Seatrial has not created", o.ref())
	}
	return err
}

// Leave removes the add-on from a borrowed cluster as its users would, so that its hooks and finalizers do their work.
// What that leaves, and so any failure of it, is for the cluster's ledger to deal with.
func (a *Actor) Leave(ctx context.Context) {
	if op := a.Evidence(ctx).Latest(); op.Action != "" && op.Action != evidence.Uninstall {
		a.deleteSmoke(ctx)
		a.installed.Uninstall(ctx, a.target, a.render)
	}
}

// Adopt enters in a borrowed cluster's ledger the webhook configurations and APIServices that the add-on's programs
// registered for its own Services. Left behind, they would break the cluster.
func (a *Actor) Adopt(ctx context.Context) error {
	if !a.cluster.Borrowed || a.before == nil {
		return nil
	}
	if err := a.Rewatch(); err != nil {
		return err
	}
	e := a.Evidence(ctx)
	now, err := a.cluster.Inventory(ctx)
	for uid, item := range now {
		leadsHome := func(object, service evidence.Ref) bool {
			_, own := e.Service(service)
			return object == item.Ref() && (own || a.claims.of(service) == evidence.RoleAddon && service.Name != "" && !a.existed(service))
		}
		_, old := a.before[uid]
		if !old && extends(item.Ref()) && (slices.ContainsFunc(e.Webhooks, func(w evidence.Webhook) bool { return leadsHome(w.Config, w.Service) }) ||
			slices.ContainsFunc(e.APIServices, func(s evidence.APIService) bool { return leadsHome(s.Ref, s.Service) })) {
			a.cluster.Adopt(uid)
		}
	}
	return err
}

func (a *Actor) existed(ref evidence.Ref) bool {
	for _, item := range a.before {
		if item.Ref() == ref {
			return true
		}
	}
	return false
}

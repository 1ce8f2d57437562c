package trial

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/evidence"
)

// This file holds what protects a user's cluster: Seatrial changes nothing there that it has not created.

// ErrInstalled marks a package of which a user's cluster already has a part.
var ErrInstalled = errors.New("is already installed, at least in part")

// CheckVacant returns an error if installing the documents would change an object that Seatrial has not created.
func (t *Trial) CheckVacant(documents []evidence.Document) error {
	if t.Cluster.Can(evidence.Disposable) {
		return nil
	}
	wanted := map[evidence.Ref]bool{}
	for _, d := range documents {
		wanted[d.Ref] = true
	}
	history := "sh.helm.release.v1." + t.Target.Release + ".v"
	var taken []string
	for uid, item := range t.Before {
		isHistory := item.Kind == "Secret" && item.Namespace == t.Target.Namespace && strings.HasPrefix(item.Name, history)
		// What the cluster puts into a new namespace goes with it.
		ours := t.Cluster.Made(uid) || t.madeNamespace(item.Namespace)
		if (wanted[item.Ref()] || isHistory) && !ours {
			taken = append(taken, item.Ref().String())
		}
	}
	if len(taken) == 0 {
		return nil
	}
	return fmt.Errorf("%s %w, and Seatrial changes nothing that it has not created: the cluster has %s and %d more of its objects",
		t.Target.Release, ErrInstalled, slices.Min(taken), len(taken)-1)
}

func (t *Trial) madeNamespace(name string) bool {
	for uid, item := range t.Before {
		if item.Kind == "Namespace" && item.Name == name {
			return t.Cluster.Made(uid)
		}
	}
	return false
}

// CheckChangeable returns an error if a scenario's own object would change one that Seatrial has not created.
func (t *Trial) CheckChangeable(ctx context.Context, o Object) error {
	if t.Cluster.Can(evidence.Disposable) || o.GetName() == "" {
		return nil
	}
	found, err := t.Objects.Get(ctx, o.Resource, o.Ref())
	if err == nil && len(found) > 0 && !t.Cluster.Made(found[0].GetUID()) {
		return fmt.Errorf("the scenario would change %s, which Seatrial has not created", o.Ref())
	}
	return err
}

// Adopt marks for removal the webhook configurations and APIServices that the add-on's programs registered
// for its own Services. Left behind, they would break the user's cluster.
func (t *Trial) Adopt(ctx context.Context) error {
	if t.Cluster.Can(evidence.Disposable) || t.Before == nil {
		return nil
	}
	if err := t.Recorder.Rewatch(); err != nil {
		return err
	}
	e := t.Evidence(ctx)
	registered := map[evidence.Ref]bool{}
	for _, w := range e.Webhooks {
		registered[w.Config] = registered[w.Config] || t.ownsService(e, w.Service)
	}
	for _, s := range e.APIServices {
		registered[s.Ref] = t.ownsService(e, s.Service)
	}
	now, err := t.Cluster.Inventory(ctx)
	for uid, item := range now {
		if !t.Existed(uid) && extendsAPI(item.Ref()) && registered[item.Ref()] {
			t.Cluster.Adopt(uid)
		}
	}
	return err
}

// ownsService reports whether a Service is the add-on's, or would be if it existed.
func (t *Trial) ownsService(e *evidence.Evidence, service evidence.Ref) bool {
	if _, own := e.Service(service); own {
		return true
	}
	for _, item := range t.Before {
		if item.Ref() == service {
			return false
		}
	}
	return service.Name != "" && t.Owners.Of(service) == evidence.RoleAddon
}

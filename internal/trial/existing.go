package trial

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

// The connection to a user's cluster refuses each write to what is not the run's own. This file looks ahead,
// so that a step which would be refused does not begin.

// ErrInstalled marks a package of which a user's cluster already has a part.
var ErrInstalled = errors.New("is already installed, at least in part")

// CheckVacant returns an error if installing the documents might change an object that is not the run's own.
func (t *Trial) CheckVacant(ctx context.Context, documents []evidence.Document) error {
	if t.Cluster.Can(spec.Disposable) {
		return nil
	}
	var taken []string
	history := "sh.helm.release.v1." + t.target.Release + ".v"
	for uid, item := range t.before {
		if item.Kind == "Secret" && item.Namespace == t.target.Namespace && strings.HasPrefix(item.Name, history) && !t.Cluster.Made(uid) {
			taken = append(taken, item.Ref().String())
		}
	}
	// Each is read by its name, because an inventory lacks the kinds that cannot be listed.
	e := t.Evidence(ctx)
	for _, d := range documents {
		resource, err := t.Objects.Resource(e, d.APIVersion, d.Kind)
		if err == nil {
			err = t.checkOwn(ctx, resource, d.Ref)
		}
		switch {
		case errors.Is(err, cluster.ErrForeign):
			taken = append(taken, d.String())
		case err != nil && !errors.Is(err, ErrUnserved):
			return fmt.Errorf("cannot tell whether the cluster has %s already, so nothing is installed: %w", d.Ref, err)
		}
	}
	if len(taken) == 0 {
		return nil
	}
	return fmt.Errorf("%s %w, and Seatrial changes nothing that it has not created: the cluster has %s and %d more of its objects",
		t.target.Release, ErrInstalled, slices.Min(taken), len(taken)-1)
}

// CheckChangeable returns an error if a scenario's own object would change one that is not the run's own.
func (t *Trial) CheckChangeable(ctx context.Context, o Object) error {
	if t.Cluster.Can(spec.Disposable) {
		return nil
	}
	err := t.checkOwn(ctx, o.Resource, evidence.Ref{Namespace: o.GetNamespace(), Name: o.GetName()})
	if errors.Is(err, cluster.ErrForeign) {
		return fmt.Errorf("the scenario would change %s, which Seatrial has not created", o.Ref())
	}
	return err
}

// checkOwn returns cluster.ErrForeign if an object is there and is not the run's own.
func (t *Trial) checkOwn(ctx context.Context, resource evidence.Resource, ref evidence.Ref) error {
	if ref.Name == "" {
		return nil
	}
	if !resource.Namespaced {
		ref.Namespace = ""
	}
	found, err := t.Objects.Get(ctx, resource, ref)
	if len(found) == 0 {
		return err
	}
	return t.Cluster.CheckOwn(ctx, cluster.ItemOf(resource.GVR(), &found[0]))
}

// refused returns why the connection to a user's cluster has stopped a write, if it has since the last call.
func (t *Trial) refused() error {
	if t.Cluster.Can(spec.Disposable) {
		return nil
	}
	if err := t.Cluster.Refused(); err != nil {
		return fmt.Errorf("a write to the cluster was refused: %w", err)
	}
	return nil
}

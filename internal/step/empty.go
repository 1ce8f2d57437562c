package step

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

// emptyNamespace deletes all that the add-on has in the namespaces of its workloads, and nothing outside them.
func (a *Actor) emptyNamespace(ctx context.Context, e *evidence.Evidence) error {
	if len(e.Webhooks)+len(e.APIServices) == 0 {
		return fmt.Errorf("%w: the add-on has no webhook and no APIService that could go stale", ErrNotApplicable)
	}
	namespaces := []string{e.Addon.Namespace}
	for _, w := range e.Workloads {
		if !slices.Contains(namespaces, w.Namespace) {
			namespaces = append(namespaces, w.Namespace)
		}
	}
	// Its objects would hold on to a controller that is about to go.
	if problem := a.deleteSmoke(ctx); problem != "" {
		a.skip(problem)
	}
	a.begin(spec.NamespaceEmptied, strings.Join(namespaces, ", ")+" was emptied, and the cluster-wide objects stayed", nil)
	// The programs go first, or they would put back what they miss. An operator may put back a workload as it goes.
	for slices.ContainsFunc(e.Workloads, func(w evidence.Workload) bool { return w.Kind != "Pod" && !w.Failed }) {
		start := time.Now()
		if err := a.removeAll(ctx, namespaces, func(group string) bool { return group == "apps" || group == "batch" }); err != nil {
			return err
		}
		doomed := refs(e.Workloads)
		if err := a.awaitGone(ctx, func(p evidence.Pod) bool {
			return p.Owner != p.Ref && p.Created.Before(start) && slices.Contains(doomed, p.Owner)
		}); err != nil {
			return err
		}
		if e = a.Evidence(ctx); e.Now.Sub(e.Faults[len(e.Faults)-1].Start) > a.target.Timeout {
			return errors.New("the fault did not bite: the add-on's workloads keep coming back")
		}
	}
	return a.removeAll(ctx, namespaces, func(string) bool { return true })
}

func (a *Actor) removeAll(ctx context.Context, namespaces []string, group func(string) bool) error {
	now, err := a.cluster.Inventory(ctx)
	if err != nil {
		return err
	}
	for uid, item := range now {
		_, old := a.before[uid]
		if old || !slices.Contains(namespaces, item.Namespace) || !group(item.Resource.Group) || item.Kind == "ServiceAccount" && item.Name == "default" {
			continue
		}
		// One that a dead webhook protects stays, as it would for a user.
		if err := a.cluster.Remove(ctx, item); err != nil && !strings.Contains(err.Error(), "webhook") {
			return fmt.Errorf("delete %s: %w", item.Ref(), err)
		}
	}
	return nil
}

package fault

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/spec"
)

func init() { register(spec.NamespaceEmptied, method{target: extendsAPI, inject: emptyNamespaces}) }

// emptyNamespaces deletes all that the add-on has in the namespaces of its workloads, and nothing outside them.
func emptyNamespaces(ctx context.Context, in *injection) error {
	e := in.before
	elsewhere := lists.Map(e.Workloads, func(w evidence.Workload) string { return w.Namespace })
	namespaces := lists.Unique(append([]string{e.Addon.Namespace}, elsewhere...))
	// The smoke objects may have finalizers that only the controller clears, and it is about to go.
	if !e.After(spec.NamespaceDeleted) {
		if err := in.DeleteSmoke(ctx); err != nil {
			in.Omit(evidence.Omission{What: "a namespace without the smoke workload", Why: err.Error()})
		}
	}
	in.begin(strings.Join(namespaces, ", ") + " was emptied, and the cluster-wide objects stayed")
	deadline := time.Now().Add(in.Target().Timeout)

	// The programs go first, or they would put back what they miss. An operator may put back a workload as it goes.
	for slices.ContainsFunc(e.Workloads, func(w evidence.Workload) bool { return w.Kind != "Pod" && !w.Failed }) {
		start, deleted := time.Now(), refs(e.Workloads)
		if start.After(deadline) {
			return noEffect(errors.New("the add-on's workloads keep coming back"))
		}
		if err := removeAll(ctx, in, namespaces, func(group string) bool { return group == "apps" || group == "batch" }); err != nil {
			return err
		}
		if err := in.AwaitGone(ctx, func(p evidence.Pod) bool {
			return p.Owner != p.Ref && p.Created.Before(start) && slices.Contains(deleted, p.Owner)
		}); err != nil {
			return noEffect(err)
		}
		e = in.Evidence(ctx)
	}
	return removeAll(ctx, in, namespaces, func(string) bool { return true })
}

// removeAll deletes the new objects in the namespaces whose API group is chosen.
func removeAll(ctx context.Context, in *injection, namespaces []string, chosen func(group string) bool) error {
	now, err := in.Cluster.Inventory(ctx)
	if err != nil {
		return err
	}
	for uid, item := range now {
		isClusters := in.Existed(uid) || item.Kind == "ServiceAccount" && item.Name == "default"
		if isClusters || !slices.Contains(namespaces, item.Namespace) || !chosen(item.Resource.Group) {
			continue
		}
		// An object that a dead webhook protects stays, as it would for a user.
		if err := in.Cluster.Remove(ctx, item); err != nil && !strings.Contains(err.Error(), "webhook") {
			return fmt.Errorf("delete %s: %w", item.Ref(), err)
		}
	}
	return nil
}

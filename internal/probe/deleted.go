package probe

import (
	"context"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/trial"
)

// findUndeleted looks for what steps have deleted. For a namespace that is still there, it lists what has a finalizer in it.
func (c *Check) findUndeleted(ctx context.Context, _ *evidence.Evidence) error {
	var undeleted []evidence.Remain
	var namespaces []string
	c.trial.ForgetDeleted(func(o trial.Object) bool {
		r, there := c.undeleted(ctx, o)
		if there {
			undeleted = append(undeleted, r)
		}
		// The controller sets its conditions once it has been through the namespace.
		if len(r.Conditions) > 0 {
			namespaces = append(namespaces, r.Name)
		}
		return !there
	})
	var held []evidence.Remain
	if len(namespaces) > 0 && c.due("undeleted") {
		now, err := c.trial.Cluster.Inventory(ctx)
		if err != nil {
			return err
		}
		for _, item := range now {
			if slices.Contains(namespaces, item.Namespace) && item.DeletionTimestamp != nil && len(item.Finalizers) > 0 {
				held = append(held, c.remain(item, now))
			}
		}
		slices.SortFunc(held, func(a, b evidence.Remain) int { return strings.Compare(a.String(), b.String()) })
	} else {
		held = lists.Filter(c.facts.Undeleted, func(r evidence.Remain) bool { return slices.Contains(namespaces, r.Namespace) })
	}
	for _, r := range held {
		if !slices.ContainsFunc(undeleted, func(other evidence.Remain) bool { return other.Ref == r.Ref }) {
			undeleted = append(undeleted, r)
		}
	}
	c.facts.Undeleted = undeleted
	return nil
}

// undeleted describes an object that should be gone, and deletes it again if the last attempt was refused.
func (c *Check) undeleted(ctx context.Context, o trial.Object) (r evidence.Remain, there bool) {
	r = evidence.Remain{Ref: o.Ref(), Role: c.trial.Owners.Of(o.Ref())}
	found, err := c.trial.Objects.Get(ctx, o.Resource, o.Ref())
	if err == nil && len(found) > 0 && found[0].GetDeletionTimestamp() == nil {
		err = c.trial.Objects.Delete(ctx, o)
		r.Refusal = message(err)
		return r, err != nil
	}
	if r.Refusal = message(err); len(found) == 0 {
		return r, err != nil
	}
	r.Deleted = found[0].GetDeletionTimestamp().Time
	r.Finalizers = found[0].GetFinalizers()
	for _, condition := range evidence.ConditionsOf(&found[0]) {
		if o.GetKind() == "Namespace" && condition.Holds() {
			r.Conditions = append(r.Conditions, condition.Type+": "+condition.Message)
		}
	}
	return r, true
}

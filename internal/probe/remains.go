package probe

import (
	"context"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/evidence"
)

// findRemains lists what is in the cluster and was not before the install. It deletes a namespace too, to see that it goes.
func (c *Check) findRemains(ctx context.Context, e *evidence.Evidence) error {
	doomed := c.ordinary(e, "Namespace", "")
	doomed.SetName(c.name + "-doomed")
	if c.tried["remains"].IsZero() && c.trial.Objects.Create(ctx, doomed) == nil {
		_ = c.trial.Objects.Delete(ctx, doomed) // the inventory shows whether it went
	}
	if !c.due("remains") {
		return nil
	}
	now, err := c.trial.Cluster.Inventory(ctx)
	if err != nil {
		return err
	}
	custom := map[string]bool{}
	for uid, item := range now {
		if _, old := c.trial.Before[uid]; !old && item.Kind == "CustomResourceDefinition" {
			custom[item.Name] = true
		}
	}
	c.facts.Remains = nil
	for uid, item := range now {
		if _, old := c.trial.Before[uid]; (!old && c.addons(item, now)) || item.Name == doomed.GetName() && item.DeletionTimestamp != nil {
			remain := c.remain(item, now)
			remain.Custom = custom[item.Resource.GroupResource().String()]
			c.facts.Remains = append(c.facts.Remains, remain)
		}
	}
	slices.SortFunc(c.facts.Remains, func(a, b evidence.Remain) int { return strings.Compare(a.String(), b.String()) })
	return nil
}

// addons reports whether a new object may be the add-on's, and not a check's, the smoke workload's or the cluster's.
func (c *Check) addons(item cluster.Item, now cluster.Inventory) bool {
	if strings.HasPrefix(item.Name, evidence.ProbePrefix) || strings.HasPrefix(item.Namespace, evidence.ProbePrefix) {
		return false
	}
	account, byAddon := c.trial.Recorder.Creator(item.Resource.Resource, item.Ref())
	role := c.trial.Owners.Of(item.Ref())
	owner := metav1.GetControllerOf(&item.ObjectMeta)
	switch {
	case role == evidence.RoleSmoke && item.DeletionTimestamp != nil && len(item.Finalizers) > 0:
		return true
	case role == evidence.RoleSmoke:
		// What the add-on made for a workload that is still there is that workload's.
		return byAddon && len(c.trial.Smoke) == 0 && len(item.OwnerReferences) == 0
	case byAddon:
		return true
	case owner != nil && c.trial.Before[owner.UID].UID != "" && now[owner.UID].UID != "":
		return false // such as a pod of the cluster's that was made anew
	}
	return role == evidence.RoleAddon && (item.Kind != "Lease" || account.Name != "")
}

func (c *Check) remain(item cluster.Item, now cluster.Inventory) evidence.Remain {
	_, leader := item.Annotations["control-plane.alpha.kubernetes.io/leader"]
	r := evidence.Remain{
		Ref: item.Ref(), Finalizers: item.Finalizers, Creator: "an unknown client",
		Keep: item.Annotations["helm.sh/resource-policy"] == "keep", Lock: item.Kind == "Lease" || leader,
	}
	if item.DeletionTimestamp != nil {
		r.Deleted = item.DeletionTimestamp.Time
	}
	if account, byAddon := c.trial.Recorder.Creator(item.Resource.Resource, r.Ref); account.Name != "" {
		r.Creator, r.ByAddon = account.String(), byAddon
	} else if len(item.ManagedFields) > 0 {
		r.Creator = item.ManagedFields[0].Manager
	}
	r.Orphan = len(item.OwnerReferences) > 0
	for _, owner := range item.OwnerReferences {
		_, there := now[owner.UID]
		_, old := c.trial.Before[owner.UID]
		// An owner that is kept by convention does not answer for what it owns.
		kept := owner.Kind == "Namespace" || owner.Kind == "CustomResourceDefinition"
		r.Orphan, r.Dependent = r.Orphan && !there, r.Dependent || there && !old && !kept
	}
	// Endpoints go with their Service without being owned by it.
	if item.Kind == "Endpoints" && !leader {
		r.Dependent = true
	}
	return r
}

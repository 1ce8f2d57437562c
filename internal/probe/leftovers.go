package probe

import (
	"context"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/trial"
)

// findLeftovers lists what is in the cluster and was not before the install. It deletes a namespace too, to see that it goes.
func (c *Check) findLeftovers(ctx context.Context, e *evidence.Evidence) error {
	deleted := c.name + "-deleted"
	if namespace, ok := c.ordinary(e, "Namespace", ""); ok && c.tried["leftovers"].IsZero() {
		namespace.SetName(deleted)
		if c.trial.Objects.Create(ctx, namespace) == nil {
			_ = c.trial.Objects.Delete(ctx, namespace) // the inventory shows whether it went
		}
	}
	if !c.due("leftovers") {
		return nil
	}
	census, err := c.trial.Cluster.Census(ctx, metav1.NamespaceAll)
	if err != nil {
		return err
	}
	c.omitUnlisted(census)
	now := census.Objects
	newCRDs := c.newCRDs(now)
	c.facts.Remains = nil
	c.facts.SmokeKept = len(c.trial.Smoke()) > 0
	for uid, item := range now {
		probes := strings.HasPrefix(item.Name, evidence.ProbePrefix) || strings.HasPrefix(item.Namespace, evidence.ProbePrefix)
		if c.trial.Existed(uid) || probes && item.Name != deleted {
			continue
		}
		r := c.leftover(item, now)
		if !probes && !r.ByAddon && cameWithControlPlane(e, item) {
			continue
		}
		r.Custom = newCRDs[item.Resource.GroupResource().String()]
		if probes {
			r.Role = evidence.RoleProbe
		}
		// Other people's objects stay out of the evidence.
		if probes || r.ByAddon || r.Role == evidence.RoleAddon || r.Role == evidence.RoleSmoke {
			c.facts.Remains = append(c.facts.Remains, r)
		}
	}
	slices.SortFunc(c.facts.Remains, func(a, b evidence.Leftover) int { return strings.Compare(a.String(), b.String()) })
	return nil
}

// omitUnlisted names the kinds that a user's cluster hides. In Seatrial's own, the add-on hides them, and a finding says how.
func (c *Check) omitUnlisted(census cluster.Census) {
	if c.trial.Cluster.Can(spec.Disposable) {
		return
	}
	for _, unlisted := range census.Unlisted {
		c.trial.Omit(evidence.Omission{What: "leftovers in " + cluster.UnlistedName(unlisted), Why: "it cannot be listed"})
	}
}

// newCRDs has the names of the CRDs that were not there before the install.
func (c *Check) newCRDs(now cluster.Inventory) map[string]bool {
	names := map[string]bool{}
	for uid, item := range now {
		if !c.trial.Existed(uid) && item.Kind == "CustomResourceDefinition" {
			names[item.Name] = true
		}
	}
	return names
}

// cameWithControlPlane reports whether an object is younger than an upgrade of the cluster, and in none of the add-on's documents.
// A new minor brings roles, accounts and locks of its own.
func cameWithControlPlane(e *evidence.Evidence, item cluster.Item) bool {
	younger := slices.ContainsFunc(e.Faults, func(f evidence.Fault) bool {
		return f.Kind == spec.ClusterUpgraded && item.CreationTimestamp.After(f.Start)
	})
	return younger && !slices.ContainsFunc(e.Latest().Documents, func(d evidence.Document) bool { return d.Ref == item.Ref() })
}

func (c *Check) leftover(item cluster.Item, now cluster.Inventory) evidence.Leftover {
	r := evidence.Leftover{Ref: item.Ref(), Role: c.trial.Owners.Of(item.Ref()), Finalizers: item.Finalizers}
	r.Account, r.ByAddon = c.trial.Recorder.Creator(item.Resource.Resource, r.Ref)
	r.NamePrefix = evidence.NamePrefix(&item.ObjectMeta)
	r.Keep = item.Annotations["helm.sh/resource-policy"] == "keep"
	_, r.Leader = item.Annotations["control-plane.alpha.kubernetes.io/leader"]
	for key := range item.Annotations {
		r.Issued = r.Issued || r.Kind == "Secret" && strings.HasSuffix(key, "/certificate-name")
	}
	c.trial.Recorder.Describe(&r)
	if item.DeletionTimestamp != nil {
		r.Deleted = item.DeletionTimestamp.Time
	}
	if len(item.ManagedFields) > 0 {
		r.Manager = item.ManagedFields[0].Manager
	}
	for _, owner := range item.OwnerReferences {
		_, present := now[owner.UID]
		r.Owners = append(r.Owners, evidence.Owner{
			Kind: owner.Kind, Controller: ptr.Deref(owner.Controller, false), Present: present, Existed: c.trial.Existed(owner.UID),
		})
	}
	return r
}

// findUndeleted looks for what steps have deleted. For a namespace that is still there, it lists what has a finalizer in it.
func (c *Check) findUndeleted(ctx context.Context, _ *evidence.Evidence) error {
	var undeleted []evidence.Leftover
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
	var held []evidence.Leftover
	if len(namespaces) > 0 && c.due("undeleted") {
		now, err := c.trial.Cluster.Inventory(ctx)
		if err != nil {
			return err
		}
		for _, item := range now {
			if slices.Contains(namespaces, item.Namespace) && item.DeletionTimestamp != nil && len(item.Finalizers) > 0 {
				held = append(held, c.leftover(item, now))
			}
		}
		slices.SortFunc(held, func(a, b evidence.Leftover) int { return strings.Compare(a.String(), b.String()) })
	} else {
		held = lists.Filter(c.facts.Undeleted, func(r evidence.Leftover) bool { return slices.Contains(namespaces, r.Namespace) })
	}
	for _, r := range held {
		if !slices.ContainsFunc(undeleted, func(other evidence.Leftover) bool { return other.Ref == r.Ref }) {
			undeleted = append(undeleted, r)
		}
	}
	c.facts.Undeleted = undeleted
	return nil
}

// undeleted describes an object that should be gone, and deletes it again if the last attempt was refused.
func (c *Check) undeleted(ctx context.Context, o trial.Object) (r evidence.Leftover, there bool) {
	r = evidence.Leftover{Ref: o.Ref(), Role: c.trial.Owners.Of(o.Ref())}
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

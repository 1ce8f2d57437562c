package cluster

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
)

// A baseline is the cluster as it was when it had just been proved healthy.
type baseline struct {
	objects  Inventory
	accounts map[evidence.Ref]bool
}

// RecordBaseline remembers the cluster's objects, for RestoreBaseline and HasAccount.
func (c *Cluster) RecordBaseline(ctx context.Context) error {
	objects, err := c.Inventory(ctx)
	c.SetBaseline(Baseline{c.Served, objects})
	return err
}

// A Baseline is what another run has to know of a cluster in order to restore it.
type Baseline struct {
	Served  evidence.Served
	Objects Inventory
}

// Baseline returns what RecordBaseline has recorded.
func (c *Cluster) Baseline() Baseline { return Baseline{c.Served, c.baseline.objects} }

// SetBaseline takes the place of Discover and RecordBaseline for a cluster that another run has booted.
func (c *Cluster) SetBaseline(b Baseline) {
	c.Served = b.Served
	c.baseline.objects = b.Objects
	c.baseline.accounts = map[evidence.Ref]bool{}
	for _, item := range c.baseline.objects {
		c.baseline.accounts[item.Ref()] = item.Kind == "ServiceAccount" && item.Name != "default"
	}
}

// HasAccount reports whether a service account belongs to one of the cluster's own controllers.
func (c *Cluster) HasAccount(account evidence.Ref) bool { return c.baseline.accounts[account] }

// CameWith reports whether an object is in the baseline.
func (c *Cluster) CameWith(uid types.UID) bool {
	_, known := c.baseline.objects[uid]
	return known
}

// StopWorkloads deletes the pods that are not in the baseline, and what would replace them or keep them from going.
// It calls unhooked once the webhooks are deleted, and returns when all are gone. The pods of ProvePod are left alone.
func (c *Cluster) StopWorkloads(ctx context.Context, unhooked func()) error {
	pick := func(now Inventory) []Item {
		return slices.DeleteFunc(c.baseline.additions(now), func(item Item) bool {
			return !item.registers() && !item.makesPods() && item.Kind != "Pod" || item.isHealthPod()
		})
	}
	now, err := c.Inventory(ctx)
	if err != nil {
		return err
	}
	items := pick(now)
	_ = c.deleteAll(ctx, lists.Filter(items, Item.registers)) // they are tried again
	unhooked()
	return c.deleteUntilGone(ctx, items, pick)
}

// RestoreBaseline deletes every object that is not in the baseline. It fails if one that is has changed or gone.
func (c *Cluster) RestoreBaseline(ctx context.Context) error {
	left, err := c.purge(ctx, c.baseline.additions)
	if err != nil {
		return err
	}
	return c.baseline.compare(left)
}

func (b baseline) additions(now Inventory) (added []Item) {
	for uid, item := range now {
		_, known := b.objects[uid]
		// The kubelet registers the control plane's static pods in its own time.
		staticPod := item.Annotations[corev1.MirrorPodAnnotationKey] != ""
		if !known && !staticPod {
			added = append(added, item)
		}
	}
	return added
}

func (b baseline) compare(now Inventory) error {
	for uid, was := range b.objects {
		if is, there := now[uid]; !there || fingerprint(is) != fingerprint(was) {
			return fmt.Errorf("%s was changed or deleted", was.Ref())
		}
	}
	return nil
}

// fingerprint leaves out what the cluster changes by itself: status, heartbeats and aggregated rules.
func fingerprint(item Item) string {
	hasStatus := item.Generation > 0 || slices.Contains([]string{"Pod", "Node", "ResourceQuota"}, item.Kind)
	aggregated := item.Kind == "ClusterRole" && slices.Contains([]string{"admin", "edit", "view"}, item.Name)
	switch {
	case slices.Contains([]string{"Lease", "Endpoints", "EndpointSlice"}, item.Kind):
		return ""
	case hasStatus || aggregated:
		return fmt.Sprint(item.Generation, item.Labels, item.Annotations, item.Finalizers)
	}
	return item.ResourceVersion
}

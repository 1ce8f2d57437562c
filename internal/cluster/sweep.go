package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

// sweep deletes all that is not in the baseline. It succeeds when a whole inventory shows nothing to do.
func (c *Cluster) sweep(ctx context.Context) error {
	now, err := c.Inventory(ctx)
	if err != nil {
		return err
	}
	extra := c.extra(now)
	if len(extra) == 0 {
		return c.compare(now)
	}
	return c.destroyUntilGone(ctx, extra, c.extra)
}

// destroyUntilGone deletes items, and all others that doomed picks among their kinds: a whole inventory is too costly to wait on.
// Even when they are gone it returns an error, because only the next whole inventory can show that nothing has taken their place.
func (c *Cluster) destroyUntilGone(ctx context.Context, extra []Item, doomed func(Inventory) []Item) error {
	return cmp.Or(until(ctx, func(ctx context.Context) error {
		kinds := map[schema.GroupVersionResource]string{}
		for _, item := range extra {
			kinds[item.Resource] = item.Kind
		}
		left := c.destroyAll(ctx, extra)
		now, err := c.inventoryOf(ctx, kinds)
		if err != nil {
			return err
		}
		if extra = doomed(now); len(extra) > 0 {
			return left
		}
		return nil
	}), errors.New("objects keep appearing"))
}

func (c *Cluster) extra(now Inventory) []Item {
	var extra []Item
	for uid, item := range now {
		// The kubelet registers the control plane's static pods in its own time.
		if _, known := c.baseline.objects[uid]; !known && item.Annotations[corev1.MirrorPodAnnotationKey] == "" {
			extra = append(extra, item)
		}
	}
	return extra
}

// destroyAll takes each item a step nearer to being gone. Its error says what is left, for the case that it never is.
func (c *Cluster) destroyAll(ctx context.Context, extra []Item) error {
	occupied := map[string]bool{}
	for _, item := range extra {
		occupied[item.Namespace] = true
	}
	// Webhooks go first, because they could refuse the other deletions.
	slices.SortFunc(extra, func(a, b Item) int { return sweepRank(a) - sweepRank(b) })
	errs := []error{fmt.Errorf("%s and %d more are still there", extra[0].Ref(), len(extra)-1)}
	for _, item := range extra {
		errs = append(errs, c.destroy(ctx, item, occupied))
	}
	return errors.Join(errs...)
}

func sweepRank(item Item) int {
	switch {
	case item.Resource.Group == "admissionregistration.k8s.io" || item.Kind == "APIService":
		return 0
	case item.Kind == "Namespace":
		return 1 // a namespace that is being deleted takes nothing new
	case item.Resource.Group == "apps" || item.Resource.Group == "batch":
		return 2
	}
	return 3
}

func (c *Cluster) destroy(ctx context.Context, item Item, occupied map[string]bool) error {
	objects := c.metadata.Resource(item.Resource).Namespace(item.Namespace)
	patch := func(body string) error {
		_, err := objects.Patch(ctx, item.Name, types.MergePatchType, []byte(body), metav1.PatchOptions{})
		return err
	}
	switch {
	case item.Kind == "CustomResourceDefinition" && item.DeletionTimestamp == nil:
		// Its objects can be deleted only while they can be converted. Its finalizer deletes them, and must stay.
		return errors.Join(patch(`{"spec":{"conversion":null}}`), c.Remove(ctx, item))
	case item.Kind == "CustomResourceDefinition":
		return nil
	case c.Borrowed && (item.DeletionTimestamp == nil || !item.orphaned):
		// Somebody's finalizer may be releasing a volume or a load balancer. Only those whose controller has gone are cleared.
	case item.DeletionTimestamp != nil && len(item.Finalizers) > 0:
		return patch(`{"metadata":{"finalizers":null}}`)
	case item.Kind == "Pod":
		// With any grace at all, the pod stays until the kubelet has stopped its containers.
		// But an old kubelet holds one that waits for a volume, and so has none, for two minutes.
		grace := int64(1)
		if item.DeletionTimestamp != nil && time.Since(item.DeletionTimestamp.Time) > 5*time.Second {
			grace = 0
		}
		return objects.Delete(ctx, item.Name, metav1.DeleteOptions{GracePeriodSeconds: &grace})
	case item.Kind == "Namespace" && item.DeletionTimestamp != nil:
		// Where there is a namespace controller, the last step is its own. It empties a namespace by name, so if
		// it were overtaken it would go on in the next cell's namespace of that name.
		if !c.Podless || occupied[item.Name] {
			return nil
		}
		_, err := c.Client.CoreV1().Namespaces().Finalize(ctx, &corev1.Namespace{ObjectMeta: item.ObjectMeta}, metav1.UpdateOptions{})
		return err
	}
	return c.Remove(ctx, item)
}

package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/internal/cluster/internal/retry"
	"github.com/seatrial/seatrial/internal/rescue"
)

// purge deletes from a cluster of Seatrial's own the objects that pick chooses, until a whole inventory shows none.
// It returns that inventory.
func (c *Cluster) purge(ctx context.Context, pick func(Inventory) []Item) (left Inventory, err error) {
	err = retry.Every(ctx, retry.Soon, func(ctx context.Context) (err error) {
		if left, err = c.Inventory(ctx); err != nil {
			return err
		}
		picked := pick(left)
		if len(picked) == 0 {
			return nil
		}
		// Once these are gone, only the next whole inventory can show that nothing has taken their place.
		return cmp.Or(c.deleteUntilGone(ctx, picked, pick), errors.New("objects keep appearing"))
	})
	return left, err
}

// deleteUntilGone deletes items, and all others that pick chooses among their kinds. A whole inventory is too costly to poll.
func (c *Cluster) deleteUntilGone(ctx context.Context, items []Item, pick func(Inventory) []Item) error {
	return retry.Every(ctx, retry.Soon, func(ctx context.Context) error {
		kinds := map[schema.GroupResource]listing{}
		for _, item := range items {
			kinds[item.Resource.GroupResource()] = listing{item.Kind, []string{item.Resource.Version}}
		}
		failures := c.deleteAll(ctx, items)
		if retry.IsPermanent(failures) {
			return failures
		}
		now, err := c.censusOf(ctx, metav1.NamespaceAll, kinds)
		if err != nil {
			return err
		}
		if items = pick(now.Objects); len(items) > 0 {
			first := slices.MinFunc(items, func(a, b Item) int { return turn(a) - turn(b) })
			return errors.Join(fmt.Errorf("%s and %d more are still there", first.Ref(), len(items)-1), failures)
		}
		return nil
	})
}

// deleteAll takes each item one step nearer to being gone.
func (c *Cluster) deleteAll(ctx context.Context, items []Item) error {
	occupied := map[string]bool{}
	for _, item := range items {
		occupied[item.Namespace] = true
	}
	return errors.Join(InTurns(items, turn, func(item Item) error { return c.forceDelete(ctx, item, occupied) })...)
}

// InTurns does work on the items of each turn at once, and on the lowest turn first. It returns the failures in that order.
func InTurns(items []Item, turn func(Item) int, work func(Item) error) []error {
	items = slices.SortedFunc(slices.Values(items), func(a, b Item) int { return turn(a) - turn(b) })
	errs := make([]error, len(items))
	var group errgroup.Group
	group.SetLimit(requestsAtOnce)
	for i, item := range items {
		if i > 0 && turn(items[i-1]) != turn(item) {
			_ = group.Wait() // errs has the failures
		}
		group.Go(func() error { errs[i] = rescue.Do(func() error { return work(item) }); return nil })
	}
	_ = group.Wait() // as above
	return slices.DeleteFunc(errs, func(err error) bool { return err == nil })
}

func turn(item Item) int {
	switch {
	case item.registers():
		return 0 // these could refuse the other deletions
	case item.Kind == "Namespace":
		return 1 // a namespace that is being deleted takes nothing new
	case item.makesPods():
		return 2
	}
	return 3
}

// registers reports whether the item has a say in other requests.
func (i Item) registers() bool {
	return i.Resource.Group == "admissionregistration.k8s.io" || slices.Contains([]string{"APIService", "ResourceQuota", "LimitRange"}, i.Kind)
}

func (i Item) makesPods() bool {
	return i.Resource.Group == "apps" || i.Resource.Group == "batch" || i.Kind == "ReplicationController"
}

// ClearFinalizers lets an item go that is being deleted.
func (c *Cluster) ClearFinalizers(ctx context.Context, item Item) error {
	return c.patch(ctx, item, `{"metadata":{"finalizers":null}}`)
}

// DropConversion lets a CRD's objects be read and deleted when its conversion webhook has gone.
func (c *Cluster) DropConversion(ctx context.Context, crd Item) error {
	return c.patch(ctx, crd, `{"spec":{"conversion":null}}`)
}

func (c *Cluster) patch(ctx context.Context, item Item, body string) error {
	objects := c.Metadata.Resource(item.Resource).Namespace(item.Namespace)
	_, err := objects.Patch(ctx, item.Name, types.MergePatchType, []byte(body), metav1.PatchOptions{})
	return err
}

// deleteCRD leaves the CRD's finalizer alone, because that is what deletes its objects.
func (c *Cluster) deleteCRD(ctx context.Context, crd Item) error {
	if crd.DeletionTimestamp != nil {
		return nil
	}
	return errors.Join(c.DropConversion(ctx, crd), c.Remove(ctx, crd))
}

// forceDelete waits for no finalizer. occupied has the namespaces that still hold objects.
func (c *Cluster) forceDelete(ctx context.Context, item Item, occupied map[string]bool) error {
	switch {
	case item.Kind == "CustomResourceDefinition":
		return c.deleteCRD(ctx, item)
	case item.DeletionTimestamp != nil && len(item.Finalizers) > 0:
		return c.ClearFinalizers(ctx, item)
	case item.Kind == "Pod":
		// With any grace at all, the pod stays until the kubelet has stopped its containers.
		// But an old kubelet takes two minutes to let go of a pod that is waiting for a volume.
		grace := int64(1)
		if item.DeletionTimestamp != nil && time.Since(item.DeletionTimestamp.Time) > 5*time.Second {
			grace = 0
		}
		pods := c.Metadata.Resource(item.Resource).Namespace(item.Namespace)
		return pods.Delete(ctx, item.Name, metav1.DeleteOptions{GracePeriodSeconds: &grace})
	case item.Kind == "Namespace":
		return c.deleteNamespace(ctx, item, occupied[item.Name])
	}
	return c.Remove(ctx, item)
}

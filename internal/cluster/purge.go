package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/internal/cluster/internal/retry"
	"github.com/seatrial/seatrial/internal/rescue"
	"github.com/seatrial/seatrial/internal/spec"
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

// The namespace controller waits this long after a deletion, and then empties the namespace of that name if it is terminating.
// A purge that has emptied and finalized it by then saves the wait. If the purge overtook the controller at its work,
// that would go on in the next cell's namespace of the same name.
// https://github.com/kubernetes/kubernetes/blob/003e86297d18a8538c9da3619871393f9703bf70/pkg/controller/namespace/namespace_controller.go
const (
	controllerDelay = 5 * time.Second
	headStart       = 3 * time.Second
)

// namespaceDeletions are those that purges have begun, by name.
type namespaceDeletions struct {
	mu     sync.Mutex
	byName map[string]namespaceDeletion
}

type namespaceDeletion struct {
	uid   types.UID
	began time.Time
	// due is the soonest that the controller may turn to the name.
	due time.Time
}

func (d *namespaceDeletions) begin(namespace Item) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.byName == nil {
		d.byName = map[string]namespaceDeletion{}
	}
	now := time.Now()
	next := namespaceDeletion{uid: namespace.UID, began: now, due: now.Add(controllerDelay)}
	if earlier := d.byName[namespace.Name]; now.Sub(earlier.began) < 2*controllerDelay {
		next.due = now // it may yet come for the last one
	}
	d.byName[namespace.Name] = next
}

// due returns the zero time for a namespace that someone else has deleted.
func (d *namespaceDeletions) due(namespace Item) time.Time {
	d.mu.Lock()
	defer d.mu.Unlock()
	if deletion := d.byName[namespace.Name]; deletion.uid == namespace.UID {
		return deletion.due
	}
	return time.Time{}
}

var errOvertaken = errors.New("the namespace controller may still be emptying it")

// deleteNamespace takes a namespace one step nearer to being gone. It is occupied while it holds objects.
func (c *Cluster) deleteNamespace(ctx context.Context, namespace Item, occupied bool) error {
	if namespace.DeletionTimestamp == nil {
		c.deletions.begin(namespace)
		return c.Remove(ctx, namespace)
	}
	due := c.deletions.due(namespace)
	hasController := c.Can(spec.RunsPods)
	if occupied || hasController && time.Until(due) < controllerDelay-headStart {
		return nil
	}
	core := c.Client.CoreV1()
	// No inventory has the events.
	if err := core.Events(namespace.Name).DeleteCollection(ctx, metav1.DeleteOptions{}, metav1.ListOptions{}); err != nil {
		return err
	}
	_, err := core.Namespaces().Finalize(ctx, &corev1.Namespace{ObjectMeta: namespace.ObjectMeta}, metav1.UpdateOptions{})
	if hasController && time.Now().After(due) {
		return retry.Permanent(fmt.Errorf("finalize %s: %w", namespace.Ref(), errOvertaken))
	}
	return err
}

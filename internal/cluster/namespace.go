package cluster

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/internal/cluster/internal/retry"
	"github.com/seatrial/seatrial/internal/spec"
)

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

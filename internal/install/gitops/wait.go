package gitops

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/cli-runtime/pkg/resource"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"

	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/rescue"
)

// A check says what an object is still waited for, which is "" once the wait is over. Its error is a failure for good.
type check func(*unstructured.Unstructured) (awaited string, err error)

// deletion is the check that only the object's end satisfies.
func deletion(object *unstructured.Unstructured) (string, error) {
	return fmt.Sprintf("its deletion has not ended; finalizers: %v", object.GetFinalizers()), nil
}

// awaitHealth waits until the objects are healthy, or one is degraded.
func (c cluster) awaitHealth(documents []install.Document) error {
	var objects []*resource.Info
	for _, d := range documents {
		if healthChecks[groupKind(d)] == nil || d.Name == "" {
			continue
		}
		info, err := c.locate(d)
		if err != nil {
			return err
		}
		objects = append(objects, info)
	}
	return c.await(objects, health)
}

// await watches all the objects at once, each until it passes the check or is gone.
func (c cluster) await(objects []*resource.Info, passes check) error {
	var unfinished sync.Map
	run := func(objects []*resource.Info, timeout time.Duration) error {
		unfinished.Clear()
		ctx, cancel := context.WithTimeout(c.Context(), timeout)
		defer cancel()
		group, ctx := errgroup.WithContext(ctx)
		for _, object := range objects {
			group.Go(func() error {
				state, err := rescue.Value(func() (string, error) { return c.follow(ctx, object, passes) })
				if err == nil || errors.Is(err, context.Canceled) { // the failure of another object is not this one's
					return err
				}
				unfinished.Store(object, state)
				return fmt.Errorf("%s %s: %w", object.Mapping.GroupVersionKind.Kind, object.Name, err)
			})
		}
		return group.Wait()
	}
	stateOf := func(object *resource.Info, _ error) (string, bool) {
		stored, found := unfinished.Load(object)
		state, _ := stored.(string)
		return state, found
	}
	return c.Await(install.Wait{Run: run, Unfinished: stateOf}, objects, c.Timeout)
}

// follow watches one object, and returns its last state. A poll would miss the end of a Job that is deleted when it ends.
func (c cluster) follow(ctx context.Context, object *resource.Info, passes check) (state string, err error) {
	selector := fields.OneTermEqualSelector("metadata.name", object.Name).String()
	list, err := c.at(object).List(ctx, metav1.ListOptions{FieldSelector: selector})
	if err != nil || len(list.Items) == 0 {
		return "", err
	}
	if state, err = passes(&list.Items[0]); state == "" || err != nil {
		return state, err
	}
	changes := &cache.ListWatch{WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
		options.FieldSelector = selector
		return c.at(object).Watch(ctx, options)
	}}
	_, err = watchtools.Until(ctx, list.GetResourceVersion(), changes, func(event watch.Event) (_ bool, err error) {
		if changed, ok := event.Object.(*unstructured.Unstructured); ok {
			state, err = passes(changed)
		}
		return state == "" || event.Type == watch.Deleted, err
	})
	if err != nil && ctx.Err() != nil {
		return state, ctx.Err()
	}
	return state, err
}

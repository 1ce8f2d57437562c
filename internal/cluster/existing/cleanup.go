package existing

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/cluster/internal/retry"
)

// Delete removes the run's own objects, and waits until they are gone.
func (i *instance) Delete() error {
	i.writing.Lock()
	created := len(i.items()) > 0
	i.writing.Unlock()
	if !created {
		return i.folder.Remove()
	}
	ctx, cancel := context.WithTimeout(context.Background(), retry.DeleteTimeout)
	defer cancel()
	err := errors.Join(i.findDerived(ctx), i.removeOwn(ctx))
	if err != nil {
		err = fmt.Errorf("not all that Seatrial created in the cluster could be removed: %w", err)
	}
	return errors.Join(err, i.folder.Remove())
}

// findDerived completes the ledger while the owners that prove an object to be the run's are still there.
func (i *instance) findDerived(ctx context.Context) error {
	now, err := i.cluster.Inventory(ctx)
	if err != nil {
		return err
	}
	i.addDerived(now)
	for _, item := range now {
		// This can be told only while the namespaces for the checks are there.
		if item.Namespace == cluster.SmokeNamespace && !i.Made(item.UID) {
			i.isStandard(ctx, item)
		}
	}
	return i.addRegistrations(ctx)
}

// removeOwn goes by the ledger and not by an inventory, which lacks the kinds that cannot be listed.
func (i *instance) removeOwn(ctx context.Context) error {
	var done sync.Map
	return retry.Until(ctx, func(ctx context.Context) error {
		errs := cluster.InTurns(i.items(), turn, func(item cluster.Item) (err error) {
			if _, gone := done.Load(item.UID); gone {
				return nil
			}
			if err = i.remove(ctx, item); err == nil {
				done.Store(item.UID, true)
			}
			return err
		})
		if len(errs) > 0 {
			return fmt.Errorf("%w, and %d more", errs[0], len(errs)-1)
		}
		return nil
	})
}

func turn(item cluster.Item) int {
	switch {
	case item.Resource.Group == admissionGroup || item.Kind == kindAPIService:
		return 0 // these could refuse the other deletions
	case item.Kind == kindCRD:
		return 2
	case item.Kind == kindNamespace:
		return 3
	}
	return 1
}

// remove takes an object one step nearer to being gone. It returns nil once there is no more to do for it.
func (i *instance) remove(ctx context.Context, item cluster.Item) error {
	now, err := i.cluster.Metadata.Resource(item.Resource).Namespace(item.Namespace).Get(ctx, item.Name, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err) || err == nil && now.UID != item.UID:
		return nil
	case err != nil:
		return fmt.Errorf("read %s: %w", item.Ref(), err)
	case now.DeletionTimestamp == nil:
		if item.Kind == kindCRD {
			err = i.cluster.DropConversion(ctx, item)
		}
		err = errors.Join(err, i.cluster.Remove(ctx, item))
	case len(now.Finalizers) > 0 && i.madeName(crdOf(item)):
		// A finalizer may be releasing a volume or a load balancer.
		// Only those of the add-on's own kinds are cleared, since their controller has gone.
		err = i.cluster.ClearFinalizers(ctx, item)
	}
	if errors.Is(err, cluster.ErrForeign) {
		slog.WarnContext(ctx, "left in the cluster", "object", item.Ref().String(), "reason", refusalIn(err))
		return nil
	}
	return errors.Join(fmt.Errorf("%s is still there", item.Ref()), err)
}

// refusalIn returns the guard's own words, without the request that the HTTP client puts before them.
func refusalIn(err error) error {
	if failed, found := errors.AsType[*url.Error](err); found {
		return failed.Err
	}
	return err
}

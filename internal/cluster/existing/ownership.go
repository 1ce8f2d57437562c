package existing

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/evidence"
)

// ownership decides what the run may change in a user's cluster.
type ownership struct {
	*ledger
	cluster *cluster.Cluster
	// writing is held for reading during each write, so that taking it waits for their replies.
	writing sync.RWMutex
	// refused is the first write that the guard has stopped since Refused was called.
	refused atomic.Pointer[error]
	// standard has the objects that the cluster puts into every namespace, without the namespace.
	standard sync.Map
}

// Refused implements cluster.Ownership.
func (o *ownership) Refused() error {
	if err := o.refused.Swap(nil); err != nil {
		return *err
	}
	return nil
}

// CheckOwn implements cluster.Ownership.
func (o *ownership) CheckOwn(ctx context.Context, item cluster.Item) error {
	if o.Made(item.UID) {
		o.addManagers(o.editors, item) // it may be about to go
		return nil
	}
	now := cluster.Inventory{item.UID: item}
	if len(item.OwnerReferences) > 0 && !o.ownsAllOwners(item) {
		// Its owners may be derived too, as a pod's ReplicaSet is.
		census, err := o.cluster.Census(ctx, item.Namespace)
		if err != nil {
			return err
		}
		now = census.Objects
	}
	o.addDerived(now)
	if o.Made(item.UID) || o.madeName(namespaceOf(item)) && o.isStandard(ctx, item) {
		return nil
	}
	return fmt.Errorf("%s is %w", item.Ref(), cluster.ErrForeign)
}

// checkContents returns an error unless all that would be deleted along with a namespace or a CRD is the run's.
func (o *ownership) checkContents(ctx context.Context, holder cluster.Item) error {
	namespace := metav1.NamespaceAll
	holds := func(resource schema.GroupResource) bool { return !o.servesGroup(resource.Group) }
	switch holder.Kind {
	case kindNamespace:
		namespace = holder.Name
	case kindCRD:
		defined := schema.ParseGroupResource(holder.Name)
		holds = func(r schema.GroupResource) bool {
			return r == defined || r == schema.GroupResource{Group: defined.Group}
		}
	default:
		return nil
	}
	census, err := o.cluster.Census(ctx, namespace)
	if err != nil {
		return err
	}
	if at := slices.IndexFunc(census.Unlisted, holds); at >= 0 {
		unlisted := cluster.UnlistedName(census.Unlisted[at])
		return fmt.Errorf("%s may hold what is %w: %s cannot be listed", holder.Ref(), cluster.ErrForeign, unlisted)
	}
	o.addDerived(census.Objects)
	var foreign []string
	for uid, item := range census.Objects {
		if !holds(item.Resource.GroupResource()) || o.Made(uid) || item.DeletionTimestamp != nil {
			continue
		}
		if holder.Kind == kindCRD || !byControlPlane(item) && !o.isStandard(ctx, item) {
			foreign = append(foreign, item.Ref().String())
		}
	}
	if len(foreign) == 0 {
		return nil
	}
	slices.Sort(foreign)
	return fmt.Errorf("%s holds what is %w: %s", holder.Ref(), cluster.ErrForeign, strings.Join(foreign[:min(len(foreign), 5)], ", "))
}

// servesGroup reports whether an API group is served by an APIService of the run's, and so goes with it.
func (o *ownership) servesGroup(group string) bool {
	return slices.ContainsFunc(o.items(), func(item cluster.Item) bool {
		_, served, _ := strings.Cut(item.Name, ".")
		return item.Kind == kindAPIService && served == group
	})
}

var controlPlane = sets.New("kube-controller-manager", "kube-scheduler", "k3s")

// byControlPlane reports whether Kubernetes has made an object for the sake of another, which then counts in its place.
func byControlPlane(item cluster.Item) bool {
	if len(item.ManagedFields) == 0 { // as before Kubernetes 1.18
		return item.Kind == "Endpoints" || item.Annotations[corev1.ServiceAccountUIDKey] != ""
	}
	return onlyWrittenBy(item, controlPlane)
}

// isStandard reports whether the cluster puts an object into every namespace, as it does the default ServiceAccount.
// The two namespaces for the checks show that.
func (o *ownership) isStandard(ctx context.Context, item cluster.Item) bool {
	key := evidence.Ref{Group: item.Resource.Group, Kind: item.Kind, Name: item.Name}
	if _, known := o.standard.Load(key); known {
		return true
	}
	for _, namespace := range checkNamespaces {
		if _, err := o.cluster.Metadata.Resource(item.Resource).Namespace(namespace).Get(ctx, item.Name, metav1.GetOptions{}); err != nil {
			return false
		}
	}
	o.standard.Store(key, true)
	return true
}

var checkNamespaces = []string{cluster.SmokeNamespace, cluster.UnrelatedNamespace}

package cluster

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/seatrial/seatrial/internal/evidence"
)

// An Item is the metadata of one object.
type Item struct {
	Resource schema.GroupVersionResource
	Kind     string
	metav1.ObjectMeta
}

// Ref names the item.
func (i Item) Ref() evidence.Ref {
	return evidence.Ref{Group: i.Resource.Group, Kind: i.Kind, Namespace: i.Namespace, Name: i.Name}
}

// An Inventory is every object of a cluster.
type Inventory map[types.UID]Item

// requestsAtOnce bounds the load of listing or deleting all that is in a cluster.
const requestsAtOnce = 8

// The cluster makes and removes these by itself, whatever is installed.
var ephemeral = []string{"events", "certificatesigningrequests", "ipaddresses"}

// Inventory lists all objects that can be deleted. It leaves out what a dead aggregated API or
// a dead conversion webhook keeps it from reading.
func (c *Cluster) Inventory(ctx context.Context) (Inventory, error) {
	lists, err := discovery.ServerPreferredResources(c.Client.Discovery())
	if err != nil && !discovery.IsGroupDiscoveryFailedError(err) {
		return nil, fmt.Errorf("list the cluster's resources: %w", err)
	}
	kinds := map[schema.GroupVersionResource]string{}
	for _, list := range discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"list", "delete"}}, lists) {
		for _, r := range list.APIResources {
			resource := schema.FromAPIVersionAndKind(list.GroupVersion, r.Kind).GroupVersion().WithResource(r.Name)
			// Before 1.16 the extensions group shows the workloads a second time.
			duplicate := resource.Group == "extensions" && len(c.Served.Versions("apps", r.Name)) > 0
			if !duplicate && !slices.Contains(ephemeral, r.Name) {
				kinds[resource] = r.Kind
			}
		}
	}
	return c.inventoryOf(ctx, kinds)
}

func (c *Cluster) inventoryOf(ctx context.Context, kinds map[schema.GroupVersionResource]string) (Inventory, error) {
	var mu sync.Mutex
	inventory := Inventory{}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(requestsAtOnce)
	for resource, kind := range kinds {
		group.Go(func() error {
			objects, err := c.list(ctx, resource)
			mu.Lock()
			defer mu.Unlock()
			for _, object := range objects {
				inventory[object.UID] = Item{Resource: resource, Kind: kind, ObjectMeta: object.ObjectMeta}
			}
			return err
		})
	}
	return inventory, group.Wait()
}

// CountCRDs returns the number of CustomResourceDefinitions.
func (c *Cluster) CountCRDs(ctx context.Context) (int, error) {
	resource, _ := c.Served.Preferred("apiextensions.k8s.io", "CustomResourceDefinition")
	crds, err := c.list(ctx, resource.GVR())
	return len(crds), err
}

// builtIn reports whether the API server itself serves a resource, so that a failure to list it is the cluster's.
func (c *Cluster) builtIn(resource schema.GroupVersionResource) bool {
	// What a user's cluster came with may be anybody's extension.
	mayBeExtension := !c.Can(evidence.Disposable) && !scheme.Scheme.IsGroupRegistered(resource.Group)
	return !mayBeExtension && c.Served.Has(resource.GroupVersion().String(), resource.Resource)
}

func (c *Cluster) list(ctx context.Context, resource schema.GroupVersionResource) ([]metav1.PartialObjectMetadata, error) {
	builtIn := c.builtIn(resource)
	if !builtIn {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, 5*time.Second)
		defer cancel()
	}
	list, err := c.Metadata.Resource(resource).List(ctx, metav1.ListOptions{})
	switch {
	case err == nil:
		for i := range list.Items {
			// It can be as large as the object.
			delete(list.Items[i].Annotations, "kubectl.kubernetes.io/last-applied-configuration")
		}
		return list.Items, nil
	case !builtIn || apierrors.IsNotFound(err):
		return nil, nil
	}
	return nil, fmt.Errorf("list %s: %w", resource.Resource, err)
}

// Remove deletes an item and lets the garbage collector see to its dependents. One that is gone is no error.
func (c *Cluster) Remove(ctx context.Context, item Item) error {
	options := metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)}
	err := c.Metadata.Resource(item.Resource).Namespace(item.Namespace).Delete(ctx, item.Name, options)
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

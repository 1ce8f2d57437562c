package cluster

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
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

// ItemOf returns what names an object, and what says whose it is.
func ItemOf(resource schema.GroupVersionResource, object *unstructured.Unstructured) Item {
	return Item{Resource: resource, Kind: object.GetKind(), ObjectMeta: metav1.ObjectMeta{
		Namespace: object.GetNamespace(), Name: object.GetName(), UID: object.GetUID(),
		OwnerReferences: object.GetOwnerReferences(), ManagedFields: object.GetManagedFields(),
	}}
}

// An Inventory is every object of a cluster.
type Inventory map[types.UID]Item

// requestsAtOnce bounds the load of listing or deleting all that is in a cluster.
// A list can wait a tenth of a second for the API server's cache, at no cost.
const requestsAtOnce = 24

// The cluster makes and removes these by itself, whatever is installed.
var ephemeral = []string{"events", "certificatesigningrequests", "ipaddresses"}

// A Census is what could be listed, and what could not.
type Census struct {
	Objects Inventory
	// Unlisted has what a dead aggregated API or conversion webhook hides. An entry with only a group stands for all its resources.
	Unlisted []schema.GroupResource
}

// UnlistedName words an entry of Unlisted.
func UnlistedName(unlisted schema.GroupResource) string {
	if unlisted.Resource == "" {
		return "the API group " + unlisted.Group
	}
	return unlisted.String()
}

// Inventory lists all objects that can be deleted, as far as their kinds can be listed.
func (c *Cluster) Inventory(ctx context.Context) (Inventory, error) {
	census, err := c.Census(ctx, metav1.NamespaceAll)
	return census.Objects, err
}

// A listing is one resource, and the versions to try it at.
type listing struct {
	kind     string
	versions []string
}

// Census lists the objects that can be deleted, in one namespace or in the whole cluster.
func (c *Cluster) Census(ctx context.Context, namespace string) (Census, error) {
	_, lists, err := discovery.ServerGroupsAndResources(c.Client.Discovery())
	undiscovered, partial := discovery.GroupDiscoveryFailedErrorGroups(err)
	if err != nil && !partial {
		return Census{}, fmt.Errorf("list the cluster's resources: %w", err)
	}
	listings := map[schema.GroupResource]listing{}
	for _, list := range discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"list", "delete"}}, lists) {
		for _, r := range list.APIResources {
			resource := schema.FromAPIVersionAndKind(list.GroupVersion, r.Kind).GroupVersion().WithResource(r.Name)
			// Before 1.16 the extensions group shows the workloads a second time.
			duplicate := resource.Group == "extensions" && len(c.Served.Versions("apps", r.Name)) > 0
			if !duplicate && !slices.Contains(ephemeral, r.Name) && (r.Namespaced || namespace == metav1.NamespaceAll) {
				key := resource.GroupResource()
				listings[key] = listing{r.Kind, append(listings[key].versions, resource.Version)}
			}
		}
	}
	census, err := c.censusOf(ctx, namespace, listings)
	for group := range undiscovered {
		census.Unlisted = append(census.Unlisted, schema.GroupResource{Group: group.Group})
	}
	slices.SortFunc(census.Unlisted, func(a, b schema.GroupResource) int { return strings.Compare(a.String(), b.String()) })
	return census, err
}

func (c *Cluster) censusOf(ctx context.Context, namespace string, listings map[schema.GroupResource]listing) (Census, error) {
	var mu sync.Mutex
	census := Census{Objects: Inventory{}}
	group, lists := errgroup.WithContext(ctx)
	group.SetLimit(requestsAtOnce)
	for resource, l := range listings {
		slices.SortFunc(l.versions, func(a, b string) int { return version.CompareKubeAwareVersionStrings(b, a) })
		group.Go(func() error {
			items, err := c.list(lists, resource, l, namespace)
			mu.Lock()
			defer mu.Unlock()
			for _, item := range items {
				census.Objects[item.UID] = item
			}
			if err != nil && !c.builtIn(resource.WithVersion(l.versions[0])) {
				census.Unlisted = append(census.Unlisted, resource)
				return nil
			}
			return err
		})
	}
	err := group.Wait()
	return census, cmp.Or(err, ctx.Err())
}

// CountCRDs returns the number of CustomResourceDefinitions.
func (c *Cluster) CountCRDs(ctx context.Context) (int, error) {
	resource, _ := c.Served.Preferred("apiextensions.k8s.io", "CustomResourceDefinition")
	crds, err := c.listAt(ctx, resource.GVR(), metav1.NamespaceAll)
	return len(crds), err
}

// builtIn reports whether the API server itself serves a resource, so that a failure to list it is the cluster's.
func (c *Cluster) builtIn(resource schema.GroupVersionResource) bool {
	// What a user's cluster came with may be anybody's extension.
	mayBeExtension := !c.Can(spec.Disposable) && !scheme.Scheme.IsGroupRegistered(resource.Group)
	return !mayBeExtension && c.Served.Has(resource.GroupVersion().String(), resource.Resource)
}

// list tries each version, because the one that is stored needs no conversion webhook.
func (c *Cluster) list(ctx context.Context, resource schema.GroupResource, l listing, namespace string) (items []Item, err error) {
	for _, version := range l.versions {
		var objects []metav1.PartialObjectMetadata
		if objects, err = c.listAt(ctx, resource.WithVersion(version), namespace); err != nil {
			continue
		}
		for _, object := range objects {
			// It can be as large as the object.
			delete(object.Annotations, "kubectl.kubernetes.io/last-applied-configuration")
			items = append(items, Item{Resource: resource.WithVersion(version), Kind: l.kind, ObjectMeta: object.ObjectMeta})
		}
		break
	}
	return items, err
}

func (c *Cluster) listAt(
	ctx context.Context, resource schema.GroupVersionResource, namespace string,
) ([]metav1.PartialObjectMetadata, error) {
	if !c.builtIn(resource) {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, 5*time.Second)
		defer cancel()
	}
	list, err := c.Metadata.Resource(resource).Namespace(namespace).List(ctx, metav1.ListOptions{})
	switch {
	case err == nil:
		return list.Items, nil
	case apierrors.IsNotFound(err):
		return nil, nil
	}
	return nil, fmt.Errorf("list %s: %w", resource.Resource, err)
}

// Remove deletes an item and lets the garbage collector see to its dependents. One that is gone or replaced is no error.
func (c *Cluster) Remove(ctx context.Context, item Item) error {
	options := metav1.DeleteOptions{
		PropagationPolicy: new(metav1.DeletePropagationBackground),
		Preconditions:     metav1.NewUIDPreconditions(string(item.UID)),
	}
	err := c.Metadata.Resource(item.Resource).Namespace(item.Namespace).Delete(ctx, item.Name, options)
	if apierrors.IsNotFound(err) || apierrors.IsConflict(err) {
		return nil
	}
	return err
}

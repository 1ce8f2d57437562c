package existing

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
)

const (
	admissionGroup = "admissionregistration.k8s.io"
	kindAPIService = "APIService"
)

// A registration has the API server call Services: it is a webhook configuration or an APIService.
type registration struct {
	cluster.Item
	// services has an entry without a name for each call that goes to a URL or to the API server itself.
	services []evidence.Ref
}

func (i *instance) listRegistrations(ctx context.Context) (all []registration, _ error) {
	for _, kind := range []schema.GroupKind{
		{Group: admissionGroup, Kind: "MutatingWebhookConfiguration"},
		{Group: admissionGroup, Kind: "ValidatingWebhookConfiguration"},
		{Group: "apiregistration.k8s.io", Kind: kindAPIService},
	} {
		resource, _ := i.cluster.Served.Preferred(kind.Group, kind.Kind)
		list, err := i.cluster.Dynamic.Resource(resource.GVR()).List(ctx, metav1.ListOptions{})
		if err != nil {
			return nil, fmt.Errorf("list each %s: %w", kind.Kind, err)
		}
		for _, object := range list.Items {
			all = append(all, registration{cluster.ItemOf(resource.GVR(), &object), servicesOf(&object)})
		}
	}
	return all, nil
}

func servicesOf(object *unstructured.Unstructured) []evidence.Ref {
	if spec, _ := object.Object["spec"].(map[string]any); object.GetKind() == kindAPIService {
		return []evidence.Ref{evidence.ServiceIn(spec)}
	}
	webhooks, _ := object.Object["webhooks"].([]any)
	return lists.Map(webhooks, func(webhook any) evidence.Ref {
		fields, _ := webhook.(map[string]any)
		client, _ := fields["clientConfig"].(map[string]any)
		return evidence.ServiceIn(client)
	})
}

// addRegistrations enters in the ledger those that are new and call nothing but the run's own Services.
// The add-on's programs make them, and left behind they would break the user's cluster.
func (i *instance) addRegistrations(ctx context.Context) error {
	now, err := i.listRegistrations(ctx)
	for _, r := range now {
		existed := slices.ContainsFunc(i.registered, func(before registration) bool { return before.UID == r.UID })
		callsOthers := slices.ContainsFunc(r.services, func(service evidence.Ref) bool { return !i.madeName(service) })
		if !existed && !callsOthers && len(r.services) > 0 {
			i.add(r.Item)
		}
	}
	return err
}

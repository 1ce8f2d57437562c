package trial

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/internal/evidence"
)

// BeginDeleting deletes an object and does not wait. The check "deleted" sees whether it goes, and why it does not.
func (t *Trial) BeginDeleting(ctx context.Context, o Object) {
	if t.Objects.Delete(ctx, o) != nil {
		t.deleted = append(t.deleted, o)
	}
}

// Namespace returns a Namespace object.
func (t *Trial) Namespace(name string) Object {
	resource, _ := t.Cluster.Served.Preferred("", "Namespace")
	return NewObject(resource, "", name, nil)
}

// DeleteOwnNamespaces begins to delete those that came with the add-on and hold its release or its workloads. It returns their names.
func (t *Trial) DeleteOwnNamespaces(ctx context.Context, e *evidence.Evidence) (deleted []string, err error) {
	names := []string{e.Addon.Namespace}
	for _, p := range e.Pods {
		if p.Role == evidence.RoleAddon && !p.RunsOnce {
			names = append(names, p.Namespace)
		}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		o := t.Namespace(name)
		found, err := t.Objects.Get(ctx, o.Resource, o.Ref())
		if err != nil {
			return nil, fmt.Errorf("read %s: %w", o.Ref(), err)
		}
		switch {
		case len(found) == 0 || found[0].GetDeletionTimestamp() != nil:
		case t.Existed(found[0].GetUID()) || t.Owners.Of(o.Ref()) != evidence.RoleAddon && name != e.Addon.Namespace:
			t.Omit(evidence.Omission{What: "deleting the namespace " + name, Why: "it is not the add-on's alone"})
		default:
			t.BeginDeleting(ctx, o)
			deleted = append(deleted, name)
		}
	}
	return deleted, nil
}

// ForceNamespaces ends the deletion of the namespaces that are stuck, as their user would before installing again.
// A scenario gets this far with one only if the finding is allowed.
func (t *Trial) ForceNamespaces(ctx context.Context) error {
	client := t.Cluster.Client.CoreV1().Namespaces()
	for _, o := range t.deleted {
		if o.GetKind() != "Namespace" {
			continue
		}
		namespace, err := client.Get(ctx, o.GetName(), metav1.GetOptions{})
		if err != nil || namespace.DeletionTimestamp == nil {
			continue // it has gone, or was never let go
		}
		namespace.Spec.Finalizers = nil
		if _, err := client.Finalize(ctx, namespace, metav1.UpdateOptions{}); err != nil {
			return fmt.Errorf("finalize %s: %w", o.Ref(), err)
		}
	}
	t.deleted = nil
	return nil
}

package trial

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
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
	for _, name := range lists.Sorted(names) {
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

// DeletePods deletes pods with a second's grace, and waits until they are gone.
func (t *Trial) DeletePods(ctx context.Context, pods []evidence.Pod) error {
	for _, p := range pods {
		err := t.Cluster.Client.CoreV1().Pods(p.Namespace).Delete(ctx, p.Name, metav1.DeleteOptions{GracePeriodSeconds: new(int64(1))})
		if err != nil && !apierrors.IsNotFound(err) {
			return fmt.Errorf("delete %s: %w", p.Ref, err)
		}
	}
	// A StatefulSet gives the next pod the same name.
	return t.AwaitGone(ctx, func(p evidence.Pod) bool {
		return slices.ContainsFunc(pods, func(deleted evidence.Pod) bool { return deleted.Ref == p.Ref && deleted.Created.Equal(p.Created) })
	})
}

// AwaitGone waits until no pod is left that matches.
func (t *Trial) AwaitGone(ctx context.Context, matches func(evidence.Pod) bool) error {
	var left evidence.Pod
	gone, err := t.Await(ctx, func(e *evidence.Evidence) bool {
		var there bool
		left, there = lists.Find(e.Pods, func(p evidence.Pod) bool { return !p.Gone && matches(p) })
		return !there
	})
	if err == nil && !gone {
		return fmt.Errorf("%s is still there after %s", left.Ref, t.target.Timeout)
	}
	return err
}

// ClearSmoke deletes the smoke objects, the last first, and does not wait.
// It returns the first object that is not gone yet, or else the first remaining pod that counts, and the reason.
func (t *Trial) ClearSmoke(ctx context.Context, e *evidence.Evidence, counts func(evidence.Pod) bool) (evidence.Ref, error) {
	for _, o := range slices.Backward(t.smoke) {
		if err := t.Objects.Delete(ctx, o); err != nil {
			return o.Ref(), err
		}
		t.smoke = t.smoke[:len(t.smoke)-1]
	}
	for _, p := range e.Pods {
		if p.Role == evidence.RoleSmoke && !p.Gone && counts(p) {
			return p.Ref, errors.New("it has outlived its workload")
		}
	}
	return evidence.Ref{}, nil
}

// DeleteSmoke waits until the smoke workload and all its pods are gone. Its error names what would not go.
func (t *Trial) DeleteSmoke(ctx context.Context) error {
	var stuck evidence.Ref
	var reason error
	// Whatever ends the wait, reason says whether something is left.
	_, _ = t.Await(ctx, func(e *evidence.Evidence) bool {
		stuck, reason = t.ClearSmoke(ctx, e, func(evidence.Pod) bool { return true })
		return reason == nil
	})
	if reason != nil {
		return fmt.Errorf("the smoke workload's %s cannot be deleted: %w", stuck, reason)
	}
	return nil
}

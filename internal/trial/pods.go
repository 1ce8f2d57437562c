package trial

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
)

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

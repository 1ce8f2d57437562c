package cluster

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// untaint lets pods onto the control plane's node. kind has done so once, but an old node controller writes the whole list
// of taints from a stale copy when the node becomes ready, and so can bring that taint back.
func (c *Cluster) untaint(ctx context.Context, name string) error {
	if c.Borrowed {
		return nil
	}
	node, err := c.Client.CoreV1().Nodes().Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	before := len(node.Spec.Taints)
	node.Spec.Taints = slices.DeleteFunc(node.Spec.Taints, func(t corev1.Taint) bool {
		return t.Key == "node-role.kubernetes.io/master" || t.Key == "node-role.kubernetes.io/control-plane"
	})
	if len(node.Spec.Taints) < before {
		_, err = c.Client.CoreV1().Nodes().Update(ctx, node, metav1.UpdateOptions{})
	}
	return err
}

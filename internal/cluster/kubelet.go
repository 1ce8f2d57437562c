package cluster

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// approveKubelets approves the requests for a serving certificate, as a managed cluster's controller would.
// A kubelet asks again each time that kubeadm restarts it.
func (c *Cluster) approveKubelets(ctx context.Context) error {
	if c.Borrowed {
		return nil
	}
	requests := c.Dynamic.Resource(c.Served.Versions("certificates.k8s.io", "CertificateSigningRequest")[0].GVR())
	list, err := requests.List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	for _, request := range list.Items {
		usages, _, _ := unstructured.NestedStringSlice(request.Object, "spec", "usages")
		conditions, _, _ := unstructured.NestedSlice(request.Object, "status", "conditions")
		if !slices.Contains(usages, "server auth") || len(conditions) > 0 {
			continue
		}
		request.Object["status"] = map[string]any{"conditions": []any{map[string]any{"type": "Approved", "status": "True", "reason": "Seatrial"}}}
		if _, err := requests.Update(ctx, &request, metav1.UpdateOptions{}, "approval"); err != nil {
			return err
		}
	}
	return nil
}

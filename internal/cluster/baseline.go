package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/evidence"
)

// A baseline is the cluster as it was when it had just been proved healthy.
type baseline struct {
	objects  Inventory
	accounts map[evidence.Ref]bool
	// images lists each node's images.
	images map[string][]string
}

func (c *Cluster) recordBaseline(ctx context.Context) (err error) {
	c.baseline.images = map[string][]string{}
	for _, node := range c.nodes {
		names, err := c.run(ctx, node, "ctr", "--namespace", "k8s.io", "images", "list", "--quiet")
		if err != nil {
			return err
		}
		c.baseline.images[node.String()] = strings.Fields(names)
	}
	c.baseline.objects, err = c.Inventory(ctx)
	c.baseline.accounts = map[evidence.Ref]bool{}
	for _, item := range c.baseline.objects {
		c.baseline.accounts[item.Ref()] = item.Kind == "ServiceAccount" && item.Name != "default"
	}
	return err
}

// HasAccount reports whether a service account is one of the cluster's own controllers.
func (c *Cluster) HasAccount(account evidence.Ref) bool { return c.baseline.accounts[account] }

// compare fails for good if an object of the baseline is gone or changed.
func (c *Cluster) compare(now Inventory) error {
	for uid, was := range c.baseline.objects {
		if is, there := now[uid]; !there || fingerprint(is) != fingerprint(was) {
			return final{fmt.Errorf("%s was changed or deleted", was.Ref())}
		}
	}
	return nil
}

// fingerprint leaves out what the cluster changes by itself: status, heartbeats and aggregated rules.
func fingerprint(item Item) string {
	switch {
	case slices.Contains([]string{"Lease", "Endpoints", "EndpointSlice"}, item.Kind):
		return ""
	case item.Generation > 0 || item.Kind == "Pod" || item.Kind == "Node" ||
		item.Kind == "ClusterRole" && slices.Contains([]string{"admin", "edit", "view"}, item.Name):
		return fmt.Sprint(item.Generation, item.Labels, item.Annotations, item.Finalizers)
	}
	return item.ResourceVersion
}

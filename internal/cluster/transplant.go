package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/versions"
)

const (
	// donorMinor's kubelet runs on cgroup v2, and still falls back to the beta API for its certificates.
	donorMinor = 20
	// With this gate on it needs CSINode v1, which is served only from 1.17.
	donorPatch = "featureGates: {CSIMigration: false}"
)

// kubeletFor returns the release whose kubelet runs a release's nodes.
func (o Options) kubeletFor(release versions.Release) versions.Release {
	if !o.NewerKubelet || !release.NeedsCgroupV1 {
		return release
	}
	all := versions.All()
	return all[slices.IndexFunc(all, func(r versions.Release) bool { return r.Minor == donorMinor })]
}

// transplant gives each node the kubelet of another node image. kubeadm has yet to start it.
func (c *Cluster) transplant(ctx context.Context, image string) (err error) {
	donor, kubelet := c.folder.name()+"-donor", c.folder.file("kubelet")
	// With the cluster's label, it goes with the nodes if this process is killed.
	if _, err := c.engine.run(ctx, "create", "--name", donor, "--label", clusterLabel+"="+c.folder.name(), image); err != nil {
		return err
	}
	_, err = c.engine.run(ctx, "cp", donor+":/usr/bin/kubelet", kubelet)
	if _, stays := c.engine.run(ctx, "rm", "--volumes", donor); err != nil || stays != nil {
		return errors.Join(err, stays)
	}
	for _, node := range c.nodes {
		if _, err := c.engine.run(ctx, "cp", kubelet, node.String()+":/usr/bin/kubelet.new"); err != nil {
			return err
		}
		version, err := c.run(ctx, node, "bash", "-ec", "mv /usr/bin/kubelet.new /usr/bin/kubelet; kubelet --version")
		if err != nil {
			return fmt.Errorf("the kubelet of %s does not run on %s: %w", image, node, err)
		}
		c.Kubelet = strings.TrimSpace(strings.TrimPrefix(version, "Kubernetes"))
	}
	return nil
}

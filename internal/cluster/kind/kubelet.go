package kind

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/versions"
)

const (
	// The kubelet of this minor runs on cgroup v2, and still falls back to the beta API for its certificates.
	donorMinor = 20
	// With this gate on, that kubelet needs CSINode v1, which is served only from 1.17.
	donorPatch = "featureGates: {CSIMigration: false}"
)

// kubeletFor returns the release whose kubelet runs a release's nodes.
func (d driver) kubeletFor(release versions.Kubernetes) versions.Kubernetes {
	if !d.NewerKubelet || !release.NeedsCgroupV1 {
		return release
	}
	all := versions.All()
	return all[slices.IndexFunc(all, func(r versions.Kubernetes) bool { return r.Minor == donorMinor })]
}

// replaceKubelets gives each node the kubelet of the donor image. kubeadm has yet to start it.
func (i *instance) replaceKubelets(ctx context.Context) error {
	run := func(args ...string) error { return i.engine.Run(ctx, nil, nil, args...) }
	donor, kubelet := i.folder.Name()+"-donor", i.folder.File("kubelet")
	// With the cluster's label, the container goes with the nodes if this process is killed.
	if err := run("create", "--name", donor, "--label", clusterLabel+"="+i.folder.Name(), i.donorID); err != nil {
		return err
	}
	if err := errors.Join(run("cp", donor+":/usr/bin/kubelet", kubelet), run("rm", "--volumes", donor)); err != nil {
		return err
	}
	for _, n := range i.nodes {
		if err := run("cp", kubelet, n.name+":/usr/bin/kubelet.new"); err != nil {
			return err
		}
		version, err := n.script(ctx, "mv /usr/bin/kubelet.new /usr/bin/kubelet; kubelet --version")
		if err != nil {
			return fmt.Errorf("the kubelet of %s does not run on %s: %w", i.donorID, n.name, err)
		}
		i.cluster.Kubelet = strings.TrimSpace(strings.TrimPrefix(version, "Kubernetes"))
	}
	return nil
}

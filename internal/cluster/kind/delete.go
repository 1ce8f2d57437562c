package kind

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	kind "sigs.k8s.io/kind/pkg/cluster"

	"github.com/seatrial/seatrial/internal/cluster/internal/folder"
	"github.com/seatrial/seatrial/internal/cluster/internal/retry"
	"github.com/seatrial/seatrial/internal/engine"
)

// clusterLabel is how kind marks the containers of a cluster.
// See https://github.com/kubernetes-sigs/kind/blob/v0.33.0/pkg/cluster/internal/providers/docker/constants.go
const clusterLabel = "io.x-k8s.kind.cluster"

// containers names those of a cluster, running or not. Sorting puts "control-plane" before "worker".
func (d driver) containers(ctx context.Context, cluster string) ([]string, error) {
	names, err := d.engine.Output(ctx, "ps", "--all", "--filter", "label="+clusterLabel+"="+cluster, "--format", "{{.Names}}")
	return slices.Sorted(strings.FieldsSeq(names)), err
}

// deleteCluster deletes a cluster's containers, and then its folder. If they stay, so does the folder, as an orphan.
func (d driver) deleteCluster(f folder.Folder) error {
	if err := d.deleteNodes(f.Name()); err != nil {
		return errors.Join(fmt.Errorf("delete cluster %s, for which `seatrial clean` tries again: %w", f.Name(), err), f.Unlock())
	}
	return f.Remove()
}

// deleteNodes deletes a cluster's containers. Unlike kind's Delete it has a deadline, and locks no kubeconfig.
func (d driver) deleteNodes(cluster string) error {
	ctx, cancel := context.WithTimeoutCause(context.Background(), d.deleteTimeout, fmt.Errorf("no answer within %s", d.deleteTimeout))
	defer cancel()
	nodes, err := d.containers(ctx, cluster)
	if err != nil || len(nodes) == 0 {
		return err
	}
	remove := []string{"rm", "--force", "--volumes"}
	if d.engine.Program != engine.Podman {
		return d.engine.Run(ctx, nil, nil, append(remove, nodes...)...)
	}
	// podman would give a node 10 s to stop.
	if err := d.engine.Run(ctx, nil, nil, slices.Concat(remove, []string{"--time", "0"}, nodes)...); err != nil {
		return err
	}
	// On podman, kind gives each node's /var a named volume, with the node's name as its label.
	// See https://github.com/kubernetes-sigs/kind/blob/v0.33.0/pkg/cluster/internal/providers/podman/util.go
	for _, node := range nodes {
		volumes, err := d.engine.Output(ctx, "volume", "ls", "--filter", "label="+node, "--quiet")
		if err == nil && volumes != "" {
			err = d.engine.Run(ctx, nil, nil, append([]string{"volume", "rm", "--force"}, strings.Fields(volumes)...)...)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func clean(ctx context.Context) ([]string, error) {
	orphans := folder.Filter{Containers: true, Kept: true}
	e, noEngine := engine.Find(ctx)
	if noEngine != nil {
		// That matters only if there is a cluster to delete.
		return folder.RemoveOrphans(orphans, func(f folder.Folder) error {
			return errors.Join(fmt.Errorf("delete cluster %s: %w", f.Name(), noEngine), f.Unlock())
		})
	}
	d := driver{engine: e, deleteTimeout: retry.DeleteTimeout}
	removed, err := folder.RemoveOrphans(orphans, d.deleteCluster)
	if err != nil {
		return removed, err
	}
	// A restart of the host may have taken a cluster's folder, and left its containers.
	names, err := kind.NewProvider(d.kindOption()).List()
	for _, name := range names {
		if !folder.Lost(name) || !d.hasAuditPolicy(ctx, name) || d.isFollowed(ctx, name) {
			continue
		}
		if err := d.deleteNodes(name); err != nil {
			return removed, err
		}
		removed = append(removed, name)
	}
	return removed, withOutput(err)
}

// isFollowed reports whether a command runs in a cluster, as the one that follows its audit log does for as long as its run lasts.
// A job in another container can share the engine, and neither its folder nor its process is seen here.
func (d driver) isFollowed(ctx context.Context, cluster string) bool {
	count, err := d.engine.Output(ctx, "inspect", "--format", "{{len .ExecIDs}}", cluster+"-control-plane")
	return err == nil && count != "" && count != "0"
}

// hasAuditPolicy tells a cluster of Seatrial's from another with such a name.
func (d driver) hasAuditPolicy(ctx context.Context, cluster string) bool {
	return d.engine.Run(ctx, nil, nil, "cp", cluster+"-control-plane:"+auditPolicyPath, "-") == nil
}

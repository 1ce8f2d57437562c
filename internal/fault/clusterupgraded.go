package fault

import (
	"context"
	"errors"
	"fmt"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/spec"
)

func init() { register(spec.ClusterUpgraded, method{inject: upgradeCluster}) }

// upgradeCluster moves the control plane to the cell's minor. The planner has had the cluster start on the one before.
func upgradeCluster(ctx context.Context, in *injection) error {
	upgrader, can := in.Cluster.Lifecycle.(cluster.Upgrader)
	if !can {
		return errors.New("this provider cannot upgrade a cluster")
	}
	release := in.Cell.Kubernetes
	in.begin(fmt.Sprintf("the control plane moved from Kubernetes 1.%d to %s", in.before.Minor, release))
	if err := upgrader.Upgrade(ctx, release); err != nil {
		return err
	}
	return noEffect(in.Recorder.Rediscover(ctx, release))
}

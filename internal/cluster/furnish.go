package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kind/pkg/cluster/nodes"
	"sigs.k8s.io/kind/pkg/cluster/nodeutils"
	"sigs.k8s.io/kind/pkg/log"
)

// An interlude is a logger for kind's Create that does some work once the nodes are up, before kubeadm starts.
// kind has no other hook. A mount could bring files too, but only from folders that the engine's host shares with this one.
type interlude struct {
	log.NoopLogger
	log.NoopInfoLogger
	work func()
}

func (i interlude) V(level log.Level) log.InfoLogger {
	if level > 0 {
		return log.NoopInfoLogger{}
	}
	return i
}

// Infof gets each phase's name twice: as it starts, which ends in dots, and as it ends.
func (i interlude) Infof(format string, args ...any) {
	if line := fmt.Sprintf(format, args...); strings.Contains(line, "Starting control-plane") && strings.Contains(line, "...") {
		i.work()
	}
}

// kind gives each node a private cgroup namespace. The entry points of old images then make no /kubelet cgroup,
// or make it of bind mounts that an old kubelet takes for the root.
const kubeletCgroup = `mkdir -p /etc/systemd/system/kubelet.service.d
cat >/kind/kubelet-cgroup.sh <<'END'
umount /sys/fs/cgroup/*/kubelet* 2>/dev/null
for hierarchy in /sys/fs/cgroup/*/; do mkdir -p "${hierarchy}kubelet"; done
cd /sys/fs/cgroup/cpuset && cat cpuset.cpus >kubelet/cpuset.cpus && cat cpuset.mems >kubelet/cpuset.mems
END
printf '[Service]\nExecStartPre=-/bin/sh /kind/kubelet-cgroup.sh\n' >/etc/systemd/system/kubelet.service.d/12-seatrial.conf`

// reloadUnits waits for systemd: on cgroup v1, kind goes on as soon as a node's entry point has begun.
func (c *Cluster) reloadUnits(ctx context.Context, node nodes.Node) error {
	return until(ctx, func(ctx context.Context) error {
		_, err := c.run(ctx, node, "systemctl", "daemon-reload")
		return err
	})
}

// furnish gives the nodes what has to be there before kubeadm starts.
func (c *Cluster) furnish(ctx context.Context, oldImage bool) (err error) {
	if c.nodes, err = c.engine.kind.ListInternalNodes(c.folder.name()); err != nil {
		return withOutput(err)
	}
	if len(c.nodes) == 0 {
		return errors.New("its nodes are gone")
	}
	// "control-plane" sorts before "worker".
	slices.SortFunc(c.nodes, func(a, b nodes.Node) int { return strings.Compare(a.String(), b.String()) })
	if err := nodeutils.WriteFile(c.nodes[0], auditPolicyPath, auditPolicy); err != nil {
		return withOutput(err)
	}
	for _, node := range c.nodes {
		if oldImage && !c.engine.CgroupV2 {
			if _, err := c.run(ctx, node, "bash", "-ec", kubeletCgroup); err != nil {
				return err
			}
			if err := c.reloadUnits(ctx, node); err != nil {
				return err
			}
		}
	}
	if c.donorID != "" {
		return c.transplant(ctx, c.donorID)
	}
	return nil
}

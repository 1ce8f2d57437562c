package kind

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/cluster/internal/retry"
)

// A reboot happens inside the node's container. If the engine restarted that, the node could come back
// under another address, and would lose etcd, whose data is in memory.
//
// powerOff kills the containers with no warning, and takes away their cgroups, mounts and networks, the Services' rules and /run.
// A kubelet that found their cgroups would spend minutes asking for those containers.
// It keeps of /run only what belongs to systemd, which goes on running, and to the engine.
const powerOff = `systemctl stop kubelet containerd
shims=$(pgrep --delimiter , '^containerd-shim')
doomed="${shims//,/ } $(pgrep --parent "$shims")"
kill -KILL $doomed 2>/dev/null || true
for pid in $doomed; do while [ -d /proc/$pid ]; do sleep 0.1; done; done
systemctl stop '*kubepods*.slice'
find /sys/fs/cgroup -depth -type d -path '*kubepods*' -delete 2>/dev/null || true # systemd may be removing one too
kept='^/run/(systemd|lock|log|dbus|udev|mount|initctl|credentials|secrets|\.containerenv)(/|$)'
cut -d' ' -f2 /proc/mounts | grep -E '^(/run|/var/lib/kubelet/(pods|plugins))/' | grep -Ev "$kept" | sort -r |
  xargs -r -n1 umount --lazy || true # one may have gone with another
find /run -mindepth 1 -maxdepth 1 | grep -Ev "$kept" | xargs -r -d '\n' rm -rf --one-file-system
for tables in iptables ip6tables; do
  if rules=$($tables-save); then grep -Ev 'KUBE-|CNI-' <<<"$rules" | $tables-restore; fi
done`

const powerOn = `systemctl start containerd kubelet`

func (i *instance) Reboot(ctx context.Context) error {
	i.cluster.MarkDirty()
	ctx, cancel := context.WithTimeout(ctx, retry.HealthTimeout)
	defer cancel()
	var off time.Time
	for _, script := range []string{powerOff, powerOn} {
		off = time.Now()
		for _, n := range i.nodes {
			if _, err := n.script(ctx, script); err != nil {
				return err
			}
		}
	}
	if err := retry.Until(ctx, i.cluster.Ping); err != nil {
		return err
	}
	if err := retry.Until(ctx, func(ctx context.Context) error { return i.systemIsBack(ctx, off) }); err != nil {
		return fmt.Errorf("%w: %w", cluster.ErrPodsDown, err)
	}
	return nil
}

// systemIsBack returns an error until the pods that the cluster came with have started anew and are ready, and DNS works.
func (i *instance) systemIsBack(ctx context.Context, since time.Time) error {
	pods, err := i.cluster.Client.CoreV1().Pods(metav1.NamespaceSystem).List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	var errs []error
	for _, pod := range pods.Items {
		old := slices.ContainsFunc(pod.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool {
			return c.State.Running == nil || c.State.Running.StartedAt.Time.Before(since.Truncate(time.Second))
		})
		switch {
		case !i.cluster.CameWith(pod.UID):
		case old:
			errs = append(errs, fmt.Errorf("pod %s has not started again", pod.Name))
		case pod.Annotations[corev1.MirrorPodAnnotationKey] == "" && cluster.PodReady(&pod) != nil:
			errs = append(errs, cluster.PodReady(&pod), i.probeAgain(ctx, &pod))
		}
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	return i.resolve(ctx)
}

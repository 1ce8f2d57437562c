package fault

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

func init() { register(spec.NodeRebooted, method{target: runsContainers, inject: rebootNodes}) }

func runsContainers(e *evidence.Evidence) error {
	if !slices.ContainsFunc(e.Pods, func(p evidence.Pod) bool { return runsSince(p, e.Now) }) {
		return errNoPods
	}
	return nil
}

func rebootNodes(ctx context.Context, in *injection) error {
	start := time.Now()
	in.begin("the nodes were rebooted, which emptied /run and kept their disks")
	// An add-on that has a hand in the node, as a network plugin does, may be why the cluster's own pods are down.
	if err := in.Cluster.Reboot(ctx); err != nil && (!errors.Is(err, cluster.ErrPodsDown) || !in.Recorder.Intrusive()) {
		return err
	}
	if err := in.Recorder.Rewatch(); err != nil {
		return err
	}
	// Until the kubelet reports on a pod, that reads as it did before.
	reported, err := in.Await(ctx, func(e *evidence.Evidence) bool {
		return !slices.ContainsFunc(e.Pods, func(p evidence.Pod) bool { return runsSince(p, start) })
	})
	if err == nil && !reported {
		return noEffect(fmt.Errorf("a container of the add-on still reads as running after %s", in.Target().Timeout))
	}
	return err
}

// runsSince reports whether one of the add-on's pods has a container that started before t and still runs.
func runsSince(p evidence.Pod, t time.Time) bool {
	return p.Role == evidence.RoleAddon && p.Live() && slices.ContainsFunc(p.Containers, func(c evidence.Container) bool {
		return !c.Running.IsZero() && c.Running.Before(t)
	})
}

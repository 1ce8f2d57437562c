package step

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/kubectl/pkg/drain"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

// drainNode drains the node of the add-on's leader, as `kubectl drain` does.
func (a *Actor) drainNode(ctx context.Context, e *evidence.Evidence) error {
	if !slices.ContainsFunc(e.Workloads, func(w evidence.Workload) bool { return w.Replicas > 1 }) {
		return fmt.Errorf("%w: no workload of the add-on has two replicas; set that under scenarioValues", ErrNotApplicable)
	}
	leader, elected, err := a.leader(ctx, e)
	if err != nil {
		return err
	}
	if !elected {
		a.skip("a change of leader: no pod of the add-on holds a Lease")
	}
	nodes, err := a.cluster.Client.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	if len(nodes.Items) < 2 {
		return fmt.Errorf("%w: the cluster has one node; set `cluster: {nodes: 2}` in the scenario", ErrNotApplicable)
	}
	// The cluster's own pods move too, so it will never again be as it was.
	a.cluster.Spoil()
	drainer := &drain.Helper{
		Ctx: ctx, Client: a.cluster.Client, Out: io.Discard, ErrOut: io.Discard, Timeout: a.target.Timeout, EvictErrorRetryDelay: 2 * time.Second,
		Force: true, IgnoreAllDaemonSets: true, DeleteEmptyDirData: true, GracePeriodSeconds: -1,
	}
	cordon := func(ctx context.Context, on bool) error {
		patch := fmt.Sprintf(`{"spec":{"unschedulable":%t}}`, on)
		_, err := a.cluster.Client.CoreV1().Nodes().Patch(ctx, leader.Node, types.MergePatchType, []byte(patch), metav1.PatchOptions{})
		return err
	}
	a.begin(spec.NodeDrained, fmt.Sprintf("the node of %s was drained", leader.Ref), []evidence.Ref{leader.Owner})
	a.healer[spec.NodeDrained] = func(ctx context.Context) (string, error) { return "", cordon(ctx, false) }
	if err := cordon(ctx, true); err != nil {
		return err
	}
	if err := drain.RunNodeDrain(drainer, leader.Node); err != nil {
		a.end(spec.NodeDrained, err.Error())
		return a.cluster.Ping(ctx)
	}
	succeeded, err := a.await(ctx, func(e *evidence.Evidence) bool {
		_, held, _ := a.leader(ctx, e) // a list that fails shows no leader
		return held || !elected
	})
	if err == nil && !succeeded {
		a.end(spec.NodeDrained, "no other pod took over the Lease of "+leader.Name)
	}
	return err
}

// leader finds the pod that holds a Lease, or else any pod of a workload with several replicas.
func (a *Actor) leader(ctx context.Context, e *evidence.Evidence) (pod evidence.Pod, elected bool, err error) {
	leases, err := a.cluster.Client.CoordinationV1().Leases("").List(ctx, metav1.ListOptions{})
	if err != nil {
		return pod, false, err
	}
	for _, w := range e.Workloads {
		for _, p := range e.PodsOf(w.Ref) {
			if w.Replicas < 2 || !p.Live() {
				continue
			}
			pod = p
			for _, lease := range leases.Items {
				if holder := lease.Spec.HolderIdentity; holder != nil && strings.Contains(*holder, p.Name) {
					return p, true, nil
				}
			}
		}
	}
	return pod, false, nil
}

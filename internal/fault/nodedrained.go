package fault

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/kubectl/pkg/drain"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

func init() { register(spec.NodeDrained, method{target: hasReplicas, inject: drainNode}) }

func hasReplicas(e *evidence.Evidence) error {
	if !slices.ContainsFunc(e.Workloads, func(w evidence.Workload) bool { return w.Replicas > 1 }) {
		return notApplicable("no workload of the add-on has two replicas; set that under scenarioValues")
	}
	return nil
}

// drainNode drains the node of the add-on's leader, as `kubectl drain` does. The cluster's own pods move too.
func drainNode(ctx context.Context, in *injection) error {
	leader, elected, err := findLeader(ctx, in.Cluster, in.before)
	if err != nil {
		return err
	}
	if !elected {
		in.Omit(evidence.Omission{What: "a change of leader", Why: "no pod of the add-on holds a Lease"})
	}
	nodes, err := in.Cluster.Client.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	if len(nodes.Items) < 2 {
		return notApplicable("the cluster has one node; set `cluster: {nodes: 2}` in the scenario")
	}

	cordon := func(ctx context.Context, on bool) error {
		node := evidence.Ref{Kind: "Node", Name: leader.Node}
		return in.Objects.Patch(ctx, in.before, node, fmt.Sprintf(`{"spec":{"unschedulable":%t}}`, on))
	}
	in.begin(fmt.Sprintf("the node of %s was drained", leader.Ref), leader.Owner)
	in.heal = func(ctx context.Context) (string, error) { return "", cordon(ctx, false) }
	if err := cordon(ctx, true); err != nil {
		return err
	}
	drainer := &drain.Helper{
		Ctx: ctx, Client: in.Cluster.Client, Out: io.Discard, ErrOut: io.Discard,
		Timeout: in.Target().Timeout, EvictErrorRetryDelay: 2 * time.Second,
		Force: true, IgnoreAllDaemonSets: true, DeleteEmptyDirData: true, GracePeriodSeconds: -1,
	}
	if err := drain.RunNodeDrain(drainer, leader.Node); err != nil {
		in.end(err.Error())
		return in.Cluster.Ping(ctx)
	}
	tookOver, err := in.Await(ctx, func(e *evidence.Evidence) bool {
		_, held, _ := findLeader(ctx, in.Cluster, e) // a list that fails shows no leader
		return held || !elected
	})
	if err == nil && !tookOver {
		in.end("no other pod took over the Lease of " + leader.Name)
	}
	return err
}

// findLeader finds the pod that holds a Lease, or else any pod of a workload with several replicas.
func findLeader(ctx context.Context, c *cluster.Cluster, e *evidence.Evidence) (pod evidence.Pod, elected bool, err error) {
	leases, err := c.Client.CoordinationV1().Leases("").List(ctx, metav1.ListOptions{})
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

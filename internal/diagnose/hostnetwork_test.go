package diagnose

import (
	"slices"
	"testing"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

func TestReplicasInOneNodesNetwork(t *testing.T) {
	replicaAt := func(ip string) []change {
		return with(checking(spec.CheckStable), func(e *evidence.Evidence) {
			twin := e.Pods[0]
			twin.Name = "server-2"
			twin.IP = ip
			twin.Containers = slices.Clone(twin.Containers)
			crashing(e)
			e.Pods[0].IP = "192.0.2.1"
			e.Pods = append(e.Pods, twin)
		})
	}
	play(t, map[string]scene{
		"one address":   {changes: replicaAt("192.0.2.1"), want: "crashloop", says: "hostNetwork, and shares the node"},
		"two addresses": {changes: replicaAt("192.0.2.2"), want: "crashloop", avoids: "hostNetwork"},
	})
}

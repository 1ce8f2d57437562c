package diagnose

import (
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/internal/evidence"
)

// SharedHostNetwork is among the Details of a crashloop that comes from two replicas in one node's network.
const SharedHostNetwork = "hostNetwork"

// besideReplica sharpens the crashloop of a container that stays up in another replica with the same address.
// Only pods in their node's network share one.
func (j *judgement) besideReplica(f Finding, p evidence.Pod, c evidence.Container) Finding {
	for _, twin := range j.PodsOf(p.Owner) {
		staysUp := slices.ContainsFunc(twin.Containers, func(other evidence.Container) bool {
			return other.Name == c.Name && len(other.Exits) == 0 && !other.Running.IsZero()
		})
		if staysUp && twin.Live() && p.IP != "" && twin.IP == p.IP {
			f.Message += fmt.Sprintf(" It has hostNetwork, and shares the node %s with a replica that stays up.", p.Node)
			f.Hint = "keep the replicas on different nodes, with a required podAntiAffinity or by declaring the containerPort"
			f.Details = append(f.Details, SharedHostNetwork)
			break
		}
	}
	return f
}

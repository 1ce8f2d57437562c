package spec

import (
	"maps"
	"slices"
)

// A Fault is something that can be injected.
type Fault string

// The faults.
const (
	AdmissionDown        Fault = "admission-down"
	AdmissionUnreachable Fault = "admission-unreachable"
	PodsKilled           Fault = "pods-killed"
	APIServerRestarted   Fault = "apiserver-restarted"
	NamespaceEmptied     Fault = "namespace-emptied"
	NodeDrained          Fault = "node-drained"
	NamespaceDeleted     Fault = "namespace-deleted"
	NodeRebooted         Fault = "node-rebooted"
	ClusterUpgraded      Fault = "cluster-upgraded"
)

// FaultTraits are all that the planner, the compiler and the judge know of a fault.
type FaultTraits struct {
	// Needs is what the cluster must be capable of, besides being Seatrial's own.
	Needs Capabilities
	// Lasts is set where the fault stays until a heal step. The others are over when their step is.
	Lasts bool
	// StopsAPI is set where the API server is away meanwhile, so that no program can be expected to run.
	StopsAPI bool
	// Removes is set where the fault takes the add-on away, so that what stays of it is stale.
	Removes bool
	// DirtiesCluster is set where no other cell can use the cluster afterwards.
	DirtiesCluster bool
}

// faults has a row for each fault. Its file in package fault injects it.
var faults = map[Fault]FaultTraits{
	AdmissionDown:        {Lasts: true},
	AdmissionUnreachable: {Needs: Capabilities{RunsPods, NodeAccess}, Lasts: true},
	PodsKilled:           {Needs: Capabilities{RunsPods}},
	APIServerRestarted:   {Needs: Capabilities{RunsPods, NodeAccess}, StopsAPI: true, DirtiesCluster: true},
	NamespaceEmptied:     {Needs: Capabilities{RunsPods}, Removes: true},
	NodeDrained:          {Needs: Capabilities{RunsPods}, Lasts: true, DirtiesCluster: true},
	NamespaceDeleted:     {Needs: Capabilities{RunsPods}, Removes: true},
	NodeRebooted:         {Needs: Capabilities{RunsPods, NodeAccess}, StopsAPI: true, DirtiesCluster: true},
	ClusterUpgraded:      {StopsAPI: true, DirtiesCluster: true},
}

// Faults lists what a step can inject.
func Faults() []Fault { return slices.Sorted(maps.Keys(faults)) }

// Traits returns the fault's row.
func (f Fault) Traits() FaultTraits { return faults[f] }

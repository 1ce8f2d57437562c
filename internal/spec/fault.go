package spec

import "slices"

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

type faultRow struct {
	name  Fault
	lasts bool
}

// faultTable has every fault, and whether it lasts until a heal step.
var faultTable = []faultRow{
	{AdmissionDown, true},
	{AdmissionUnreachable, true},
	{PodsKilled, false},
	{APIServerRestarted, false},
	{NamespaceEmptied, false},
	{NodeDrained, true},
	{NamespaceDeleted, false},
	{NodeRebooted, false},
	{ClusterUpgraded, false},
}

// Faults lists what a step can inject.
func Faults() (names []Fault) {
	for _, row := range faultTable {
		names = append(names, row.name)
	}
	return names
}

// Lasts reports whether the fault stays until a heal step. The others are over when their step is.
func (f Fault) Lasts() bool { return slices.Contains(faultTable, faultRow{f, true}) }

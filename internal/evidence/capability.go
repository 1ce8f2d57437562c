package evidence

import "slices"

// A Capability is something that a cluster can do. Each provider states its own, and each fault and probe those that it needs.
type Capability string

// The capabilities.
const (
	// RunsPods means that there are nodes and controllers, and not only an API server.
	RunsPods Capability = "pods"
	// NodeAccess means that Seatrial can run commands in the nodes, and read the API server's log.
	NodeAccess Capability = "node-access"
	// AuditLog means that Seatrial reads the API server's audit log.
	AuditLog Capability = "audit-log"
	// PullsFromMirror means that the nodes get their images from Seatrial's mirror.
	PullsFromMirror Capability = "mirror"
	// Disposable means that the cluster is Seatrial's own: nobody else uses it, and it may be harmed.
	Disposable Capability = "disposable"
)

// Capabilities are all that one cluster can do.
type Capabilities []Capability

// Can reports whether the cluster has every one of the needed capabilities.
func (c Capabilities) Can(needed ...Capability) bool {
	return !slices.ContainsFunc(needed, func(one Capability) bool { return !slices.Contains(c, one) })
}

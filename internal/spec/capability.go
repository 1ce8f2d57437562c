package spec

import (
	"slices"

	"github.com/seatrial/seatrial/internal/lists"
)

// A Capability is something that a cluster can do. Each provider states its own, and each step, fault and probe those that it needs.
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
	_, lacks := c.Lacks(needed...)
	return !lacks
}

// Lacks returns the first of the needed capabilities that the cluster does not have.
func (c Capabilities) Lacks(needed ...Capability) (Capability, bool) {
	return lists.Find(needed, func(one Capability) bool { return !slices.Contains(c, one) })
}

// Require returns an *IncapableError unless the cluster has all the needed capabilities.
func (c Capabilities) Require(needed ...Capability) error {
	if missing, lacks := c.Lacks(needed...); lacks {
		return &IncapableError{Lacks: missing}
	}
	return nil
}

// An IncapableError says that a step cannot be taken on this cluster. The steps from there on are not exercised.
type IncapableError struct{ Lacks Capability }

func (e *IncapableError) Error() string { return "the cluster lacks the capability " + string(e.Lacks) }

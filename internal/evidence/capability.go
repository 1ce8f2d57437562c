package evidence

import "github.com/seatrial/seatrial/internal/spec"

// The evidence says what its cluster could do.
type (
	// Capability is spec.Capability.
	Capability = spec.Capability
	// Capabilities is spec.Capabilities.
	Capabilities = spec.Capabilities
	// IncapableError is spec.IncapableError.
	IncapableError = spec.IncapableError
)

// The capabilities.
const (
	RunsPods        = spec.RunsPods
	NodeAccess      = spec.NodeAccess
	AuditLog        = spec.AuditLog
	PullsFromMirror = spec.PullsFromMirror
	Disposable      = spec.Disposable
)

package evidence

import "github.com/seatrial/seatrial/internal/spec"

// An Omission is a part of a scenario that was not exercised.
type Omission struct {
	What string `json:"what"`
	// Lacks is the capability that the cluster would have needed. Any other reason is in Why.
	Lacks spec.Capability `json:"lacks,omitempty"`
	Why   string          `json:"why,omitempty"`
	// Test is set for a test of the chart's own that could not be run.
	Test Ref `json:"test,omitzero"`
}

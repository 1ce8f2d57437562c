package diagnose

import (
	"testing"

	"github.com/seatrial/seatrial/internal/evidence"
)

func TestAKindThatIsServedTooLate(t *testing.T) {
	gadget := evidence.Document{APIVersion: "example.com/v1", Ref: evidence.Ref{Group: "example.com", Kind: "Gadget", Name: "a"}}
	late := func(e *evidence.Evidence) {
		const message = `no matches for kind "Gadget" in version "example.com/v1"`
		e.Served = append(e.Served, evidence.Resource{APIVersion: gadget.APIVersion, Kind: gadget.Kind, Name: "gadgets"})
		op := latest(e)
		op.Documents = append(op.Documents, gadget)
		op.Errors = []string{message}
		op.Failures = []evidence.Failure{{Kind: evidence.NoMatch, Object: gadget.Ref, APIVersion: gadget.APIVersion, Message: message}}
	}
	play(t, map[string]scene{"a hook": {changes: with(late), want: "missing-prerequisite", says: "was not yet when it was needed"}})
}

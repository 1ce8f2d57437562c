package diagnose

import (
	"errors"
	"fmt"
	"strings"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/spec"
)

// A Watch judges the evidence of one expect step again and again, and says when the step is decided.
type Watch struct {
	Allow []spec.Exception
	// Result is the judgement that stands, and Evidence what it was made on.
	Result   Result
	Evidence *evidence.Evidence
}

// Confirming reports whether the last judgement was settled, so that the next one only has to confirm it.
func (w *Watch) Confirming() bool { return w.Evidence != nil && w.Result.Settled() }

// See judges new evidence, and reports whether the step is decided. That takes two settled judgements in a row,
// because some probes start only once the judge has found the add-on fit to be given work.
func (w *Watch) See(e *evidence.Evidence) (decided bool) {
	last, confirming := w.Result, w.Confirming()
	result := Judge(e, w.Allow)
	// What had to hold throughout has failed for good, even if it has healed since.
	if confirming && last.Failed() && !e.Check.Hold.IsZero() && !result.Failed() {
		return true
	}
	w.Result = result
	w.Evidence = e
	newlyServing := result.Serving && !last.Serving
	return confirming && result.Settled() && !newlyServing
}

// Wrong names the first finding that is not final, or one that holds up an operation. It is empty while pods only start.
func (r Result) Wrong() string {
	for _, f := range r.Findings {
		if !f.Final && !f.starting || f.Final && !f.Warning && f.stops {
			return fmt.Sprintf("%s shows %s so far. %s", f.Object, f.Cause, f.Message)
		}
	}
	return ""
}

// Awaited names the first thing that the step waits for.
func (r Result) Awaited() string {
	if wrong := r.Wrong(); wrong != "" {
		return wrong
	}
	if f, open := lists.Find(r.Findings, func(f Finding) bool { return !f.Final }); open {
		return f.Object.String() + " is starting"
	}
	if len(r.Waiting) > 0 {
		return r.Waiting[0]
	}
	return "a second look"
}

// Futile reports whether there is no point in letting an operation go on.
func (r Result) Futile() bool { return r.Hopeless || r.Trouble != "" }

// ErrOlderRelease marks the SetupError of the upgradeFrom release.
var ErrOlderRelease = errors.New("the upgradeFrom release does not come up")

// SetupError returns an error if a failed result is about the first install of a prerequisite or of the upgradeFrom release.
// Neither is under test, so the add-on is not to blame.
func SetupError(e *evidence.Evidence, failed Result) error {
	if !e.Addon.NotUnderTest || len(e.Operations) != 1 {
		return nil
	}
	what, f := ErrOlderRelease, failed.Findings[0]
	if e.Addon.Prerequisite {
		what = errors.New("it does not come up")
	}
	lines := lists.Map(f.Evidence[:min(2, len(f.Evidence))], Line.String)
	return fmt.Errorf("%w: %s: %s: %s %s", what, f.Cause, f.Object, f.Message, strings.Join(lines, "; "))
}

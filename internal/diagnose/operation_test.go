package diagnose

import "github.com/seatrial/seatrial/internal/evidence"

// failingWith ends the latest operation with a failure of the installer itself.
func failingWith(failure evidence.Failure) func(*evidence.Evidence) {
	return func(e *evidence.Evidence) {
		op := &e.Operations[len(e.Operations)-1]
		op.Errors, op.Failures = []string{failure.Message}, []evidence.Failure{failure}
	}
}

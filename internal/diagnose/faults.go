package diagnose

import (
	"fmt"

	"github.com/seatrial/seatrial/internal/cause"
)

// faults finds where the add-on stood in the way of ordinary operations: scaling it back up, or draining its node.
func faults(j *judgement) {
	for _, fault := range j.Faults {
		if fault.Refusal == "" {
			continue
		}
		f, known := j.refused(fault.Targets[0], fault.Refusal)
		if !known {
			f.Cause = cause.ExpectationUnmet
			f.Message = fmt.Sprintf("It did not get through %s.", fault.Kind)
			f.Hint = "let the add-on be scaled, let its PodDisruptionBudgets allow an eviction, and let a standby take over"
		}
		f.blocks = true
		f.lacksProof = true
		j.add(f)
	}
}

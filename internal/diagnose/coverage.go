package diagnose

import (
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/internal/cause"
)

// coverage lists the workloads that the step could say nothing about.
func coverage(j *judgement) {
	for _, w := range j.Workloads {
		prepared := j.Addon.PreparedNamespace
		switch {
		case w.Windows:
			j.skip(w.String() + ": its pods run only on Windows")
		case prepared != "" && w.Namespace != prepared:
			j.skip(fmt.Sprintf("%s: it is outside %s, the namespace that the scenario set up", w.Ref, prepared))
		}
	}
}

// unmadeChecks keeps a step from passing while one of its probes has not run, whatever was allowed.
func (j *judgement) unmadeChecks() {
	if len(j.Check.Pending) == 0 || slices.ContainsFunc(j.Findings, j.fails) {
		return
	}
	if !j.Latest().Failed() && !j.expired() {
		j.wait(some(j.Check.Pending) + " has yet to be tried")
		return
	}
	j.add(Finding{
		Cause: cause.ExpectationUnmet, Object: j.release(), lacksProof: true, Details: j.Check.Pending,
		Message:  "The step asks for checks that could not be made, because the add-on never became fit for them.",
		Evidence: []Line{{"not made", some(j.Check.Pending)}},
		Hint:     "ask for these checks only in a step after the add-on has been installed whole",
	})
}

package diagnose

import (
	"fmt"
	"strings"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
)

// operationWarnings reports what the API server and Helm let pass, but users will meet elsewhere or later.
func operationWarnings(j *judgement) {
	op := j.Latest()
	if op.Action == evidence.Uninstall {
		return
	}
	for _, r := range op.Responses {
		f := Finding{Warning: true, Object: r.Object, Evidence: []Line{{"warning", r.Message}}}.in(j.document(r.Object))
		switch {
		case !r.Warning:
			continue
		case strings.Contains(r.Message, "unknown field"):
			f.Cause = cause.FieldRejected
			f.Hint = unknownField.hint
			f.Message = fmt.Sprintf("%s does not know one of its fields, and drops it. Helm 4 and kubectl apply would be refused.",
				j.kubernetes())
		case strings.Contains(r.Message, "deprecated"):
			f.Cause = cause.APIDeprecated
			f.Message = "It uses something that Kubernetes has deprecated."
			f.Hint = "move to what the warning names before it is removed"
		default:
			continue
		}
		j.add(f)
	}
	if op.NarrowConstraint != "" {
		j.add(Finding{
			Cause: cause.VersionConstraint, Warning: true, Object: j.release(), File: "Chart.yaml",
			Message:  "Its kubeVersion refuses versions with a vendor's suffix, which is how managed clusters report theirs.",
			Evidence: []Line{{"constraint", op.NarrowConstraint}},
			Hint:     `end the lower bound in "-0", as in ">=1.25.0-0"`,
		})
	}
}

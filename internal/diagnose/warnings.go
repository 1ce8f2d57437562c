package diagnose

import (
	"cmp"
	"fmt"
	"slices"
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
		f := Finding{Warning: true, Object: r.Object, Evidence: []string{"warning: " + r.Message}}.in(j.document(r.Object))
		switch {
		case !r.Warning:
			continue
		case strings.Contains(r.Message, "unknown field"):
			f.Cause, f.Hint = cause.FieldRejected, unknownField.hint
			f.Message = fmt.Sprintf("%s does not know one of its fields, and drops it. Helm 4 and kubectl apply would be refused.",
				j.kubernetes())
		case strings.Contains(r.Message, "deprecated"):
			f.Cause, f.Message = cause.APIDeprecated, "It uses something that Kubernetes has deprecated."
			f.Hint = "move to what the warning names before it is removed"
		default:
			continue
		}
		j.add(f)
	}
	for _, r := range op.Helm4Refusals {
		warnedOfField := slices.ContainsFunc(op.Responses, func(w evidence.Response) bool {
			return w.Warning && w.Object == r.Object && unknownField.matches(w) && unknownField.matches(r)
		})
		if !op.Failed() && !warnedOfField {
			j.add(j.helm4Refusal(r))
		}
	}
	if op.NarrowConstraint != "" {
		j.add(Finding{
			Cause: cause.VersionConstraint, Warning: true, Object: j.release(), File: "Chart.yaml",
			Message:  "Its kubeVersion refuses versions with a vendor's suffix, which is how managed clusters report theirs.",
			Evidence: []string{"constraint: " + op.NarrowConstraint},
			Hint:     `end the lower bound in "-0", as in ">=1.25.0-0"`,
		})
	}
}

// helm4Refusal warns of what Helm 3 has let in, and Helm 4 would not.
func (j *judgement) helm4Refusal(r evidence.Response) Finding {
	f := Finding{Warning: true, Object: r.Object, Evidence: []string{"error: " + r.Message}}.in(j.document(r.Object))
	field := fieldIn(r)
	switch {
	case r.Code == 0:
		f.Cause, f.Object = cause.InvalidDocument, j.release()
		f.Message, f.Hint = "Helm 4 would refuse the chart, because it cannot render it.", "mend what the error names"
	case fieldConflict.matches(r):
		f.Cause, f.Hint = cause.UpgradeRejected, fieldConflict.hint
		f.Message = "Helm 4 would refuse this upgrade, because it overwrites what another manager has set: " + field + "."
	default:
		f.Cause, f.Hint = cause.FieldRejected, "mend the field as the error says"
		f.Message = "Helm 4 would refuse it, because server-side apply is strict about " + cmp.Or(field, "its fields") + "."
	}
	f.Hint += "; `installers: [helm3, helm4]` tests with both"
	return f
}

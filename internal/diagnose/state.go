package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
)

// lostState reports what a workload needs, the release renders, and the cluster lacks. It is an error once the workload fails.
func lostState(j *judgement) {
	for _, lost := range j.Latest().Lost {
		f := j.lostFinding(lost)
		f.Warning = true
		// An operation that failed for another reason may not have come to the object.
		if j.blame(&f, lost.Reference) || !j.Latest().Failed() && !j.resolvedSince(evidence.Dangling{Reference: lost.Reference}) {
			j.add(f)
		}
	}
}

func (j *judgement) lostFinding(lost evidence.Lost) Finding {
	f := Finding{
		Cause: cause.StateDiffers, Object: lost.To, Details: lost.Parts,
		Evidence: []Line{{"field", fmt.Sprintf("%s: %s", lost.From, lost.Path)}},
	}
	if len(lost.Parts) == 0 {
		hook := j.document(lost.To)
		f.Message = fmt.Sprintf("It is a hook for %s, and is not there after this %s. %s needs it.",
			strings.Join(hook.Hooks, ","), j.Latest().Action, lost.From)
		f.Hint = "make it an ordinary object, or a hook for upgrades too that hook-succeeded does not delete"
		return f.in(hook)
	}
	f.Message = fmt.Sprintf("The release renders its key %s, which %s needs, but the cluster does not have that key.",
		some(lost.Parts), lost.From)
	f.Hint = "let whatever writes to it patch its own keys only: an apply or a replace removes the others"
	if lost.Writer.Name != "" {
		f.Message += fmt.Sprintf(" The last write to it came from %s.", lost.Writer)
		f.Evidence = append(f.Evidence, Line{"writer", lost.Writer.String()})
	}
	return f.in(j.document(lost.To))
}

// churn warns of what changes each time that the same release is applied. A restart may be intended, so it is no error.
func churn(j *judgement) {
	changes := j.Latest().Churn
	if len(changes) == 0 {
		return
	}
	// A new Secret is the root: pods follow it through a checksum.
	root := changes[max(0, slices.IndexFunc(changes, func(d evidence.Difference) bool { return d.Object.Kind == "Secret" }))].Object
	document := j.document(root)
	root.Namespace = document.Namespace
	f := Finding{
		Cause: cause.StateDiffers, Object: root, Warning: true,
		Message: "Applying the same release again restarts its pods.",
		Hint:    "in the pod template, use a checksum of what the pods read, not a random value or the time",
	}
	if root.Kind == "Secret" {
		f.Message = "Applying the same release again gives it new content, while those who have read it keep the old."
		f.Hint = "keep the value that is in the cluster with lookup, or generate it at run time"
	}
	for _, d := range changes {
		f.Evidence = append(f.Evidence, Line{"changed", d.Object.String() + ": " + some(d.Paths)})
		f.Details = append(f.Details, d.Object.String())
	}
	j.add(f.in(document))
}

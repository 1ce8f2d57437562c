package diagnose

import (
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

// documents finds what is no Kubernetes object. What the tool accepted all the same is only a warning.
func documents(j *judgement) {
	op := j.Latest()
	if op.Running() || op.Action == evidence.Uninstall {
		return
	}
	for _, d := range op.Documents {
		switch {
		case d.Problem != "":
			refused := len(op.Errors) > 0
			j.add(Finding{
				Cause: cause.InvalidDocument, Warning: !refused, Object: evidence.Ref{Kind: "File", Name: d.File}, blocks: refused,
				Message:  fmt.Sprintf("The document at line %d of %s %s.", d.Line, d.File, d.Problem),
				Evidence: []Line{location(d)},
				Details:  []string{d.Problem},
				Hint:     "mend the document, or move the file out of what gets installed",
			}.in(d))
		case d.MissingSeparator > 0:
			refused := refusedFields(op, d)
			j.add(Finding{
				Cause: cause.InvalidDocument, Warning: !refused, Object: d.Ref, blocks: refused, File: d.File, Line: d.MissingSeparator,
				Message:  fmt.Sprintf("The separator --- is missing before it, so it is merged into the object at line %d, which is lost.", d.Line),
				Evidence: []Line{location(d)},
				Details:  []string{"no separator"},
				Hint:     fmt.Sprintf("put a line with --- before line %d of %s", d.MissingSeparator, d.File),
			})
		case d.DuplicateKey != "":
			refused := op.Installer == spec.Flux && slices.ContainsFunc(op.Failures, func(f evidence.Failure) bool {
				return f.Kind == evidence.Malformed
			})
			j.add(Finding{
				Cause: cause.InvalidDocument, Warning: !refused, Object: d.Ref, blocks: refused,
				Message: fmt.Sprintf("It sets the key %s twice. Helm and kubectl take the last value, but Flux and kustomize refuse the document.",
					d.DuplicateKey),
				Evidence: []Line{location(d)},
				Details:  []string{"duplicate key " + d.DuplicateKey},
				Hint:     "set the key once",
			}.in(d))
		}
	}
}

// refusedFields reports whether the API server or the installer's own validation refused a document's object.
func refusedFields(op evidence.Operation, d evidence.Document) bool {
	return slices.ContainsFunc(op.Failures, func(f evidence.Failure) bool { return f.Object.Kind == d.Kind }) ||
		slices.ContainsFunc(op.Responses, func(r evidence.Response) bool {
			return op.Failed() && !r.Warning && r.Object.Kind == d.Kind && r.Object.Name == d.Name
		})
}

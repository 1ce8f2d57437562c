package diagnose

import (
	"slices"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/spec"
)

// allowing finds the entry of allow that covers a finding. None covers an error that leaves the cell without its proof.
func (j *judgement) allowing(f Finding) *spec.Exception {
	i := slices.IndexFunc(j.allow, func(a spec.Exception) bool { return a.Matches(f.Cause, f.Object.String()) })
	if i < 0 || !f.Warning && j.voidsProof(f) {
		return nil
	}
	return &j.allow[i]
}

// voidsProof reports whether a finding means that a step was not carried out, or that a check could not be made.
func (j *judgement) voidsProof(f Finding) bool {
	failedOperation := f.blocks && j.operationFailed()
	preventsCall := f.unfit && slices.Contains(j.uncallable, f.Object)
	return f.lacksProof || failedOperation || preventsCall
}

// fails reports whether a finding will fail the cell if it lasts.
func (j *judgement) fails(f Finding) bool { return !f.Warning && j.allowing(f) == nil }

// failures lists the findings so far that would fail the cell and whose cause has a trait.
func (j *judgement) failures(trait cause.Trait) []Finding {
	return lists.Filter(j.Findings, func(f Finding) bool { return f.is(trait) && j.fails(f) })
}

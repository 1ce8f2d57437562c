package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

const (
	// rewriteWatch is how long a controller is given to undo a sync, if it has undone the one before.
	rewriteWatch = 30 * time.Second
	// syncPatience lets a field that differs only while the add-on starts come back.
	syncPatience = 5 * time.Second
)

// neverInSync reports the objects that a sync does not bring into line with the render.
// One that differs from render to render is left to unstableRender.
func neverInSync(j *judgement) {
	op := j.Latest()
	unstable := func(object evidence.Ref) bool {
		return slices.ContainsFunc(op.Unstable, func(d evidence.Difference) bool {
			sameNamespace := d.Object.Namespace == "" || object.Namespace == "" || d.Object.Namespace == object.Namespace
			return d.Object.Kind == object.Kind && d.Object.Name == object.Name && sameNamespace
		})
	}
	for _, o := range j.Check.OutOfSync {
		if !unstable(o.Object) {
			j.add(outOfSync(o).in(j.document(o.Object)))
		}
	}
	if !j.Can(spec.RunsPods) || j.Now.Sub(op.End) >= rewriteWatch {
		return
	}
	for _, object := range j.Check.WasOutOfSync {
		again := slices.ContainsFunc(j.Check.OutOfSync, func(o evidence.OutOfSync) bool { return o.Object == object })
		if !again && !unstable(object) {
			j.wait(object.String() + " was changed after the sync before, and may be again")
		}
	}
}

func outOfSync(o evidence.OutOfSync) Finding {
	const mostLines = 8
	f := Finding{Cause: cause.NeverInSync, Object: o.Object, patience: syncPatience}
	for i, field := range o.Fields {
		f.Details = append(f.Details, field.Path)
		if i < mostLines {
			f.Evidence = append(f.Evidence, Line{"differs", fmt.Sprintf("%s: the render has %s, and the cluster has %s",
				field.Path, cmp.Or(field.Rendered, "nothing"), cmp.Or(field.Live, "nothing"))})
		}
	}
	switch {
	case o.Missing:
		f.Message = "It is gone after each sync, so Argo CD shows it as missing and keeps creating it."
		f.Evidence = []Line{{"missing", "the render has it, and the cluster does not"}}
		f.Details = []string{"missing"}
		f.Hint = "make an object that is meant to go, such as a Job with ttlSecondsAfterFinished, a hook"
	case o.Expires != "":
		f.Message = fmt.Sprintf("It is deleted %s after it has ended, so Argo CD shows it as missing and runs it again and again.", o.Expires)
		f.Evidence = []Line{{"field", "spec.ttlSecondsAfterFinished"}}
		f.Details = []string{"missing"}
		f.Hint = "make the Job a hook, or leave out ttlSecondsAfterFinished"
		f.patience = 0
	case o.Extraneous:
		f.Message = "It is no longer rendered and has the option Prune=false, so Argo CD shows it as out of sync for ever."
		f.Evidence = []Line{{"extraneous", "the cluster has it, and the render does not"}}
		f.Details = []string{"extraneous"}
		f.Hint = "give it the annotation argocd.argoproj.io/compare-options: IgnoreExtraneous"
	default:
		f.Message = fmt.Sprintf("After a sync it still differs from the render in %s, so Argo CD shows it as out of sync for ever.",
			some(f.Details))
		f.Hint = "write each field as the cluster stores it, and leave out those that the server drops or that something else sets"
	}
	return f
}

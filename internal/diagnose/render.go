package diagnose

import (
	"slices"

	"github.com/seatrial/seatrial/internal/cause"
)

// unstableRender reports what differs between two renders of the same inputs. It is an error once that has broken the add-on.
func unstableRender(j *judgement) {
	unstable := j.Latest().Unstable
	if len(unstable) == 0 {
		return
	}
	broken := j.failures(cause.FollowsRender)
	f := Finding{
		Cause: cause.RenderUnstable, Object: unstable[0].Object, Warning: len(broken) == 0, explainsAll: true,
		Message: "It differs from one render to the next, so a GitOps tool never sees it in sync and keeps replacing it.",
		Hint:    "generate such values at run time, or take them from an existing Secret: lookup finds nothing under a GitOps tool",
	}.in(j.document(unstable[0].Object))
	for _, d := range unstable {
		f.Evidence = append(f.Evidence, Line{"changed", d.Object.String() + ": " + some(d.Paths)})
		f.Details = append(f.Details, d.Object.String())
	}
	if len(broken) > 0 {
		f.Message += " Applying the second render broke the add-on."
		f.undecided = !slices.ContainsFunc(broken, j.final)
	}
	j.add(f)
}

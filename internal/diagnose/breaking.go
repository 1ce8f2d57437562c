package diagnose

import (
	"fmt"
	"strings"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
)

// breakingCRDs finds CRDs that take less than they did. That is an error where an object from before has suffered from it.
func breakingCRDs(j *judgement) {
	if j.Latest().Running() || j.Latest().Failed() {
		return
	}
	for _, d := range j.Latest().Narrowed {
		f := Finding{
			Cause: cause.CRDBreakingChange, Warning: true, Object: d.Object,
			Details:  lists.Map(d.Paths, func(change string) string { return d.Object.Name + " " + change }),
			Message:  "Its new schema does not take all that the old one did.",
			Evidence: []Line{{"change", d.Object.Name + ": " + some(d.Paths)}},
			Hint:     "make such a change in a new version of the API, and go on serving the old one",
		}.in(j.document(d.Object))
		for _, s := range j.Check.Survivors {
			resource, _ := j.Served.Preferred(s.Object.Group, s.Object.Kind)
			harm, refusal := j.harmTo(s)
			if harm == "" || resource.GVR().GroupResource().String() != d.Object.Name {
				continue
			}
			f.Warning = false
			f.Message = fmt.Sprintf("%s was valid before the upgrade, and under the new schema it can no longer be %s.", s.Object, harm)
			f.Evidence = append(f.Evidence, Line{"error", refusal})
			f.about = []evidence.Ref{{Group: s.Object.Group}}
			f.explainsAll = true
			if s.Error != "" {
				f.patience = certificatePatience // a conversion webhook may be restarting
			}
		}
		j.add(f)
	}
}

// harmTo says what can no longer be done with an object from before the upgrade, and quotes the API server.
func (j *judgement) harmTo(s evidence.Survivor) (harm, refusal string) {
	switch {
	case s.Error != "":
		return "read", s.Error
	case s.Invalid != "":
		return "updated", s.Invalid
	}
	// From 1.30 on, an update may keep a value that has become invalid. The smoke workload then shows that it is.
	for _, r := range j.Check.Requests {
		if r.Purpose == evidence.ForSmoke && r.Object == s.Object && strings.Contains(r.Error, " is invalid: ") {
			return "created", r.Error
		}
	}
	return "", ""
}

package diagnose

import (
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

// Doubted returns an error as a warning, if there is a reason why the chart may be right all the same.
func (f Finding) Doubted(reason string) Finding {
	if reason != "" && !f.Warning {
		f.Warning = true
		f.Evidence = append(slices.Clip(f.Evidence), Line{"doubt", reason})
	}
	return f
}

// JudgeValues words the values that a chart offers in vain. It is no row of the rules because it needs no cluster.
func JudgeValues(ignored []evidence.IgnoredValue, allow []spec.Exception) Result {
	j := &judgement{Evidence: &evidence.Evidence{}, allow: allow}
	for _, v := range ignored {
		f := Finding{
			Cause: cause.ValueIgnored, Object: evidence.Ref{Kind: "Value", Name: v.Path}, File: "values.yaml", Line: v.Line,
			Message: "The chart offers it, but no template can read it.", Hint: "read it in a template, or take it out of values.yaml",
		}
		switch {
		case v.Object != "":
			f.Message = fmt.Sprintf("Setting it changes nothing, because %s takes %s in its place.", v.Object, v.Instead)
			f.Evidence = []Line{{"read only with", v.Unless}}
			f.Hint = fmt.Sprintf("read .Values.%s in that object's template", v.Path)
		case v.Tested:
			f.Message = "A template asks whether it is set, but none can read what it holds."
			f.Hint = "see which key is read in the block that tests it"
		case v.Instead != "":
			f.Message += fmt.Sprintf(" One reads %s, which values.yaml does not have.", v.Instead)
			f.Hint = "use one key in both the template and values.yaml"
		}
		f = f.Doubted(v.Doubt)
		j.settle(&f)
		j.add(f)
	}
	return j.Result
}

package diagnose

import (
	"fmt"
	"slices"
	"strings"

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

// JudgeChart words what a chart's renders have shown. It is no row of the rules because it needs no cluster.
func JudgeChart(chart evidence.Chart, allow []spec.Exception) Result {
	j := &judgement{Evidence: &evidence.Evidence{}, allow: allow}
	for _, v := range chart.Ignored {
		j.add(ignoredValue(v).Doubted(v.Doubt))
	}
	for _, r := range chart.Unrenderable {
		j.add(badRender(r).Doubted(r.Doubt))
	}
	if limit := chart.NameLimit; limit != nil {
		j.add(Finding{
			Cause: cause.FieldRejected, Warning: true, Object: evidence.Ref{Kind: "File", Name: limit.File}, File: limit.File,
			Message:  fmt.Sprintf("The longest release name that works has %d characters. Helm allows %d.", limit.Longest, limit.Allowed),
			Evidence: []Line{{"error", limit.Problem}},
			Hint:     "truncate the release's name before a suffix is added, to leave room for that suffix",
		})
	}
	for i := range j.Findings {
		j.settle(&j.Findings[i])
	}
	return j.Result
}

func ignoredValue(v evidence.IgnoredValue) Finding {
	f := Finding{
		Cause: cause.ValueIgnored, Object: evidence.Ref{Kind: "Value", Name: v.Path}, File: "values.yaml", Line: v.Line,
		Message: "The chart offers it, but no template can read it.", Hint: "read it in a template, or take it out of values.yaml",
	}
	switch {
	case v.Swallowed != "":
		f.Message = fmt.Sprintf("Setting it to %s changes nothing, because `default` takes %[1]s for no value.", v.Swallowed)
		f.Hint = "leave the default to values.yaml, or test the value with hasKey"
	case v.OldPort != "":
		f.Warning = true
		f.Message = fmt.Sprintf("It tells the program of %s to listen on another port, but its containerPort stays %s.", v.Object, v.OldPort)
		f.Hint = "take the containerPort, the probes' ports and the Service's targetPort from the same value"
	case v.Field != "":
		f.Cause = cause.FieldRejected
		f.Warning = true
		f.Message = fmt.Sprintf("Its default has another type than the field %s, so a user who follows it gets an invalid object.", v.Field)
		f.Hint = "write {} for a mapping, and [] for a list"
	case len(v.Skips) > 0:
		f.Warning = true
		f.Message = fmt.Sprintf("It reaches some of the chart's pods, but not those of %s.", some(v.Skips))
		f.Details = v.Skips
		f.Hint = "read it in the template of each pod, those of hooks too"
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
	return f
}

func badRender(r evidence.BadRender) Finding {
	f := Finding{
		Cause: cause.InvalidDocument, Object: evidence.Ref{Kind: "File", Name: r.File}, File: r.File,
		Message:  "It cannot be rendered or read on a cluster that serves the APIs which the chart looks for.",
		Evidence: []Line{{"error", r.Problem}, {"apis", strings.Join(r.APIs, ", ")}},
		Hint:     "mend the template: `helm template --api-versions` shows it",
	}
	if r.Values != "" {
		f.Evidence = append(f.Evidence, Line{"values", r.Values})
	}
	return f
}

// idleVariant warns of a variant that tests nothing more than its add-on does.
func idleVariant(j *judgement) {
	if keys := j.Latest().IdleValues; len(keys) > 0 {
		j.add(Finding{
			Cause: cause.ValueIgnored, Warning: true, Object: j.release(), Details: keys,
			Message:  "This variant changes nothing: the chart renders the same without its values.",
			Evidence: []Line{{"values", some(keys)}},
			Hint:     "if a template waits for an API, list its CRDs under the variant's `requires`; otherwise check the keys",
		})
	}
}

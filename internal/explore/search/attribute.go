package search

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/explore/setting"
	"github.com/seatrial/seatrial/internal/lists"
)

var (
	// staticCauses show without a pod.
	staticCauses = []string{
		cause.InvalidDocument, cause.FieldRejected, cause.ManifestAPIUnserved, cause.TooLarge, cause.InstallFailed, cause.DanglingReference,
	}
	// certainCauses are those that no further value would mend.
	certainCauses = []string{
		cause.DanglingService, cause.DanglingReference, cause.RBACDenied, cause.HardcodedName, cause.UpgradeRejected, cause.StateDiffers,
	}
	// repeatableWarnings do not come and go with timing.
	repeatableWarnings = []string{
		cause.InvalidDocument, cause.FieldRejected, cause.DanglingService, cause.DanglingReference, cause.ServiceUnreachable, cause.StateDiffers,
	}
	// environmentCauses speak of this cluster, or of checks that were written for the defaults.
	environmentCauses = []string{cause.ImageMissing, cause.Unschedulable, cause.PolicyRejected, cause.ExpectationUnmet, cause.OutOfMemory}
	// dependencyCauses are those that a switch has if it needs something else to be installed.
	dependencyCauses = []string{cause.MissingPrerequisite, cause.RuntimeAPIUnserved, cause.VersionConstraint}
)

var listIndex = regexp.MustCompile(`\[\d+\]`)

// same reports whether two findings are one defect. A setting may change the object's name, and move the items of its lists.
func same(a, b diagnose.Finding) bool {
	if a.Cause != b.Cause || a.File != b.File || a.Object.Kind != b.Object.Kind {
		return false
	}
	unindexed := func(detail string) string { return listIndex.ReplaceAllString(detail, "") }
	ours, theirs := a.Identity(unindexed).Details, b.Identity(unindexed).Details
	oneOfMany := a.Cause == cause.InvalidDocument || a.Cause == cause.FieldRejected
	return !oneOfMany || len(lists.Without(ours, theirs)) < max(1, len(ours))
}

// newFindings returns the findings of a cell that the defaults do not have.
func (r round) newFindings(cell Result) []diagnose.Finding {
	return slices.DeleteFunc(slices.Clone(cell.Findings), func(f diagnose.Finding) bool {
		passing := f.Warning && (f.Allowed != nil || !slices.Contains(repeatableWarnings, f.Cause))
		return passing || slices.ContainsFunc(r.baseline.Findings, func(old diagnose.Finding) bool {
			return same(old, f) && (!old.Warning || f.Warning)
		})
	})
}

func excused(f diagnose.Finding, values setting.Values) bool {
	return slices.Contains(environmentCauses, f.Cause) || len(values.Choices()) > 0 && slices.Contains(dependencyCauses, f.Cause)
}

// doubtOfChoices doubts several choices, unless each only turns something on.
func doubtOfChoices(values setting.Values) string {
	choices := values.Choices()
	if len(choices) > 1 && slices.ContainsFunc(choices, func(v setting.Value) bool { return v.To != true }) {
		return "these choices may not be meant to go together"
	}
	return ""
}

// doubt says why a confirmed suspect may not be the chart's fault. It is empty if there is no such reason.
func (s suspect) doubt() string {
	isWord := func(v setting.Value) bool { return v.To != true && v.To != false }
	if s.symptom.Unsupported && slices.ContainsFunc(s.values.Choices(), isWord) {
		return "this word may be meant for another mode of the chart, as Recreate is for no DaemonSet"
	}
	if slices.ContainsFunc(s.values, func(v setting.Value) bool { return v.Partial }) {
		return "Helm replaces a list whole, so users may be meant to repeat every key of the default item"
	}
	return doubtOfChoices(s.values)
}

// doubt says why a finding of a trial may not be the chart's fault. It is empty if there is no such reason.
func (r round) doubt(ctx context.Context, t setting.Trial, f diagnose.Finding) string {
	choices := t.Values.Choices()
	switches := r.Chart.Switches(t.Values)
	filled, collections := r.Chart.Blanks(switches)
	switch {
	case slices.ContainsFunc(choices, func(v setting.Value) bool { return v.To == false }):
		return "who turns this off may have to provide something in its place"
	case f.Cause == cause.DanglingService && len(choices) > 0 && len(f.Details) > 0:
		if other := r.opensPort(ctx, t.Values, f); other != nil {
			return fmt.Sprintf("the port comes with %s, which users may be meant to set too", other)
		}
	case slices.Contains(certainCauses, f.Cause), slices.Contains(f.Details, diagnose.SharedHostNetwork):
	case f.Cause == cause.FieldRejected && (!collections || !lacksField(f)) &&
		(len(filled) == 0 || r.shows(ctx, t.Values.With(filled...), f)):
	case t.Kind == setting.Replicas:
		return "the program may not be meant to run more than once"
	case len(switches) > 0 && (len(filled) > 0 || collections || t.NewImage):
		return "this choice may need further values, or a service outside the cluster"
	}
	return doubtOfChoices(t.Values)
}

// opensPort returns the choice that gives the pods the port which a Service asks for under some values, if the chart has one.
func (r round) opensPort(ctx context.Context, values setting.Values, f diagnose.Finding) setting.Values {
	before, err := r.inspect(ctx, values)
	if err != nil {
		return nil
	}
	for _, other := range r.Chart.Candidates() {
		if other.Kind != setting.On {
			continue
		}
		both := values.With(other.Spellings[0]...)
		after, err := r.inspect(ctx, both)
		if err != nil || !after.sound(before) || !slices.ContainsFunc(f.Details, r.effect(before, after).Opens) {
			continue
		}
		if cell, done := r.run(ctx, both); done && cell.Verdict.OK() {
			return other.Spellings[0]
		}
	}
	return nil
}

func lacksField(f diagnose.Finding) bool {
	const required = string(metav1.CauseTypeFieldValueRequired)
	return slices.ContainsFunc(f.Details, func(detail string) bool { return strings.HasSuffix(detail, required) })
}

// report keeps the findings that are a setting's own, if there are any.
func (r round) report(values setting.Values, own []diagnose.Finding, doubt string) {
	for i := range own {
		own[i].Evidence = slices.Concat([]diagnose.Line{{Label: "values", Text: values.String()}}, own[i].Evidence)
		own[i] = own[i].Doubted(doubt)
	}
	if len(own) > 0 {
		r.Found = append(r.Found, Found{values, own})
	}
}

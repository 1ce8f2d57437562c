package search

import (
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/explore/setting"
	"github.com/seatrial/seatrial/internal/report"
)

var (
	// inPackage are the causes that show without a pod.
	inPackage = []string{cause.InvalidDocument, cause.FieldRejected, cause.ManifestAPIUnserved, cause.TooLarge, cause.InstallFailed}
	// inWiring are the causes that no further value would mend.
	inWiring = []string{cause.DanglingService, cause.RBACDenied, cause.HardcodedName}
	// steady are the warnings that do not come and go with timing.
	steady = []string{cause.InvalidDocument, cause.FieldRejected, cause.DanglingService, cause.ServiceUnreachable}
	// ofTheLab are the causes that speak of this cluster, or of checks that were written for the defaults.
	ofTheLab = []string{cause.ImageMissing, cause.Unschedulable, cause.PolicyRejected, cause.ExpectationUnmet, cause.OutOfMemory}
	// ofAChoice are the causes that a switch has if it needs something else to be installed.
	ofAChoice = []string{cause.MissingPrerequisite, cause.RuntimeAPIUnserved, cause.VersionConstraint}
)

var digits = regexp.MustCompile(`\d+`)

// same reports whether two findings are one defect. A setting may change the object's name, and move its lines.
func same(a, b report.Finding) bool {
	kind := func(f report.Finding) string {
		kind, _, _ := strings.Cut(f.Object, " ")
		return kind
	}
	sameWords := digits.ReplaceAllString(a.Message, "") == digits.ReplaceAllString(b.Message, "")
	oneOfMany := a.Cause == cause.InvalidDocument || a.Cause == cause.FieldRejected
	return a.Cause == b.Cause && a.File == b.File && kind(a) == kind(b) && (!oneOfMany || sameWords)
}

// news returns the findings of a cell that the defaults do not have.
func (r round) news(cell report.Cell) []report.Finding {
	return slices.DeleteFunc(slices.Clone(cell.Findings), func(f report.Finding) bool {
		passing := f.Severity == report.SeverityWarning && (f.Allowed != "" || !slices.Contains(steady, f.Cause))
		return passing || slices.ContainsFunc(r.baseline.Findings, func(old report.Finding) bool {
			return same(old, f) && (old.Severity == report.SeverityError || f.Severity == report.SeverityWarning)
		})
	})
}

func excused(f report.Finding, values setting.Values) bool {
	return slices.Contains(ofTheLab, f.Cause) || len(values.Choices()) > 0 && slices.Contains(ofAChoice, f.Cause)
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
	return doubtOfChoices(s.values)
}

// doubt says why a finding of a trial may not be the chart's fault. It is empty if there is no such reason.
func (r round) doubt(t setting.Trial, f report.Finding) string {
	choices := t.Values.Choices()
	filled, collections := r.Chart.Blanks(choices)
	switch {
	case slices.ContainsFunc(choices, func(v setting.Value) bool { return v.To == false }):
		return "who turns this off may have to provide something in its place"
	case slices.Contains(inWiring, f.Cause):
	case t.Kind == setting.Replicas:
		return "the program may not be meant to run more than once"
	case len(choices) > 0 && (len(filled) > 0 || collections || t.NewImage):
		return "this choice may need further values, or a service outside the cluster"
	}
	return doubtOfChoices(t.Values)
}

// report keeps a cell with the findings that are its setting's own. Doubt makes them warnings.
func (r round) report(values setting.Values, cell report.Cell, own []report.Finding, doubt string) {
	if len(own) == 0 {
		return
	}
	for i := range own {
		own[i].Evidence = slices.Concat([]string{"values: " + values.String()}, own[i].Evidence)
		own[i].Lines = slices.Concat([]report.Line{{Label: "values", Text: values.String()}}, own[i].Lines)
		if doubt != "" && own[i].Severity == report.SeverityError {
			own[i].Severity, own[i].Evidence = report.SeverityWarning, append(own[i].Evidence, "doubt: "+doubt)
			own[i].Lines = append(own[i].Lines, report.Line{Label: "doubt", Text: doubt})
		}
	}
	cell.Findings, cell.Unmatched = own, nil
	fails := slices.ContainsFunc(own, func(f report.Finding) bool { return f.Severity == report.SeverityError })
	if !fails && cell.Verdict == report.Fail {
		cell.Verdict, cell.Reason = report.Partial, ""
	}
	r.Found = append(r.Found, Found{values, cell})
}

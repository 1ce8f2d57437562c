package probe

import (
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/record"
)

// reconcilerError is what controller-runtime logs each time that a reconciliation fails, in pkg/internal/controller/controller.go.
const reconcilerError = "Reconciler error"

// varying matches what differs between two lines about the same error: the ID of the attempt, and times.
var varying = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d+`)

// retries sums up the add-on's reconciler errors. A conflict is how a controller learns that its cache was behind.
// An error about a probe's object does not count, since Seatrial has made up its content.
func retries(log []record.LogLine) (found []evidence.Retry) {
	index := map[string]int{}
	for _, line := range log {
		excused := strings.Contains(line.Text, "the object has been modified") || strings.Contains(line.Text, evidence.ProbePrefix)
		if !line.Own || !strings.Contains(line.Text, reconcilerError) || excused {
			continue
		}
		key := line.Workload.String() + varying.ReplaceAllString(line.Text, "")
		if _, known := index[key]; !known {
			index[key] = len(found)
			found = append(found, evidence.Retry{Workload: line.Workload, Last: line.At})
		}
		retry := &found[index[key]]
		retry.Count++
		retry.Line = line.Text
		retry.Pause = line.At.Sub(retry.Last).Abs()
		retry.Last = line.At
	}
	return found
}

// linesAbout gives the last lines that name an object, and errors before any others.
func linesAbout(ref evidence.Ref, log []record.LogLine) []string {
	const most = 2
	var all, errors []string
	for _, line := range log {
		lower := strings.ToLower(line.Text)
		placed := strings.Contains(lower, strings.ToLower(ref.Kind)) || ref.Namespace != "" && strings.Contains(lower, ref.Namespace)
		if !placed || !slices.Contains(strings.FieldsFunc(line.Text, endsName), ref.Name) {
			continue
		}
		all = append(all, line.Text)
		if strings.Contains(lower, "error") || strings.Contains(lower, "fail") {
			errors = append(errors, line.Text)
		}
	}
	if len(errors) > 0 {
		all = errors
	}
	return all[max(0, len(all)-most):]
}

func endsName(r rune) bool { return strings.ContainsRune(" \t\"'\\/=:,;{}[]()", r) }

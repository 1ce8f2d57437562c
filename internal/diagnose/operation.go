package diagnose

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
)

// These errors are told better by the rules that look at each document.
var aboutDocuments = regexp.MustCompile(`no matches for kind|(?:apiVersion|kind) not set|Object 'Kind' is missing|YAML parse error|error parsing|invalid object to validate|error unmarshaling JSON`)

// operation explains why Helm or kubectl failed.
func operation(j *judgement) {
	op := j.Latest()
	if !op.Failed() || j.withheld() {
		return
	}
	if op.Action == evidence.Uninstall {
		j.failedUninstall(op)
		return
	}
	explained := crdRefused(op) || slices.ContainsFunc(j.Findings, func(f Finding) bool { return f.blocks })
	printed := strings.Join(op.Errors, "\n")
	var told []string
	for _, r := range op.Responses {
		// Both tools take some refusals in their stride, such as that a namespace is there already.
		expected := r.Code == http.StatusConflict || r.Code == http.StatusNotFound || r.Code == http.StatusUnsupportedMediaType
		if !r.Warning && (!expected || strings.Contains(printed, r.Message)) {
			told = append(told, r.Message)
			j.refusedOperation(r.Object, r.Message)
		}
	}
	for _, message := range op.Errors {
		if !slices.ContainsFunc(told, func(t string) bool { return strings.Contains(message, t) }) && (!explained || !aboutDocuments.MatchString(message)) {
			j.refusedOperation(j.objectIn(message), message)
		}
	}
}

func (j *judgement) refusedOperation(object evidence.Ref, message string) {
	if strings.HasPrefix(object.Name, "sh.helm.release.") {
		object = j.release()
	}
	f, known := j.refused(object, message)
	f.blocks = true
	if !known {
		f.Cause, f.nonspecific = cause.InstallFailed, true
		f.Message, f.Hint = fmt.Sprintf("The %s ended with an error.", j.Latest().Action), "read the error, and the logs in the cell's evidence"
		f.Evidence = append(f.Evidence, j.failedHooks()...)
	}
	if place := templateLine.FindStringSubmatch(message); place != nil && f.File == "" {
		f.File = place[1]
		_, _ = fmt.Sscan(place[2], &f.Line) // the pattern takes only digits
	}
	j.add(f)
}

var (
	templateLine = regexp.MustCompile(`[\w.-]+/((?:charts/[\w.-]+/)*templates/[\w./-]+):(\d+)`)
	namedObject  = regexp.MustCompile(`\b([A-Z]\w+) "([^"]+)"|ValidationError\(([A-Z]\w+)`)
)

// objectIn finds the document that an error from the client is about, or settles for the release.
func (j *judgement) objectIn(message string) evidence.Ref {
	match := namedObject.FindStringSubmatch(message)
	if match == nil {
		return j.release()
	}
	var found []evidence.Ref
	for _, d := range j.Latest().Documents {
		if d.Kind == match[1] && d.Name == match[2] || d.Kind != "" && d.Kind == match[3] {
			found = append(found, d.Ref)
		}
	}
	if len(found) != 1 {
		return j.release()
	}
	return found[0]
}

// failedHooks describes the pods that failed during the operation, which a hook's policy may have deleted since.
func (j *judgement) failedHooks() []string {
	for _, p := range slices.Backward(j.Pods) {
		if p.Role == evidence.RoleAddon && p.RunsOnce && p.Phase != "Succeeded" && p.Created.After(j.Latest().Start) {
			return state(p)
		}
	}
	return nil
}

func (j *judgement) failedUninstall(op evidence.Operation) {
	f := Finding{
		Cause: cause.UninstallStuck, Object: j.release(), blocks: true,
		Message: "The uninstall ended with an error.", Hint: "delete the add-on's parts in an order in which none needs one that is gone",
	}
	for _, message := range op.Errors {
		f.Evidence = append(f.Evidence, "error: "+message)
	}
	for _, r := range op.Responses {
		if !r.Warning && r.Code != http.StatusNotFound {
			f.Evidence = append(f.Evidence, fmt.Sprintf("error: %s: %s", r.Object, r.Message))
		}
	}
	if w, ok := j.webhookIn(f.text()); ok {
		j.add(j.blockedBy(w, f))
		return
	}
	for _, d := range op.Documents {
		unfinished := slices.ContainsFunc(j.Workloads, func(w evidence.Workload) bool { return w.Ref == d.Ref && !w.Ready })
		if hooks := strings.Join(d.Hooks, ","); strings.Contains(hooks, "-delete") && (unfinished || d.Kind == "Job" && strings.Contains(f.text(), d.Name)) {
			f.Object, f.about = d.Ref, []evidence.Ref{d.Ref}
			f.Message, f.Hint = fmt.Sprintf("This %s hook does not succeed, so the uninstall cannot finish.", hooks), "mend the hook, and make it succeed where there is nothing to clean up"
			f.Evidence = slices.Concat(f.Evidence, j.failedHooks(), j.events(d.Ref))
			f = f.in(d)
			break
		}
	}
	j.add(f)
}

package diagnose

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
)

// operation explains why the installer failed: by the API server's refusals, by the installer's own failures,
// and for an error that is neither, by quoting it.
func operation(j *judgement) {
	op := j.Latest()
	if !op.Failed() || j.withheld() {
		return
	}
	if op.Action == evidence.Uninstall {
		j.failedUninstall(op)
		return
	}
	documentsBlamed := crdRefused(op) || slices.ContainsFunc(j.Findings, func(f Finding) bool { return f.blocks })
	// A document with two objects in it has the fields of both, and the rule for documents has said so.
	add := func(f Finding) {
		if f.blocks = true; f.Cause != cause.FieldRejected || j.document(f.Object).MissingSeparator == 0 {
			j.add(f)
		}
	}
	var explained []string
	for _, r := range op.Responses {
		if stopsOperation(r, op) {
			explained = append(explained, r.Message)
			add(j.refusedOperation(r))
		}
	}
	for _, failure := range op.Failures {
		explained = append(explained, failure.Message)
		aboutDocument := failure.Kind == evidence.Malformed || failure.Kind == evidence.NoMatch
		if !aboutDocument || !documentsBlamed {
			add(j.installerFailure(failure))
		}
	}
	for _, message := range op.Errors {
		if !slices.ContainsFunc(explained, func(part string) bool { return strings.Contains(message, part) }) {
			add(j.refusedOperation(evidence.Response{Object: j.release(), Message: message}))
		}
	}
}

// stopsOperation reports whether a response is a refusal that the installer did not take in its stride,
// as it does that a namespace is there already.
func stopsOperation(r evidence.Response, op evidence.Operation) bool {
	routine := r.Code == http.StatusConflict || r.Code == http.StatusNotFound || r.Code == http.StatusUnsupportedMediaType
	printed := slices.ContainsFunc(op.Errors, func(message string) bool { return strings.Contains(message, r.Message) })
	return !r.Warning && (!routine || printed)
}

func (j *judgement) refusedOperation(r evidence.Response) Finding {
	f, known := j.refusedWith(r)
	if !known {
		return j.unexplained(f)
	}
	if left, ok := j.leftHook(j.Latest()); ok && left.Ref == f.Object && len(j.Operations) > 1 {
		f.Hint = replaceTheHook
	}
	return f
}

// unexplained words a finding for an error that any other finding would explain better.
func (j *judgement) unexplained(f Finding) Finding {
	f.Cause = cause.InstallFailed
	f.nonspecific = true
	f.Message = fmt.Sprintf("The %s ended with an error.", j.Latest().Action)
	f.Hint = "read the error, and the logs in the cell's evidence"
	f.Evidence = append(f.Evidence, j.failedHooks()...)
	return f
}

// failedHooks describes the pods that failed during the operation, which a hook's policy may have deleted since.
func (j *judgement) failedHooks() []Line {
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
		Message: "The uninstall ended with an error.",
		Hint:    "delete the add-on's parts in an order in which none needs one that is gone",
	}
	errors := slices.Clone(op.Errors)
	for _, r := range op.Responses {
		if !r.Warning && r.Code != http.StatusNotFound {
			errors = append(errors, fmt.Sprintf("%s: %s", r.Object, r.Message))
		}
	}
	f.Evidence = labelled("error", errors)
	said := strings.Join(errors, "\n")
	if w, ok := j.webhookIn(said); ok {
		j.add(j.blockedBy(w, said, f))
		return
	}
	if left, ok := j.leftHook(op); ok {
		f.Object = left.Ref
		f.Message = "This hook is left from an uninstall that did not finish, and so each further uninstall fails."
		f.Hint = replaceTheHook
		f = f.in(left)
	} else if hook, ok := j.failedDeleteHook(op); ok {
		f.Details = hook.Hooks
		f.Object = hook.Ref
		f.about = []evidence.Ref{hook.Ref}
		f.Message = fmt.Sprintf("This %s hook does not succeed, so the uninstall cannot finish.", strings.Join(hook.Hooks, ","))
		f.Hint = "mend the hook, and make it succeed where there is nothing to clean up"
		f.Evidence = slices.Concat(f.Evidence, j.failedHooks(), j.events(hook.Ref))
		f = f.in(hook)
	}
	j.add(f)
}

func (j *judgement) failedDeleteHook(op evidence.Operation) (evidence.Document, bool) {
	return lists.Find(op.Documents, func(d evidence.Document) bool {
		onDelete := slices.ContainsFunc(d.Hooks, func(hook string) bool { return strings.HasSuffix(strings.ToLower(hook), "delete") })
		unready := slices.ContainsFunc(j.Workloads, func(w evidence.Workload) bool { return w.Ref == d.Ref && !w.Ready })
		awaited := slices.ContainsFunc(op.Failures, func(f evidence.Failure) bool { return f.Object == d.Ref })
		return onDelete && (unready || awaited)
	})
}

const replaceTheHook = "add before-hook-creation to its helm.sh/hook-delete-policy"

// leftHook finds a hook that could not be created because it was there already.
func (j *judgement) leftHook(op evidence.Operation) (evidence.Document, bool) {
	for _, r := range op.Responses {
		if d := j.document(r.Object); len(d.Hooks) > 0 && inTheWay.matches(r) && stopsOperation(r, op) {
			return d, true
		}
	}
	return evidence.Document{}, false
}

// operationWarnings reports what the API server and Helm let pass, but users will meet elsewhere or later.
func operationWarnings(j *judgement) {
	op := j.Latest()
	if op.Action == evidence.Uninstall {
		return
	}
	for _, r := range op.Responses {
		f := Finding{Warning: true, Object: r.Object, Evidence: []Line{{"warning", r.Message}}}.in(j.document(r.Object))
		switch {
		case !r.Warning:
			continue
		case strings.Contains(r.Message, "unknown field"):
			f.Cause = cause.FieldRejected
			f.Hint = unknownField.hint
			f.Message = fmt.Sprintf("%s does not know one of its fields, and drops it. Helm 4 and kubectl apply would be refused.",
				j.kubernetes())
		case strings.Contains(r.Message, "deprecated"):
			f.Cause = cause.APIDeprecated
			f.Message = "It uses something that Kubernetes has deprecated."
			f.Hint = "move to what the warning names before it is removed"
		default:
			continue
		}
		j.add(f)
	}
	if op.NarrowConstraint != "" {
		j.add(Finding{
			Cause: cause.VersionConstraint, Warning: true, Object: j.release(), File: "Chart.yaml",
			Message:  "Its kubeVersion refuses versions with a vendor's suffix, which is how managed clusters report theirs.",
			Evidence: []Line{{"constraint", op.NarrowConstraint}},
			Hint:     `end the lower bound in "-0", as in ">=1.25.0-0"`,
		})
	}
}

package diagnose

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

// unservedKinds finds documents of a kind that the cluster does not serve, in hooks that have yet to run too.
func unservedKinds(j *judgement) {
	op := j.Latest()
	if op.Running() || op.Action == evidence.Uninstall {
		return
	}
	var defined evidence.Served
	for _, d := range op.Documents {
		defined = append(defined, d.Defines...)
	}
	for _, d := range op.Documents {
		_, served := j.Served.Kind(d.APIVersion, d.Kind)
		_, own := defined.Kind(d.APIVersion, d.Kind)
		refused := slices.ContainsFunc(op.Errors, func(e string) bool {
			return strings.Contains(e, fmt.Sprintf("no matches for kind %q in version %q", d.Kind, d.APIVersion))
		})
		// A hook that has yet to run may use a kind that the add-on's programs register.
		if d.Problem != "" || d.Test() || !refused && (served || own || !op.Failed() && !j.builtIn(d.Group)) {
			continue
		}
		if own && !served && crdRefused(op) {
			continue // its CRD was refused, which is a finding of its own
		}
		f := Finding{Cause: cause.MissingPrerequisite, Object: d.Ref, Evidence: []string{location(d)}, blocks: op.Failed()}.in(d)
		provider := spec.Provider(d.Group)
		switch {
		case own:
			f.Message = fmt.Sprintf("Its kind is defined by a CRD in the same step, so %s %s is not served yet when it is needed.", d.APIVersion, d.Kind)
			f.Hint = "install the CRD first: from crds/ in a chart, or as a manifest of its own"
		case j.builtIn(d.Group) || len(j.Served.Versions(d.Group, d.Kind)) > 0:
			f.Cause = cause.ManifestAPIUnserved
			why, hint := j.whyUnserved(d.APIVersion, d.Kind)
			f.Message, f.Hint = fmt.Sprintf("It is written as %s, %s.", d.APIVersion, why), hint
		case provider != "":
			f.Message = fmt.Sprintf("%s %s comes with %s, which is not installed.", d.APIVersion, d.Kind, provider)
			f.Hint = fmt.Sprintf("list %s under requires and in the install guide, or ship the object only where its API is served", provider)
		default:
			f.Message = fmt.Sprintf("Nothing in the cluster or in the package defines %s %s.", d.APIVersion, d.Kind)
			f.Hint = "list the project that provides it under requires, or ship the object only where its API is served"
		}
		if f.Cause != cause.MissingPrerequisite || !j.withheld() {
			j.add(f)
		}
	}
}

func crdRefused(op evidence.Operation) bool {
	return slices.ContainsFunc(op.Responses, func(r evidence.Response) bool {
		return !r.Warning && r.Code != http.StatusConflict && r.Object.Kind == "CustomResourceDefinition"
	}) || slices.ContainsFunc(op.Errors, func(e string) bool { return strings.Contains(e, "ValidationError(CustomResourceDefinition") })
}

// builtIn reports whether a group is one of Kubernetes' own.
func (j *judgement) builtIn(group string) bool {
	if !strings.Contains(group, ".") || group == "resource.k8s.io" {
		return true
	}
	return strings.HasSuffix(group, ".k8s.io") && spec.Provider(group) == "" &&
		slices.ContainsFunc(j.Served, func(r evidence.Resource) bool { return r.GVR().Group == group })
}

// whyUnserved says why a kind or resource is not served at a version, and what to use.
func (j *judgement) whyUnserved(apiVersion, kindOrName string) (why, hint string) {
	why = fmt.Sprintf("which %s does not serve", j.kubernetes())
	hint = "use it only where discovery lists it, or claim only the versions that serve it"
	if served := j.Served.Versions(evidence.Resource{APIVersion: apiVersion}.GVR().Group, kindOrName); len(served) > 0 {
		hint = fmt.Sprintf("use %s, which %s serves", served[0].APIVersion, j.kubernetes())
	}
	for _, r := range retirements {
		if r.kind != "" && !strings.HasPrefix(strings.ToLower(kindOrName), r.kind) {
			continue
		}
		switch {
		case r.old == apiVersion && j.Minor >= r.removed && r.successor == "":
			return fmt.Sprintf("which Kubernetes removed in 1.%d", r.removed), "drop it where it is not served: it has no successor"
		case r.old == apiVersion && j.Minor >= r.removed:
			return fmt.Sprintf("which Kubernetes removed in 1.%d", r.removed), fmt.Sprintf("use %s, served since 1.%d", r.successor, r.since)
		case r.successor == apiVersion && j.Minor < r.since:
			return fmt.Sprintf("which Kubernetes serves only from 1.%d", r.since), hint
		}
	}
	return why, hint
}

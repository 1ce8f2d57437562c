package diagnose

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/versions"
)

// unservedKinds finds documents of a kind that the cluster does not serve, in hooks that have yet to run too.
func unservedKinds(j *judgement) {
	op := j.Latest()
	// What a new control plane no longer serves shows at the next operation.
	if op.Running() || op.Action == evidence.Uninstall || j.After(spec.ClusterUpgraded) {
		return
	}
	var defined evidence.Served
	for _, d := range op.Documents {
		defined = append(defined, d.Defines...)
	}
	for _, d := range op.Documents {
		if d.Problem != "" || d.Test() {
			continue
		}
		_, served := j.Served.Kind(d.APIVersion, d.Kind)
		_, own := defined.Kind(d.APIVersion, d.Kind)
		// A hook that has yet to run may use a kind that the add-on's programs register.
		mayComeLater := !op.Failed() && !j.builtIn(d.Group)
		if !unmatched(op, d) && (served || own || mayComeLater) {
			continue
		}
		if own && !served && crdRefused(op) {
			continue // that is a finding of its own
		}
		f := j.unservedKind(d, defined)
		f.blocks = op.Failed()
		if f.Cause != cause.MissingPrerequisite || !j.withheld() {
			j.add(f)
		}
	}
}

func (j *judgement) unservedKind(d evidence.Document, defined evidence.Served) Finding {
	f := Finding{Cause: cause.MissingPrerequisite, Object: d.Ref, Evidence: []Line{location(d)}, Details: []string{d.APIVersion}}.in(d)
	_, own := defined.Kind(d.APIVersion, d.Kind)
	_, servedNow := j.Served.Kind(d.APIVersion, d.Kind)
	meant, mistyped := j.meantKind(d, slices.Concat(j.Served, defined))
	switch provider := spec.Provider(d.Group); {
	case own:
		f.Message = fmt.Sprintf("Its kind is defined by a CRD in the same step, so %s %s is not served yet when it is needed.",
			d.APIVersion, d.Kind)
		f.Hint = "install the CRD first: from crds/ in a chart, or as a manifest of its own"
	case servedNow:
		f.Message = fmt.Sprintf("%s %s is served now, but was not yet when it was needed.", d.APIVersion, d.Kind)
		f.Hint = "put its CRD into crds/, or let an earlier hook wait until the CRD is established"
	case mistyped:
		f.Cause = cause.ManifestAPIUnserved
		f.Message = fmt.Sprintf("There is no kind %s in %s. It looks like a mistake for %s in %s.",
			d.Kind, d.APIVersion, meant.Kind, meant.APIVersion)
		f.Hint = fmt.Sprintf("write `apiVersion: %s` and `kind: %s`", meant.APIVersion, meant.Kind)
	case j.builtIn(d.Group) || len(j.Served.Versions(d.Group, d.Kind)) > 0:
		f.Cause = cause.ManifestAPIUnserved
		why, hint := j.whyUnserved(d.APIVersion, d.Kind)
		f.Message = fmt.Sprintf("It is written as %s, %s.", d.APIVersion, why)
		f.Hint = hint
	case provider != "":
		f.Message = fmt.Sprintf("%s %s comes with %s, which is not installed.", d.APIVersion, d.Kind, provider)
		f.Hint = fmt.Sprintf("list %s under requires and in the install guide, or ship the object only where its API is served", provider)
	default:
		f.Message = fmt.Sprintf("Nothing in the cluster or in the package defines %s %s.", d.APIVersion, d.Kind)
		f.Hint = "list the project that provides it under requires, or ship the object only where its API is served"
	}
	return f
}

// meantKind finds the kind that a document has probably misspelt, or put into the wrong one of Kubernetes' own groups.
func (j *judgement) meantKind(d evidence.Document, known evidence.Served) (evidence.Resource, bool) {
	_, removed := versions.RemovalOf(d.APIVersion, d.Kind)
	if removed || versions.ServedSince(d.APIVersion, d.Kind) > j.Minor || len(known.Versions(d.Group, d.Kind)) > 0 {
		return evidence.Resource{}, false
	}
	return lists.Find(known, func(r evidence.Resource) bool {
		// Short kinds that differ in two letters, such as Pod and Job, are different words.
		tolerance := min(2, len(r.Kind)/4)
		similar := levenshtein.ComputeDistance(strings.ToLower(r.Kind), strings.ToLower(d.Kind)) <= tolerance
		sameVersion := r.APIVersion == d.APIVersion
		wrongGroup := r.Kind == d.Kind && !strings.Contains(d.Group, ".") && j.builtIn(r.GVR().Group)
		return r.Kind != "" && (similar && sameVersion || wrongGroup)
	})
}

// unmatched reports whether the installer found no match for a document's kind.
func unmatched(op evidence.Operation, d evidence.Document) bool {
	return slices.ContainsFunc(op.Failures, func(f evidence.Failure) bool {
		return f.Kind == evidence.NoMatch && f.Object.Kind == d.Kind && f.APIVersion == d.APIVersion
	})
}

// crdRefused reports whether the API server or the installer's own validation refused a CRD.
func crdRefused(op evidence.Operation) bool {
	const crd = "CustomResourceDefinition"
	byServer := slices.ContainsFunc(op.Responses, func(r evidence.Response) bool {
		return !r.Warning && r.Code != http.StatusConflict && r.Object.Kind == crd
	})
	return byServer || slices.ContainsFunc(op.Failures, func(f evidence.Failure) bool {
		return f.Object.Kind == crd && f.Kind != evidence.NoMatch
	})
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
	if removal, ok := versions.RemovalOf(apiVersion, kindOrName); ok && j.Minor >= removal.Minor {
		why = fmt.Sprintf("which Kubernetes removed in 1.%d", removal.Minor)
		if removal.Successor == "" {
			return why, "drop it where it is not served: it has no successor"
		}
		return why, fmt.Sprintf("use %s, served since 1.%d", removal.Successor, removal.Since)
	}
	if since := versions.ServedSince(apiVersion, kindOrName); j.Minor < since {
		return fmt.Sprintf("which Kubernetes serves only from 1.%d", since), hint
	}
	return why, hint
}

package diagnose

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
)

const giveTheValue = "give the value that it asks for, under `values` or with --set"

var (
	unreadable = refusalKind{
		cause: cause.InvalidDocument, message: "The package cannot be rendered or read.", hint: "mend what the error names",
	}
	excludedVersion = refusalKind{
		cause:   cause.VersionConstraint,
		message: "The chart refuses this version of Kubernetes.",
		hint:    "widen the chart's kubeVersion, or narrow what the add-on claims under `kubernetes`",
	}
)

// failureKinds words the installer's own failures.
var failureKinds = map[evidence.FailureKind]refusalKind{
	evidence.Unreadable:    unreadable,
	evidence.TemplateError: unreadable,
	evidence.Malformed:     unreadable,
	evidence.KubeVersion:   excludedVersion,
	evidence.UnknownField:  unknownField,
	evidence.MissingField:  missingField,
	evidence.InvalidField:  invalidField,
	evidence.AlreadyOwned:  inTheWay,
	evidence.Empty: {
		cause:   cause.InvalidDocument,
		message: "The package holds nothing to install. Tests, and hooks that this operation does not run, do not count.",
		hint:    "check the path, and give the values that turn its objects on",
	},
	evidence.ValuesSchema: {
		cause:   cause.InvalidDocument,
		message: "The chart's values.schema.json refuses these values.",
		hint:    "give or mend the values that the error names, under `values` or with --set",
	},
	evidence.TemplateStop: {
		cause: cause.InvalidDocument, message: "The chart needs a value that is missing or wrong.", hint: giveTheValue,
	},
	evidence.RenderTimedOut: {
		cause:   cause.InvalidDocument,
		message: "Its templates do not finish rendering within the add-on's timeout.",
		hint:    "look for a loop or a recursive include that does not end",
	},
}

// namesKubernetes matches the words of a chart that checks the cluster's version itself.
var namesKubernetes = regexp.MustCompile(`(?i:kubernetes|k8s).*1\.\d+`)

// vendorsBuild matches a refusal of a version that has a suffix.
var vendorsBuild = regexp.MustCompile(`with Kubernetes v[\d.]+-`)

// installerFailure explains a failure of the installer itself.
func (j *judgement) installerFailure(failure evidence.Failure) Finding {
	f := j.refusalOf(j.objectOf(failure), failure.Message)
	if failure.File != "" {
		f.File = failure.File
		f.Line = failure.Line
	}
	kind, known := failureKinds[failure.Kind]
	switch {
	case failure.Kind == evidence.Unfinished:
		return j.waitedInVain(f, failure)
	case failure.Kind == evidence.AlreadyOwned && j.Latest().Beside:
		kind = sharedName(f.Object)
	case !known:
		return j.unexplained(f)
	case failure.Kind == evidence.KubeVersion && vendorsBuild.MatchString(failure.Message):
		kind.hint = `end each bound of the chart's kubeVersion in "-0", as in ">=1.25.0-0", so that it takes a vendor's suffix`
	case failure.Kind == evidence.TemplateStop && namesKubernetes.MatchString(failure.Detail):
		kind = excludedVersion
	case failure.Kind == evidence.TemplateStop:
		kind.message += " It says: " + failure.Detail
	}
	f = j.explain(f, kind, failure.Field)
	f.lacksProof = failure.Kind == evidence.Empty
	return f
}

// waitedInVain names an object that the installer's wait ended on. A finding about that object's pods explains it.
func (j *judgement) waitedInVain(f Finding, failure evidence.Failure) Finding {
	f = j.unexplained(f)
	f.Object = failure.Object
	f.Details = []string{string(j.Latest().Action) + " waited"}
	f.Message = fmt.Sprintf("The %s waited for it, and it did not become ready.", j.Latest().Action)
	f.Hint = "see to what it waits for, or raise `timeout` if it is only slow"
	if len(j.document(f.Object).Hooks) > 0 {
		f.Message = fmt.Sprintf("The %s waited for this hook, and it did not succeed.", j.Latest().Action)
		f.Hint = "mend the hook, or raise `timeout` if it is only slow"
	}
	if failure.Detail != "" {
		f.Evidence = append(f.Evidence, Line{"state", failure.Detail})
	}
	f.Evidence = append(f.Evidence, j.events(f.Object)...)
	return f
}

// objectOf finds the object that a failure is about, or settles for the release.
// The installer's own validation tells only the kind, which will do where the package has one such object.
func (j *judgement) objectOf(failure evidence.Failure) evidence.Ref {
	candidates := lists.Filter(j.Latest().Documents, func(d evidence.Document) bool {
		named := failure.Object.Name == "" || failure.Object.Name == d.Name
		return d.Kind != "" && d.Kind == failure.Object.Kind && named
	})
	if i := slices.IndexFunc(candidates, func(d evidence.Document) bool { return d.MissingSeparator > 0 }); i >= 0 {
		return candidates[i].Ref
	}
	if len(candidates) != 1 {
		return j.release()
	}
	return candidates[0].Ref
}

// sharedName words the collision of two releases on an object.
func sharedName(object evidence.Ref) refusalKind {
	kind := refusalKind{
		cause:   cause.HardcodedName,
		message: "A second release, with another name and namespace, gives it the same name as the first does.",
		hint:    "put the release's name and namespace into its name",
	}
	if object.Kind == "CustomResourceDefinition" || object.Kind == "APIService" {
		kind.hint = "a cluster has only one of it, so move it to crds/ or to a chart of its own, or leave it out where lookup finds it"
	}
	return kind
}

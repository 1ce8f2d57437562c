package diagnose

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/internal/evidence"
)

// failingWith ends the latest operation with a failure of the installer itself.
func failingWith(failure evidence.Failure) change {
	return func(e *evidence.Evidence) {
		latest(e).Errors, latest(e).Failures = []string{failure.Message}, []evidence.Failure{failure}
	}
}

// refusing ends the latest operation with the API server's refusal, in words that tell nothing.
func refusing(r evidence.Response) change {
	return func(e *evidence.Evidence) {
		r.Message = "no"
		latest(e).Errors, latest(e).Responses = []string{"some tool says: no"}, []evidence.Response{r}
	}
}

var caBundleConflict = evidence.Response{Object: guard, Code: 409, Reason: metav1.StatusReasonConflict, Causes: []metav1.StatusCause{{
	Type: metav1.CauseTypeFieldManagerConflict, Field: ".clientConfig.caBundle", Message: `conflict with "injector" using v1`,
}}}

func TestARefusalIsToldByItsStatus(t *testing.T) {
	invalid := func(kind metav1.CauseType, field string) change {
		causes := []metav1.StatusCause{{Type: kind, Field: field}}
		return refusing(evidence.Response{Object: server, Code: 422, Reason: metav1.StatusReasonInvalid, Causes: causes})
	}
	record := evidence.Ref{Kind: "Secret", Name: "sh.helm.release.v1.mine.v1"}
	play(t, map[string]scene{
		"a conflict": {
			changes: with(then(evidence.Upgrade), refusing(caBundleConflict)),
			want:    "upgrade-rejected", says: `.clientConfig.caBundle (managed by "injector")`,
		},
		"a required field": {
			changes: with(invalid(metav1.CauseTypeFieldValueRequired, "spec.provider")),
			want:    "field-rejected", says: "required field empty: spec.provider", avoids: "version",
		},
		"a bad value":      {changes: with(invalid(metav1.CauseTypeFieldValueInvalid, "spec.replicas")), want: "field-rejected", says: "spec.replicas"},
		"long annotations": {changes: with(invalid(metav1.CauseTypeTooLong, "metadata.annotations")), want: "too-large", says: "256 KiB"},
		"a large release":  {changes: with(refusing(evidence.Response{Object: record, Code: 413})), want: "too-large", says: "Release own/mine: Helm"},
		"an object that exists": {
			changes: with(refusing(evidence.Response{Object: server, Code: 409, Reason: metav1.StatusReasonAlreadyExists})),
			want:    "invalid-document", says: "define the object once",
		},
	})
}

func TestAFailureIsToldByItsKind(t *testing.T) {
	of := func(kind evidence.FailureKind, object evidence.Ref, detail string) change {
		return failingWith(evidence.Failure{Kind: kind, Object: object, Detail: detail, Message: "no"})
	}
	var none evidence.Ref
	service := evidence.Document{Ref: evidence.Ref{Kind: "Secret", Name: "slow"}, APIVersion: "v1"}
	play(t, map[string]scene{
		"an empty package": {changes: with(of(evidence.Empty, none, "")), allow: allowed("", "invalid-document"), want: "invalid-document", says: "holds nothing"},
		"a required value": {changes: with(of(evidence.TemplateStop, none, "set clusterName")), want: "invalid-document", says: "set clusterName", avoids: "cannot be rendered"},
		"a version check":  {changes: with(of(evidence.TemplateStop, none, "needs Kubernetes 1.30")), want: "version-constraint"},
		"the schema":       {changes: with(of(evidence.ValuesSchema, none, "")), want: "invalid-document", says: "values.schema.json"},
		"a loop":           {changes: with(of(evidence.RenderTimedOut, none, "")), want: "invalid-document", says: "loop"},
		"another's object": {changes: with(then(evidence.Upgrade), of(evidence.AlreadyOwned, server, "")), want: "upgrade-rejected", says: "own/server"},
		"a wait": {
			changes: with(shipping(service), of(evidence.Unfinished, service.Ref, "no address")),
			want:    "install-failed", says: "Secret slow: The install waited for it",
		},
	})
}

func TestAMistypedKind(t *testing.T) {
	written := func(apiVersion, group, kind string) []change {
		return with(shipping(evidence.Document{Ref: evidence.Ref{Group: group, Kind: kind, Name: "a"}, APIVersion: apiVersion}))
	}
	play(t, map[string]scene{
		"case":           {changes: written("v1", "", "secret"), want: "manifest-api-unserved", says: "`kind: Secret`", avoids: "discovery"},
		"spelling":       {changes: written("apps/v1", "apps", "Deploymnet"), want: "manifest-api-unserved", says: "`kind: Deployment`"},
		"group":          {changes: written("v1", "", "Deployment"), want: "manifest-api-unserved", says: "`apiVersion: apps/v1`"},
		"a removed kind": {changes: written("extensions/v1beta1", "extensions", "Deployment"), want: "manifest-api-unserved", says: "removed in 1.16"},
	})
}

func TestAMissingSeparator(t *testing.T) {
	merged := func(e *evidence.Evidence) { latest(e).Documents[0].MissingSeparator = 9 }
	refused := refusing(evidence.Response{Object: server, Code: 422, Reason: metav1.StatusReasonInvalid})
	play(t, map[string]scene{
		"refused":  {changes: with(merged, refused), want: "invalid-document", says: "--- before line 9"},
		"accepted": {changes: with(merged), want: "~invalid-document"},
	})
}

package diagnose

import (
	"net/http"
	"regexp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
)

// A refusalKind is one reason for which the API server refuses an object.
type refusalKind struct {
	// status recognises it by the Status. It is nil where the Status has nothing to tell it by.
	status func(evidence.Response) bool
	// wording recognises it by the API server's message, which is all that an event or a condition keeps.
	wording              *regexp.Regexp
	cause, message, hint string
}

func (k refusalKind) matches(r evidence.Response) bool {
	return k.status != nil && k.status(r) || k.wording.MatchString(r.Message)
}

var (
	unknownField = refusalKind{
		wording: regexp.MustCompile(`unknown field|not declared in schema`),
		cause:   cause.FieldRejected,
		message: "This version of Kubernetes refuses one of its fields.",
		hint:    "mend the field, or set it only on the versions that know it",
	}
	missingField = refusalKind{
		status:  hasCause(metav1.CauseTypeFieldValueRequired, ""),
		wording: regexp.MustCompile(`is invalid: .*(?:Required value|Invalid value: "null")`),
		cause:   cause.FieldRejected,
		message: "It leaves a required field empty.",
		hint:    "set the field; if it comes from a value that users must give, give that under `values` or with --set",
	}
	invalidField = refusalKind{
		status:  hasReason(metav1.StatusReasonInvalid),
		wording: regexp.MustCompile(`strict decoding|is invalid|cannot be handled as|failed to create typed patch`),
		cause:   cause.FieldRejected,
		message: "The API server refuses the value of one of its fields.",
		hint:    "mend the value as the error says, or set it only on the versions that take it",
	}
	fieldConflict = refusalKind{
		status:  hasCause(metav1.CauseTypeFieldManagerConflict, ""),
		wording: regexp.MustCompile(`Apply failed with \d+ conflict`),
		cause:   cause.UpgradeRejected,
		message: "Server-side apply refuses to overwrite a field that another manager has set.",
		hint:    "leave the field out of the package, so that the other manager alone sets it",
	}
	inTheWay = refusalKind{
		status:  hasReason(metav1.StatusReasonAlreadyExists),
		wording: regexp.MustCompile(`already exists|being terminated|object is being deleted|definition is terminating`),
		cause:   cause.StaleConfig,
		message: "An object that is already there stands in its way.",
		hint:    "let the release adopt that object, or create it only where it is absent",
	}
)

// refusalKinds are tried in order, and the first that matches wins.
var refusalKinds = []refusalKind{
	{
		status:  hasCause(metav1.CauseTypeTooLong, "metadata.annotations"),
		wording: regexp.MustCompile(`metadata\.annotations: Too long`),
		cause:   cause.TooLarge,
		message: "Client-side apply copies the object into an annotation, and annotations may hold 256 KiB.",
		hint:    "document `kubectl apply --server-side` (and set `apply: server`), or shrink the object",
	},
	{
		status:  func(r evidence.Response) bool { return isReleaseRecord(r.Object) && tooLarge(r) },
		wording: regexp.MustCompile(`sh\.helm\.release\.v1.*Too long`),
		cause:   cause.TooLarge,
		message: "Helm keeps the whole release, compressed, in one Secret, which may hold 1 MiB.",
		hint:    "shrink the chart: list in .helmignore what it does not need, or move its CRDs to a chart of their own",
	},
	{
		status:  tooLarge,
		wording: beyondStorage,
		cause:   cause.TooLarge,
		message: "It is larger than the API server stores.",
		hint:    "shrink or split the object",
	},
	{
		wording: regexp.MustCompile(`insufficient quota to match these scopes|priorityClass is not permitted in`),
		cause:   cause.PolicyRejected,
		message: "The cluster admits pods of its priority class only in a namespace that has a quota for that class.",
		hint:    "ship a ResourceQuota whose scopeSelector names the class, or use a PriorityClass of the add-on's own",
	},
	{
		wording: regexp.MustCompile(`violates PodSecurity|failed quota|exceeded quota|(?:min|max)imum \S+ usage per|ValidatingAdmissionPolicy`),
		cause:   cause.PolicyRejected,
		message: "The cluster's policy refuses it.",
		hint:    "set the fields that the refusal names, by default or under scenarioValues",
	},
	{
		wording: regexp.MustCompile(`(?:serviceaccounts?|RuntimeClass|namespaces) "[^"]+" not found|no PriorityClass with name`),
		cause:   cause.MissingPrerequisite,
		message: "It needs an object that does not exist at that point.",
		hint:    "create that object first; what a hook needs has to be an earlier hook",
	},
	fieldConflict,
	{
		wording: regexp.MustCompile(
			`field is immutable|status\.storedVersions|updates to statefulset spec|cannot change roleRef|may not (?:be )?changed? `),
		cause:   cause.UpgradeRejected,
		message: "The API server refuses the change to the object that is there.",
		hint:    "keep that field the same from release to release",
	},
	inTheWay, unknownField, missingField, invalidField,
}

var beyondStorage = regexp.MustCompile(`(?i)Too long: .* 1048576 bytes|request is too large|entity too large|larger than max`)

func tooLarge(r evidence.Response) bool {
	return r.Code == http.StatusRequestEntityTooLarge || beyondStorage.MatchString(r.Message)
}

// isReleaseRecord reports whether an object is the Secret in which Helm keeps a release.
// See https://github.com/helm/helm/blob/v4.3.3/pkg/storage/storage.go
func isReleaseRecord(object evidence.Ref) bool {
	return strings.HasPrefix(object.Name, "sh.helm.release.")
}

func hasReason(reason metav1.StatusReason) func(evidence.Response) bool {
	return func(r evidence.Response) bool { return r.Reason == reason }
}

// hasCause matches a refusal whose first cause is of a type, and about a field if one is given.
func hasCause(kind metav1.CauseType, field string) func(evidence.Response) bool {
	return func(r evidence.Response) bool {
		return len(r.Causes) > 0 && r.Causes[0].Type == kind && (field == "" || r.Causes[0].Field == field)
	}
}

var (
	// fieldPath leaves out what the API server puts in the place of a path: nothing, "<nil>", or "patch".
	fieldPath    = regexp.MustCompile(`^\w+[.\[]`)
	refusedField = regexp.MustCompile(`is invalid: \[?([\w.\[\]-]+):|unknown field "([^"]+)"|` +
		`(\.[^\s;]+): (?:field not declared|duplicate entries|expected )`)
	otherManager = regexp.MustCompile(`conflicts? with ("[^"]+")`)
)

// fieldIn names the field that a refusal is about. For a conflict it names each, with its other manager.
func fieldIn(r evidence.Response) string {
	var conflicts []string
	for _, c := range r.CausesOf(metav1.CauseTypeFieldManagerConflict) {
		if manager := otherManager.FindStringSubmatch(c.Message); manager != nil {
			conflicts = append(conflicts, c.Field+" (managed by "+manager[1]+")")
		}
	}
	if len(conflicts) > 0 {
		return some(conflicts)
	}
	if len(r.Causes) > 0 && r.Reason == metav1.StatusReasonInvalid && fieldPath.MatchString(r.Causes[0].Field) {
		return r.Causes[0].Field
	}
	if match := refusedField.FindStringSubmatch(r.Message); match != nil {
		return strings.Join(match[1:], "")
	}
	return ""
}

// refusedFieldsOf lists each field that a refusal objects to, with the sort of objection.
func refusedFieldsOf(r evidence.Response) (fields []string) {
	// Server-side apply and strict decoding list their objections in the message alone, and in no fixed order.
	if len(r.Causes) == 0 && !strings.Contains(r.Message, "is invalid") {
		return refusedField.FindAllString(r.Message, -1)
	}
	for _, c := range r.Causes {
		if !fieldPath.MatchString(strings.TrimPrefix(c.Field, ".")) {
			return nil // Only the message tells such causes apart.
		}
		fields = append(fields, c.Field+" "+string(c.Type))
	}
	return fields
}

func kindOfRefusal(r evidence.Response) (refusalKind, bool) {
	return lists.Find(refusalKinds, func(k refusalKind) bool { return k.matches(r) })
}

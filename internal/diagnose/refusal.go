package diagnose

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
)

// refusals maps the wording of the API server, Helm and kubectl to causes. The first match wins.
var refusals = []struct {
	wording              *regexp.Regexp
	cause, message, hint string
}{
	{regexp.MustCompile(`metadata\.annotations: Too long`), cause.TooLarge,
		"Client-side apply copies the object into an annotation, and annotations may hold 256 KiB.",
		"document `kubectl apply --server-side` (and set `apply: server`), or shrink the object"},
	{regexp.MustCompile(`sh\.helm\.release\.v1.*Too long|create: failed to create.*too large`), cause.TooLarge,
		"Helm keeps the whole release, compressed, in one Secret, which may hold 1 MiB.",
		"shrink the chart: list in .helmignore what it does not need, or move its CRDs to a chart of their own"},
	{regexp.MustCompile(`(?i)Too long: .* 1048576 bytes|request is too large|entity too large|larger than max`), cause.TooLarge,
		"It is larger than the API server stores.", "shrink or split the object"},
	{regexp.MustCompile(`requires kubeVersion|execution error.*(?i:kubernetes|k8s).*1\.\d+`), cause.VersionConstraint,
		"The chart refuses this version of Kubernetes.", "widen the chart's kubeVersion, or narrow what the add-on claims under `kubernetes`"},
	{regexp.MustCompile(`violates PodSecurity|failed quota|exceeded quota|(?:min|max)imum \S+ usage per|ValidatingAdmissionPolicy`), cause.PolicyRejected,
		"The cluster's policy refuses it.", "set the fields that the refusal names, by default or under scenarioValues"},
	{regexp.MustCompile(`serviceaccounts? "[^"]+" not found|no PriorityClass with name|RuntimeClass "[^"]+" not found|namespaces "[^"]+" not found`), cause.MissingPrerequisite,
		"It needs an object that does not exist at that point.", "create that object first; what a hook needs has to be an earlier hook"},
	{regexp.MustCompile(`field is immutable|must appear in spec\.versions|updates to statefulset spec|cannot change roleRef|may not (?:be )?changed? |Apply failed with \d+ conflict`), cause.UpgradeRejected,
		"The API server refuses the change to the object that is there.", "keep that field the same from release to release, or give the object a new name"},
	{regexp.MustCompile(`exists and cannot be imported|already exists|being terminated|object is being deleted|definition is terminating`), cause.StaleConfig,
		"An object that is already there stands in its way.", "remove that object with the release, or let the release adopt it"},
	{regexp.MustCompile(`unknown field|not declared in schema|strict decoding|is invalid|ValidationError|cannot be handled as|failed to create typed patch`), cause.FieldRejected,
		"This version of Kubernetes refuses one of its fields.", "mend the field, or set it only on the versions that know it"},
	{regexp.MustCompile(`template: |execution error|parse error|meet the specifications|error validating data|error converting YAML|Chart\.yaml|values\.yaml|kustomize: |no objects passed|validation: chart`), cause.InvalidDocument,
		"The package cannot be rendered or read.", "mend what the error names"},
}

var (
	failedWebhook = regexp.MustCompile(`failed calling (?:admission )?webhook \\?"([^"\\]+)`)
	deniedWebhook = regexp.MustCompile(`admission webhook "([^"]+)" denied`)
	badTLS        = regexp.MustCompile(`x509:|tls:|unable to load root certificates`)
)

// webhookIn finds the add-on's webhook that a message says could not be called.
func (j *judgement) webhookIn(message string) (evidence.Webhook, bool) {
	return j.named(failedWebhook, message)
}

func (j *judgement) named(wording *regexp.Regexp, message string) (evidence.Webhook, bool) {
	match := wording.FindStringSubmatch(message)
	i := slices.IndexFunc(j.Webhooks, func(w evidence.Webhook) bool { return match != nil && w.Name == match[1] })
	if i < 0 {
		return evidence.Webhook{}, false
	}
	return j.Webhooks[i], true
}

// refused explains why one of the add-on's own objects was not let in. It reports false for a wording that it does not know.
func (j *judgement) refused(object evidence.Ref, message string) (Finding, bool) {
	f := Finding{Object: object, Evidence: []string{"error: " + message}, about: []evidence.Ref{object}, unfit: true}.in(j.document(object))
	if w, ok := j.webhookIn(message); ok {
		return j.blockedBy(w, f), true
	}
	for _, r := range refusals {
		if !r.wording.MatchString(message) {
			continue
		}
		f.Cause, f.Message, f.Hint = r.cause, r.message, r.hint
		changing := j.Latest().Action == evidence.Upgrade || j.Latest().Action == evidence.Rollback
		switch {
		case f.Cause == cause.StaleConfig && changing:
			f.Cause = cause.UpgradeRejected
		case f.Cause == cause.StaleConfig && j.removal().IsZero():
			f.Cause, f.Hint = cause.InvalidDocument, "define the object once, and leave to Helm the namespace that it creates"
		case f.Cause == cause.UpgradeRejected && !changing && !j.removal().IsZero():
			f.Cause = cause.StaleConfig
		case f.Cause == cause.UpgradeRejected && len(j.Operations) == 1:
			f.Cause = cause.FieldRejected
		case f.Cause == cause.MissingPrerequisite && j.Addon.Chart && strings.Contains(message, `namespaces "`):
			f.Cause, f.Hint = cause.HardcodedName, "use {{ .Release.Namespace }}, or name the documented namespace in the matrix"
			f.Message = fmt.Sprintf("It goes to a namespace that does not exist, and not to the release's, %s.", j.Addon.Namespace)
		}
		if field := refusedField.FindStringSubmatch(message); field != nil && (f.Cause == cause.UpgradeRejected || f.Cause == cause.FieldRejected) {
			f.Message = strings.TrimSuffix(f.Message, ".") + ": " + strings.Join(field[1:], "") + "."
		}
		return f, true
	}
	return f, false
}

var refusedField = regexp.MustCompile(`is invalid: \[?([\w.\[\]-]+):|unknown field "([^"]+)"|(\.[\w.\[\]="-]+): field not declared`)

// blockedBy explains a refusal that comes from a call to one of the add-on's own webhooks.
func (j *judgement) blockedBy(w evidence.Webhook, f Finding) Finding {
	blocked := f.Object
	f.Object, f.Evidence = w.Config, append(f.Evidence, "webhook: "+describe(w, w.Rules...))
	f = f.in(j.document(w.Config))
	behind := j.backends(w.Service)
	switch {
	case w.Created.Before(j.removal()):
		f.Cause, f.Hint = cause.StaleConfig, "ship the configuration with the release or give it an owner, and keep it from matching the add-on's own namespace"
		f.Message = fmt.Sprintf("It has outlived its install, and its webhook %s, which nothing serves now, refuses %s.", w.Name, blocked)
	case badTLS.MatchString(f.text()):
		f.Cause, f.Hint = cause.WebhookCertificate, certificateHint
		f.Message = fmt.Sprintf("The API server does not trust the certificate of its webhook %s, and so refuses %s.", w.Name, blocked)
	default:
		f.Cause, f.Hint = cause.WebhookBlocksItself, "exempt the add-on's own namespace with a namespaceSelector, and create its own objects only once the webhook serves"
		f.Message = fmt.Sprintf("Its webhook %s fails closed, and while it is down it refuses the add-on's own %s.", w.Name, blocked)
	}
	if !slices.Contains(behind, blocked) {
		f.needs = behind
	}
	return f
}

package diagnose

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
)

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
	return lists.Find(j.Webhooks, func(w evidence.Webhook) bool { return match != nil && w.Name == match[1] })
}

// refused explains why one of the add-on's own objects was not let in, where only the message is known.
// It reports false for a refusal that it does not know.
func (j *judgement) refused(object evidence.Ref, message string) (Finding, bool) {
	return j.refusedWith(evidence.Response{Object: object, Message: message})
}

// refusedWith is refused for a refusal that has its Status.
func (j *judgement) refusedWith(r evidence.Response) (Finding, bool) {
	f := j.refusalOf(r.Object, r.Message)
	if w, ok := j.webhookIn(r.Message); ok {
		return j.blockedBy(w, r.Message, f), true
	}
	kind, known := kindOfRefusal(r)
	if !known {
		return f, false
	}
	f = j.explain(f, kind, fieldIn(r))
	f.Details = refusedFieldsOf(r)
	if f.Cause == cause.MissingPrerequisite && j.Addon.Chart && strings.Contains(r.Message, `namespaces "`) {
		f.Cause = cause.HardcodedName
		f.Hint = "use {{ .Release.Namespace }}, or name the documented namespace in the matrix"
		f.Message = fmt.Sprintf("It goes to a namespace that does not exist, and not to the release's, %s.", j.Addon.Namespace)
	}
	return f, true
}

// refusalOf starts the finding for an error about an object.
func (j *judgement) refusalOf(object evidence.Ref, message string) Finding {
	if isReleaseRecord(object) {
		object = j.release()
	}
	f := Finding{Object: object, Evidence: []Line{{"error", message}}, about: []evidence.Ref{object}, unfit: true}
	return f.in(j.document(object))
}

// explain words a finding for a kind of refusal. What an obstacle means depends on what has happened before.
func (j *judgement) explain(f Finding, kind refusalKind, field string) Finding {
	f.Cause = kind.cause
	f.Message = kind.message
	f.Hint = kind.hint
	changing := j.Latest().Action == evidence.Upgrade || j.Latest().Action == evidence.Rollback
	reinstalling := !changing && !j.removal().IsZero()
	switch {
	case f.Cause == cause.StaleConfig && changing:
		f.Cause = cause.UpgradeRejected
	case f.Cause == cause.StaleConfig && !reinstalling:
		f.Cause = cause.InvalidDocument
		f.Hint = "define the object once, and leave to Helm the namespace that it creates"
	case f.Cause == cause.UpgradeRejected && reinstalling:
		f.Cause = cause.StaleConfig
	case f.Cause == cause.UpgradeRejected && len(j.Operations) == 1:
		f.Cause = cause.FieldRejected
	case kind.wording == unknownField.wording && !j.builtIn(f.Object.Group):
		f.Message = "The schema of its CRD does not have one of its fields."
		f.Hint = "mend the field, or add it to the CRD"
	}
	aboutField := kind.cause == cause.UpgradeRejected || kind.cause == cause.FieldRejected
	if field != "" && aboutField {
		f.Message = strings.TrimSuffix(f.Message, ".") + ": " + field + "."
	}
	return f
}

// blockedBy explains a refusal that comes from a call to one of the add-on's own webhooks.
func (j *judgement) blockedBy(w evidence.Webhook, refusal string, f Finding) Finding {
	blocked := f.Object
	untrusted := badTLS.MatchString(refusal)
	f.Object = w.Config
	f.Evidence = append(f.Evidence, Line{"webhook", describe(w, w.Rules...)})
	f.Details = []string{w.Name}
	f = f.in(j.document(w.Config))
	behind := j.backends(w.Service)
	switch {
	case w.Created.Before(j.removal()):
		f.Cause = cause.StaleConfig
		f.Hint = "ship the configuration with the release or give it an owner, and keep it from matching the add-on's own namespace"
		f.Message = fmt.Sprintf("It has outlived its install, and its webhook %s, which nothing serves now, refuses %s.", w.Name, blocked)
	case untrusted:
		f.Cause = cause.WebhookCertificate
		f.Hint = certificateHint
		f.Message = fmt.Sprintf("The API server does not trust the certificate of its webhook %s, and so refuses %s.", w.Name, blocked)
	default:
		f.Cause = cause.WebhookBlocksItself
		f.Hint = "exempt the add-on's own namespace with a namespaceSelector, and create its own objects only once the webhook serves"
		f.Message = fmt.Sprintf("Its webhook %s fails closed, and while it is down it refuses the add-on's own %s.", w.Name, blocked)
	}
	if !slices.Contains(behind, blocked) {
		f.needs = behind
	}
	return f
}

// faults finds where the add-on stood in the way of ordinary operations: scaling it back up, or draining its node.
func faults(j *judgement) {
	for _, fault := range j.Faults {
		if fault.Refusal == "" {
			continue
		}
		f, known := j.refused(fault.Targets[0], fault.Refusal)
		if !known {
			f.Cause = cause.ExpectationUnmet
			f.Message = fmt.Sprintf("It did not get through %s.", fault.Kind)
			f.Hint = "let the add-on be scaled, let its PodDisruptionBudgets allow an eviction, and let a standby take over"
		}
		f.blocks = true
		f.lacksProof = true
		j.add(f)
	}
}

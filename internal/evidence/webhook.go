package evidence

import (
	"strings"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/predicates/rules"
)

// A Webhook is one admission webhook of the add-on, or the conversion webhook of one of its CRDs.
type Webhook struct {
	// Config is the webhook configuration or the CRD, and Created when it was first seen.
	Config  Ref       `json:"config"`
	Created time.Time `json:"created"`
	Name    string    `json:"name"`
	// Service is empty for a webhook that has a URL.
	Service  Ref    `json:"service,omitzero"`
	Port     int32  `json:"port,omitempty"`
	CABundle []byte `json:"-"`

	FailurePolicy     string                           `json:"failurePolicy,omitempty"`
	Timeout           time.Duration                    `json:"timeout,omitempty"`
	Rules             []admissionv1.RuleWithOperations `json:"rules,omitempty"`
	NamespaceSelector *metav1.LabelSelector            `json:"namespaceSelector,omitempty"`
	ObjectSelector    *metav1.LabelSelector            `json:"objectSelector,omitempty"`
	Conditional       bool                             `json:"conditional,omitempty"`
}

// Admission reports whether it is an admission webhook.
func (w Webhook) Admission() bool { return w.Config.Kind != "CustomResourceDefinition" }

// FailsOpen reports whether the API server admits a request when it cannot call the webhook.
func (w Webhook) FailsOpen() bool { return w.FailurePolicy == string(admissionv1.Ignore) }

// FailedIn reports whether a refusal says that the API server could not call the webhook.
func (w Webhook) FailedIn(refusal string) bool {
	return CallFailed(refusal) && strings.Contains(refusal, `"`+w.Name+`"`)
}

// CallFailed reports whether a refusal says that the API server could not call some webhook.
func CallFailed(refusal string) bool { return strings.Contains(refusal, "failed calling") }

// Key tells the webhook from all others.
func (w Webhook) Key() string { return w.Config.String() + " " + w.Name }

// Match returns the rule by which the webhook sees a request. It does not evaluate matchConditions.
func (w Webhook) Match(r Request) (admissionv1.RuleWithOperations, bool) {
	inNamespace := r.Object.Namespace != "" || r.Object.Kind == "Namespace"
	if !selects(w.ObjectSelector, r.Labels) || inNamespace && !selects(w.NamespaceSelector, r.NamespaceLabels) {
		return admissionv1.RuleWithOperations{}, false
	}
	attributes := admission.NewAttributesRecord(nil, nil, schema.GroupVersionKind{}, r.Object.Namespace, r.Object.Name,
		r.Resource, r.Subresource, admission.Operation(r.Operation), nil, r.DryRun, nil)
	for _, rule := range w.Rules {
		if matcher := (rules.Matcher{Rule: rule, Attr: attributes}); matcher.Matches() {
			return rule, true
		}
	}
	return admissionv1.RuleWithOperations{}, false
}

// Sees reports whether any of the webhook's rules matches a request.
func (w Webhook) Sees(r Request) bool {
	_, matches := w.Match(r)
	return matches
}

// Covers reports whether a rule names a resource, for any operation and in any scope.
func Covers(rule admissionv1.RuleWithOperations, resource schema.GroupVersionResource) bool {
	rule.Operations = []admissionv1.OperationType{admissionv1.OperationAll}
	rule.Scope = nil
	return Webhook{Rules: []admissionv1.RuleWithOperations{rule}}.Sees(Request{Resource: resource})
}

func selects(selector *metav1.LabelSelector, set map[string]string) bool {
	if selector == nil {
		return true
	}
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	return err == nil && parsed.Matches(labels.Set(set))
}

// An APIService is an aggregated API of the add-on.
type APIService struct {
	Ref
	Created    time.Time `json:"created"`
	APIVersion string    `json:"apiVersion"`
	Service    Ref       `json:"service"`
	Port       int32     `json:"port,omitempty"`
	Available  bool      `json:"available"`
	Message    string    `json:"message,omitempty"`
}

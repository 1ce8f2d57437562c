package evidence

import (
	"regexp"
	"slices"
	"strings"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/predicates/rules"

	"github.com/seatrial/seatrial/internal/lists"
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

// An Answer is the last attempt to reach a webhook or an APIService.
type Answer struct {
	// Key is the webhook's key, or the APIService's Ref as text.
	Key string `json:"key"`
	// Error is that of a TLS connection to a webhook from the API server's node, or of an APIService's discovery request.
	Error string `json:"error,omitempty"`
	// Certificate is the error of verifying the served certificate against the caBundle and the Service's name.
	Certificate string `json:"certificate,omitempty"`
	// Early is the first such error, in any attempt of this step, of a connection straight to a Ready pod.
	Early string `json:"early,omitempty"`
	// DryRuns are the requests that were sent to make the API server call the webhook.
	DryRuns []DryRun `json:"dryRuns,omitempty"`
	// Calls is how often the API server called it meanwhile, by its own metrics.
	Calls int `json:"calls,omitempty"`
}

// A DryRun is a request that matches a webhook's rules.
type DryRun struct {
	Operation admissionv1.OperationType `json:"operation"`
	Object    Ref                       `json:"object"`
	// Empty is set for an object that has no content, made for want of a better one.
	Empty   bool   `json:"empty,omitempty"`
	Refusal string `json:"refusal,omitempty"`
	// CallError is the API server's failure to call the webhook: the refusal, or a line of its log if the webhook fails open.
	CallError string `json:"callError,omitempty"`
}

var brokenReply = regexp.MustCompile(`EOF|stream error|connection reset|error on the server|invalid (?:webhook )?response`)

// Failure returns the API server's last failure to call the webhook, or else Error.
// It leaves out a broken reply to an empty object, which no user would send.
func (a Answer) Failure() string {
	for _, run := range slices.Backward(a.DryRuns) {
		provoked := run.Empty && brokenReply.MatchString(run.CallError)
		if run.CallError != "" && !provoked {
			return run.CallError
		}
	}
	return a.Error
}

// OK reports whether the attempt met no error, and so need not be repeated.
func (a Answer) OK() bool { return a.Failure() == "" && a.Certificate == "" }

// Answer finds the last attempt to reach a webhook or an APIService.
func (c Check) Answer(key string) (Answer, bool) {
	return lists.Find(c.Answers, func(a Answer) bool { return a.Key == key })
}

// An Outage is an unbroken run of dry runs that were refused during an upgrade, because a webhook could not be called.
type Outage struct {
	// Request is the first of them. Its purpose is ForEveryday if anybody might send it.
	Request Request `json:"request"`
	// Webhook is the one that the first refusal names.
	Webhook Webhook   `json:"webhook"`
	Last    time.Time `json:"last"`
	Count   int       `json:"count"`
	// Unserved counts the refusals at which no Ready pod stood behind the webhook's Service.
	Unserved int `json:"unserved,omitempty"`
	// Over is set once the request has gone through again.
	Over bool `json:"over,omitempty"`
}

// ReadyBehind lists the add-on's Ready pods that a Service selects, and that nobody has deleted.
func (e *Evidence) ReadyBehind(ref Ref) []Pod {
	service, _ := e.Service(ref)
	return lists.Filter(e.Pods, func(p Pod) bool { return p.Ready && p.Live() && service.Selects(p.Namespace, p.Labels) })
}

package evidence

import (
	"regexp"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/seatrial/seatrial/internal/lists"
)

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

package probe

import (
	"context"
	"fmt"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/trial"
)

// describe gives a request all that a webhook's rules and selectors look at.
func (c *Check) describe(ctx context.Context, o trial.Object, op admissionv1.OperationType, purpose evidence.Purpose) evidence.Request {
	request := evidence.Request{Purpose: purpose, Object: o.Ref(), Operation: op, Resource: o.Resource.GVR(), Labels: o.GetLabels()}
	if o.GetKind() == "Namespace" {
		request.NamespaceLabels = o.GetLabels()
	} else if namespace, err := c.trial.Cluster.Client.CoreV1().Namespaces().Get(ctx, o.GetNamespace(), metav1.GetOptions{}); err == nil {
		request.NamespaceLabels = namespace.Labels
	}
	return request
}

// message is the text of a refusal, and empty where there was none.
func message(refusal error) string {
	if refusal == nil {
		return ""
	}
	return refusal.Error()
}

// sendStepRequests makes the dry runs that the step itself lists.
func (c *Check) sendStepRequests(ctx context.Context, e *evidence.Evidence) error {
	for i, given := range c.step.Accepted {
		c.sendStepRequest(ctx, e, fmt.Sprint("accepted ", i), evidence.ForAccepted, spec.Refusal{Object: given})
	}
	for i, refusal := range c.step.Refused {
		c.sendStepRequest(ctx, e, fmt.Sprint("refused ", i), evidence.ForRefused, refusal)
	}
	return nil
}

// sendStepRequest repeats a request until it has gone as the step wants, or for as long as that has to hold.
func (c *Check) sendStepRequest(ctx context.Context, e *evidence.Evidence, key string, purpose evidence.Purpose, wanted spec.Refusal) {
	given, want := wanted.Object, wanted.Message
	last, tried := c.requests[key]
	accepted := purpose == evidence.ForAccepted && last.Error == ""
	refused := want != "" && strings.Contains(last.Error, want)
	if done := tried && (accepted || refused) && c.facts.Hold.IsZero(); done || !c.due(key) {
		return
	}
	o, err := c.trial.Objects.Prepare(e, given, e.Addon.Namespace)
	request := c.describe(ctx, o, admissionv1.Create, purpose)
	if err != nil {
		request.Purpose = evidence.ForAccepted // a kind that is missing does not count as the refusal that was wanted
	} else {
		err = c.trial.Objects.DryRun(ctx, o, admissionv1.Create)
	}
	request.Want = want
	request.Error = message(err)
	c.note(key, request)
}

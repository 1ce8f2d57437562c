package step

import (
	"context"
	"fmt"
	"strings"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

// requestTimeout is above the minute after which the API server itself gives up on a request.
const requestTimeout = 70 * time.Second

// describe gives a request all that a webhook's rules and selectors look at.
func (a *Actor) describe(ctx context.Context, o object, operation admissionv1.OperationType, purpose evidence.Purpose) evidence.Request {
	request := evidence.Request{Purpose: purpose, Object: o.ref(), Operation: operation, Resource: o.resource.GVR(), Labels: o.GetLabels()}
	if o.GetKind() == "Namespace" {
		request.NamespaceLabels = o.GetLabels()
	} else if namespace, err := a.cluster.Client.CoreV1().Namespaces().Get(ctx, o.GetNamespace(), metav1.GetOptions{}); err == nil {
		request.NamespaceLabels = namespace.Labels
	}
	return request
}

// send makes a request, and returns the refusal if there is one. After a create, o has the name that it was given.
func (a *Actor) send(ctx context.Context, o object, operation admissionv1.OperationType, dryRun bool) (refusal string) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	var dry []string
	if dryRun {
		dry = []string{metav1.DryRunAll}
	}
	var err error
	switch operation {
	case admissionv1.Update:
		_, err = a.client(o).Update(ctx, o.Unstructured, metav1.UpdateOptions{DryRun: dry})
	case admissionv1.Delete:
		err = a.client(o).Delete(ctx, o.GetName(), metav1.DeleteOptions{DryRun: dry})
	default:
		var created *unstructured.Unstructured
		if created, err = a.client(o).Create(ctx, o.Unstructured, metav1.CreateOptions{DryRun: dry}); err == nil && !dryRun {
			o.SetName(created.GetName())
		}
	}
	if err != nil {
		return err.Error()
	}
	return ""
}

// ownRequests makes the dry runs that the step itself lists, until each has gone as it should.
func (c *Checker) ownRequests(ctx context.Context, e *evidence.Evidence) {
	try := func(key string, given spec.Object, purpose evidence.Purpose, want string) {
		last, tried := c.attempts[key]
		done := tried && c.check.Hold.IsZero() && last.Error == "" && purpose == evidence.ForAccepted ||
			tried && c.check.Hold.IsZero() && last.Error != "" && want != "" && strings.Contains(last.Error, want)
		if done || !c.due(key) {
			return
		}
		o, err := c.prepare(e, given, e.Addon.Namespace)
		request := c.describe(ctx, o, admissionv1.Create, purpose)
		if request.Want = want; err != nil {
			// That its kind is missing is no refusal by the add-on.
			request.Purpose, request.Error = evidence.ForAccepted, err.Error()
		} else {
			request.Error = c.send(ctx, o, admissionv1.Create, true)
		}
		c.note(key, request)
	}
	for i, given := range c.step.Accepted {
		try(fmt.Sprint("accepted ", i), given, evidence.ForAccepted, "")
	}
	for i, refusal := range c.step.Refused {
		try(fmt.Sprint("refused ", i), refusal.Object, evidence.ForRefused, refusal.Message)
	}
}

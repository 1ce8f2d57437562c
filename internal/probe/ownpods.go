package probe

import (
	"context"
	"slices"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/trial"
)

// tryOwnPods stands in for the controllers on a cluster that has none: it sends the pods that they would make, as dry runs.
// During an outage only the pods that would end it matter.
func (c *Check) tryOwnPods(ctx context.Context, e *evidence.Evidence) error {
	if e.Can(spec.RunsPods) || e.Latest().Withheld != "" || !c.tried["own pods"].IsZero() {
		return nil
	}
	c.tried["own pods"] = time.Now()
	outage := duringOutage(e)
	if !outage && c.trial.Cluster.CallsWebhooks() {
		return nil
	}
	resource, _ := e.Served.Preferred("", "Pod")
	for i, d := range c.trial.Installed().Render.Documents {
		placed := e.Latest().Documents[i]
		irrelevant := outage && !slices.Contains(e.Faults[len(e.Faults)-1].Targets, placed.Ref)
		if len(placed.Images) == 0 || d.Test() || irrelevant {
			continue
		}
		template, found := evidence.PodTemplate(d.Object)
		if !found {
			continue
		}
		pod := trial.NewObject(resource, placed.Namespace, c.name, template)
		request := evidence.Request{Purpose: evidence.ForOwnPod, Object: placed.Ref}
		// A template need not be a valid pod: a StatefulSet adds volumes, and the workload itself was validated.
		if err := c.trial.Objects.DryRun(ctx, pod, admissionv1.Create); !apierrors.IsInvalid(err) {
			request.Record(err)
		}
		c.note("own "+placed.String(), request)
	}
	return nil
}

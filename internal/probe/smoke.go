package probe

import (
	"context"
	"fmt"
	"slices"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/images"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/trial"
)

// A smokeRun is how far one expect step has got with the smoke workload.
type smokeRun struct {
	begun bool
	// since is when the objects of the run before were gone.
	since time.Time
	// created is set once all its objects are in.
	created bool
}

// runSmoke makes the smoke workload anew, because pods from before say nothing about the add-on as it is now.
func (c *Check) runSmoke(ctx context.Context, e *evidence.Evidence) error {
	smoke := c.trial.SmokeWorkload()
	if smoke == nil {
		return nil
	}
	sendsRequest := slices.ContainsFunc(smoke.Objects, func(o spec.Object) bool { return images.ProbeSendsRequest(map[string]any(o)) })
	if sendsRequest && !e.Can(spec.PullsFromMirror) {
		c.trial.Omit(evidence.Omission{What: "the smoke workload, whose probe sends a request", Lacks: spec.PullsFromMirror})
		return nil
	}
	c.smoke.begun = true
	if smoke.Run != nil {
		c.schedule(evidence.SmokeCommand)
	}
	if c.smoke.since.IsZero() {
		// A controller that knows its objects by name would take the old pods for the new workload's.
		stuck, reason := c.trial.ClearSmoke(ctx, e, func(p evidence.Pod) bool { return p.Controlled })
		if reason != nil {
			c.facts.Lookups = append(c.facts.Lookups, evidence.Lookup{Object: stuck, Smoke: true, Stale: true, Found: true, State: reason.Error()})
			return nil //nolint:nilerr // it is evidence, and no failure of the infrastructure
		}
		c.smoke.since = time.Now()
	}
	if !c.smoke.created {
		if c.smoke.created = c.createSmoke(ctx, e, smoke.Objects); !c.smoke.created {
			return nil
		}
		c.facts.Runs = append(c.facts.Runs, c.smokePods(smoke))
	}
	c.lookUp(ctx, e, smoke.Expect, cluster.SmokeNamespace, true)
	return nil
}

// createSmoke creates the objects in their order, and stops at the first that is refused.
func (c *Check) createSmoke(ctx context.Context, e *evidence.Evidence, objects []spec.Object) (all bool) {
	for i := len(c.trial.Smoke()); i < len(objects); i++ {
		key := fmt.Sprint("smoke ", i)
		if !c.due(key) {
			return false
		}
		o, err := c.trial.Objects.Prepare(e, objects[i], cluster.SmokeNamespace)
		request := c.describe(ctx, o, admissionv1.Create, evidence.ForSmoke)
		if err == nil {
			c.trial.Owners.Claim(evidence.RoleSmoke, o.Ref())
			err = c.trial.Objects.Create(ctx, o)
		}
		request.Error = message(err)
		if c.note(key, request); err != nil {
			return false
		}
		c.trial.AddSmoke(o)
	}
	return true
}

// smokePods asks for the pods that the smoke names, or else for one from each of its objects that makes pods.
func (c *Check) smokePods(smoke *spec.Smoke) evidence.Run {
	run := evidence.Run{Purpose: evidence.ForSmoke, Pods: smoke.Pods, Scheduler: smoke.Scheduler, Since: c.smoke.since}
	for _, o := range c.trial.Smoke() {
		if run.Object = o.Ref(); smoke.Pods == 0 && makesPods(o) {
			run.Pods++
		}
	}
	return run
}

func makesPods(o trial.Object) bool {
	suspended, _, _ := unstructured.NestedBool(o.Object, "spec", "suspend")
	replicas, given, _ := unstructured.NestedInt64(o.Object, "spec", "replicas")
	switch ref := o.Ref(); ref.Group + "/" + ref.Kind {
	case "/Pod", "batch/Job", "apps/Deployment", "apps/StatefulSet", "apps/DaemonSet":
		return !suspended && (!given || replicas > 0)
	}
	return false
}

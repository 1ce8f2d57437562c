package probe

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/trial"
)

func (c *Check) findAddonObjects(ctx context.Context, e *evidence.Evidence) error {
	c.lookUp(ctx, e, c.trial.Installed().Package.Release.Expect, e.Addon.Namespace, false)
	return nil
}

func (c *Check) findStepObjects(ctx context.Context, e *evidence.Evidence) error {
	c.lookUp(ctx, e, c.step.Objects, e.Addon.Namespace, false)
	return nil
}

// lookUp searches for expected objects. It asks each time, because not every kind can be watched.
func (c *Check) lookUp(ctx context.Context, e *evidence.Evidence, expectations []spec.Expectation, namespace string, smoke bool) {
	for _, want := range expectations {
		lookup := evidence.Lookup{APIVersion: want.APIVersion, Where: want.Where.String(), Absent: want.Absent, Smoke: smoke}
		resource, err := c.trial.Objects.Resource(e, want.APIVersion, want.Kind)
		lookup.Object = evidence.Ref{Group: resource.GVR().Group, Kind: want.Kind, Name: want.Name}
		if resource.Namespaced {
			lookup.Object.Namespace = cmp.Or(want.Namespace, namespace)
		}
		var candidates []unstructured.Unstructured
		if err == nil {
			candidates, err = c.trial.Objects.Get(ctx, resource, lookup.Object)
		}
		lookup.Unserved = errors.Is(err, trial.ErrUnserved)
		lookup.Error = message(err)
		for _, candidate := range candidates {
			holds, err := want.Where.Holds(candidate.Object)
			status, _ := json.Marshal(candidate.Object["status"]) // it was decoded from JSON
			lookup.Found = true
			lookup.Holds = holds
			lookup.State = fmt.Sprintf("%s has status %s", candidate.GetName(), status)
			if err != nil {
				lookup.State += "; the condition says: " + err.Error()
			}
			if holds {
				break
			}
		}
		c.facts.Lookups = append(c.facts.Lookups, lookup)
	}
}

package step

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

// lookUp searches for expected objects. It asks each time, because not every kind can be watched.
func (c *Checker) lookUp(ctx context.Context, e *evidence.Evidence, expectations []spec.Expectation, namespace string, smoke bool) {
	for _, want := range expectations {
		lookup := evidence.Lookup{Where: want.Where.String(), Absent: want.Absent, Smoke: smoke}
		resource, err := c.resource(e, want.APIVersion, want.Kind)
		lookup.Object = evidence.Ref{Group: resource.GVR().Group, Kind: want.Kind, Name: want.Name}
		if resource.Namespaced {
			lookup.Object.Namespace = cmp.Or(want.Namespace, namespace)
		}
		var candidates []unstructured.Unstructured
		if err == nil {
			candidates, err = c.fetch(ctx, resource, lookup.Object)
			// An object that could not be looked for is not known to be absent.
			lookup.Holds = err != nil && want.Absent
		}
		if err != nil {
			lookup.State = err.Error()
		}
		for _, candidate := range candidates {
			holds, err := want.Where.Holds(candidate.Object)
			status, _ := json.Marshal(candidate.Object["status"]) // it was decoded from JSON
			lookup.Found, lookup.Holds, lookup.State = true, holds, fmt.Sprintf("%s has status %s", candidate.GetName(), status)
			if err != nil {
				lookup.State += "; the condition says: " + err.Error()
			}
			if holds {
				break
			}
		}
		c.check.Lookups = append(c.check.Lookups, lookup)
	}
}

// fetch returns the object that ref names, or all of its kind where it has no name.
func (a *Actor) fetch(ctx context.Context, resource evidence.Resource, ref evidence.Ref) ([]unstructured.Unstructured, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	client := a.cluster.Dynamic.Resource(resource.GVR()).Namespace(ref.Namespace)
	if ref.Name == "" {
		list, err := client.List(ctx, metav1.ListOptions{Limit: 500})
		if err != nil {
			return nil, err
		}
		return list.Items, nil
	}
	found, err := client.Get(ctx, ref.Name, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		return nil, nil
	case err != nil:
		return nil, err
	}
	return []unstructured.Unstructured{*found}, nil
}

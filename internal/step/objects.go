package step

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/images"
	"github.com/seatrial/seatrial/internal/spec"
)

// An object is something to send to the cluster, with the resource that takes it.
type object struct {
	*unstructured.Unstructured
	resource evidence.Resource
}

func (o object) ref() evidence.Ref {
	return evidence.Ref{Group: o.resource.GVR().Group, Kind: o.GetKind(), Namespace: o.GetNamespace(), Name: cmp.Or(o.GetName(), o.GetGenerateName())}
}

func (a *Actor) client(o object) dynamic.ResourceInterface {
	return a.cluster.Dynamic.Resource(o.resource.GVR()).Namespace(o.GetNamespace())
}

// resource finds the resource of a kind. What an aggregated API serves, only it can say.
func (a *Actor) resource(e *evidence.Evidence, apiVersion, kind string) (evidence.Resource, error) {
	resource, ok := e.Served.Kind(apiVersion, kind)
	if ok && resource.Name != "" {
		return resource, nil
	}
	if ok {
		list, err := a.cluster.Client.Discovery().ServerResourcesForGroupVersion(apiVersion)
		if err != nil {
			return evidence.Resource{APIVersion: apiVersion}, err
		}
		for _, r := range list.APIResources {
			if r.Kind == kind && !strings.Contains(r.Name, "/") {
				return evidence.Resource{APIVersion: apiVersion, Kind: kind, Name: r.Name, Namespaced: r.Namespaced}, nil
			}
		}
	}
	return evidence.Resource{APIVersion: apiVersion}, fmt.Errorf("the cluster does not serve %s %s", apiVersion, kind)
}

// prepare copies an object from a file, with "{namespace}" filled in, and gives it a namespace if it needs one and has none.
// The object can be named even where there is an error.
func (a *Actor) prepare(e *evidence.Evidence, given spec.Object, namespace string) (object, error) {
	o := object{Unstructured: &unstructured.Unstructured{}}
	text, err := json.Marshal(given)
	if err != nil {
		return o, err
	}
	fill := strings.NewReplacer("{namespace}", e.Addon.Namespace, images.Probe, a.cluster.ProbeImage())
	if err := o.UnmarshalJSON([]byte(fill.Replace(string(text)))); err != nil {
		return o, err
	}
	a.redactor.LearnObject(o.Object)
	if o.resource, err = a.resource(e, o.GetAPIVersion(), o.GetKind()); err != nil {
		return o, err
	}
	if o.resource.Namespaced {
		o.SetNamespace(cmp.Or(o.GetNamespace(), namespace))
	} else {
		o.SetNamespace("")
	}
	return o, nil
}

// apply puts a scenario's own objects into the cluster. A refusal is evidence for the next expect step.
func (a *Actor) apply(ctx context.Context, objects []spec.Object) error {
	for _, given := range objects {
		if err := a.Rewatch(); err != nil {
			return err
		}
		o, err := a.prepare(a.Evidence(ctx), given, a.target.Namespace)
		if err == nil {
			if err := a.spare(ctx, o); err != nil {
				return err
			}
			a.claims.claim(evidence.RoleProbe, o.ref())
			a.furnished = a.furnished || o.ref() == evidence.Ref{Kind: "Namespace", Name: a.target.Namespace}
			err = a.put(ctx, o)
		}
		if err != nil {
			a.refused = append(a.refused, evidence.Request{Purpose: evidence.ForApplied, Object: o.ref(), Error: err.Error()})
		}
	}
	return ctx.Err()
}

// put creates an object or merges it into the one that is there, which unlike server-side apply works on every version.
func (a *Actor) put(ctx context.Context, o object) error {
	_, err := a.client(o).Create(ctx, o.Unstructured, metav1.CreateOptions{})
	if !apierrors.IsAlreadyExists(err) {
		return err
	}
	patch, err := o.MarshalJSON()
	if err != nil {
		return err
	}
	_, err = a.client(o).Patch(ctx, o.GetName(), types.MergePatchType, patch, metav1.PatchOptions{})
	return err
}

// remove deletes an object. It returns what keeps it from being gone, if anything does.
func (a *Actor) remove(ctx context.Context, o object) (obstacle string) {
	background := metav1.DeletePropagationBackground
	err := a.client(o).Delete(ctx, o.GetName(), metav1.DeleteOptions{PropagationPolicy: &background})
	if err == nil {
		var left *unstructured.Unstructured
		if left, err = a.client(o).Get(ctx, o.GetName(), metav1.GetOptions{}); err == nil {
			return fmt.Sprintf("its deletion has begun and not ended; finalizers: %v", left.GetFinalizers())
		}
	}
	if apierrors.IsNotFound(err) {
		return ""
	}
	return err.Error()
}

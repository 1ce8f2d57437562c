package trial

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/images"
	"github.com/seatrial/seatrial/internal/redact"
	"github.com/seatrial/seatrial/internal/spec"
)

// requestTimeout is above the minute after which the API server itself gives up on a request.
const requestTimeout = 70 * time.Second

// ErrUnserved marks a kind that the cluster does not have.
var ErrUnserved = errors.New("the cluster does not serve")

// An Object is something to send to the cluster, with the resource that takes it.
type Object struct {
	*unstructured.Unstructured
	Resource evidence.Resource
}

// NewObject makes an object of a resource from its content. It gets the namespace only if the resource has namespaces.
func NewObject(resource evidence.Resource, namespace, name string, content map[string]any) Object {
	o := Object{Unstructured: &unstructured.Unstructured{Object: content}, Resource: resource}
	o.SetAPIVersion(resource.APIVersion)
	o.SetKind(resource.Kind)
	o.SetName(name)
	if resource.Namespaced {
		o.SetNamespace(namespace)
	}
	return o
}

// Ref names the object.
func (o Object) Ref() evidence.Ref {
	name := cmp.Or(o.GetName(), o.GetGenerateName())
	return evidence.Ref{Group: o.Resource.GVR().Group, Kind: o.GetKind(), Namespace: o.GetNamespace(), Name: name}
}

// A Client reads and writes objects of any kind.
type Client struct {
	cluster  *cluster.Cluster
	redactor *redact.Redactor
}

// NewClient returns a client that teaches the redactor the Secrets that pass through it.
func NewClient(c *cluster.Cluster, redactor *redact.Redactor) Client { return Client{c, redactor} }

func (c Client) of(o Object) dynamic.ResourceInterface {
	return c.cluster.Dynamic.Resource(o.Resource.GVR()).Namespace(o.GetNamespace())
}

// Resource finds the resource of a kind. An aggregated API is asked, because the evidence does not list its kinds.
func (c Client) Resource(e *evidence.Evidence, apiVersion, kind string) (evidence.Resource, error) {
	resource, ok := e.Served.Kind(apiVersion, kind)
	if ok && resource.Name != "" {
		return resource, nil
	}
	if ok {
		list, err := c.cluster.Client.Discovery().ServerResourcesForGroupVersion(apiVersion)
		if err != nil {
			return evidence.Resource{APIVersion: apiVersion}, err
		}
		for _, r := range list.APIResources {
			if r.Kind == kind && !strings.Contains(r.Name, "/") {
				return evidence.Resource{APIVersion: apiVersion, Kind: kind, Name: r.Name, Namespaced: r.Namespaced}, nil
			}
		}
	}
	return evidence.Resource{APIVersion: apiVersion}, fmt.Errorf("%w %s %s", ErrUnserved, apiVersion, kind)
}

// Prepare copies an object from a file, fills in "{namespace}", and gives it a namespace if it needs one and has none.
// The object can be named even where there is an error.
func (c Client) Prepare(e *evidence.Evidence, given spec.Object, namespace string) (Object, error) {
	o := Object{Unstructured: &unstructured.Unstructured{}}
	text, err := json.Marshal(given)
	if err != nil {
		return o, err
	}
	fill := strings.NewReplacer("{namespace}", e.Addon.Namespace, images.Probe, c.cluster.ProbeImage())
	if err := o.UnmarshalJSON([]byte(fill.Replace(string(text)))); err != nil {
		return o, err
	}
	c.redactor.LearnObject(o.Object)
	if o.Resource, err = c.Resource(e, o.GetAPIVersion(), o.GetKind()); err != nil {
		return o, err
	}
	if o.Resource.Namespaced {
		o.SetNamespace(cmp.Or(o.GetNamespace(), namespace))
	} else {
		o.SetNamespace("")
	}
	return o, nil
}

// Get returns the object that ref names, if it exists. Without a name it returns all objects of the resource.
func (c Client) Get(ctx context.Context, resource evidence.Resource, ref evidence.Ref) ([]unstructured.Unstructured, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	client := c.cluster.Dynamic.Resource(resource.GVR()).Namespace(ref.Namespace)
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

// Find returns the object that a reference names, which may give no group, or nil if there is none.
func (c Client) Find(ctx context.Context, e *evidence.Evidence, ref evidence.Ref) (*unstructured.Unstructured, error) {
	for _, resource := range e.Served {
		if resource.Kind == ref.Kind && (ref.Group == "" || ref.Group == resource.GVR().Group) {
			found, err := c.Get(ctx, resource, ref)
			if len(found) == 0 {
				return nil, err
			}
			return &found[0], nil
		}
	}
	return nil, nil
}

// Create creates an object. Afterwards o has the name that the API server gave it.
func (c Client) Create(ctx context.Context, o Object) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	created, err := c.of(o).Create(ctx, o.Unstructured, metav1.CreateOptions{})
	if err == nil {
		o.SetName(created.GetName())
	}
	return err
}

// A DryRun is a write that goes through validation and admission, and changes nothing.
type DryRun struct {
	Object Object
	// Operation is a create unless it is an update or a delete.
	Operation   admissionv1.OperationType
	Subresource string
	// Unchanged makes an update an empty patch, which needs only the object's name.
	Unchanged bool
	// FieldValidation is for a create. Empty means the API server's default.
	FieldValidation string
}

// Send returns the API server's refusal, if there is one.
func (d DryRun) Send(ctx context.Context, cluster dynamic.Interface) (err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	o := d.Object
	client := cluster.Resource(o.Resource.GVR()).Namespace(o.GetNamespace())
	dry, subresource := []string{metav1.DryRunAll}, strings.Fields(d.Subresource)
	switch {
	case d.Operation == admissionv1.Update && d.Unchanged:
		_, err = client.Patch(ctx, o.GetName(), types.MergePatchType, []byte("{}"), metav1.PatchOptions{DryRun: dry}, subresource...)
	case d.Operation == admissionv1.Update:
		_, err = client.Update(ctx, o.Unstructured, metav1.UpdateOptions{DryRun: dry}, subresource...)
	case d.Operation == admissionv1.Delete:
		err = client.Delete(ctx, o.GetName(), metav1.DeleteOptions{DryRun: dry}, subresource...)
	default:
		_, err = client.Create(ctx, o.Unstructured, metav1.CreateOptions{DryRun: dry, FieldValidation: d.FieldValidation}, subresource...)
	}
	return err
}

// DryRun sends a create, an update or a delete of a whole object as a DryRun.
func (c Client) DryRun(ctx context.Context, o Object, operation admissionv1.OperationType) error {
	return DryRun{Object: o, Operation: operation}.Send(ctx, c.cluster.Dynamic)
}

// Put creates an object or merges it into the one that is there. Unlike server-side apply, that works on every version.
func (c Client) Put(ctx context.Context, o Object) error {
	_, err := c.of(o).Create(ctx, o.Unstructured, metav1.CreateOptions{})
	if !apierrors.IsAlreadyExists(err) {
		return err
	}
	patch, err := o.MarshalJSON()
	if err != nil {
		return err
	}
	_, err = c.of(o).Patch(ctx, o.GetName(), types.MergePatchType, patch, metav1.PatchOptions{})
	return err
}

// Patch sends a merge patch to an object, at the version that the cluster prefers.
func (c Client) Patch(ctx context.Context, e *evidence.Evidence, ref evidence.Ref, patch string, subresources ...string) error {
	resource, served := e.Served.Preferred(ref.Group, ref.Kind)
	if !served {
		return fmt.Errorf("%w %s", ErrUnserved, ref.Kind)
	}
	_, err := c.cluster.Dynamic.Resource(resource.GVR()).Namespace(ref.Namespace).
		Patch(ctx, ref.Name, types.MergePatchType, []byte(patch), metav1.PatchOptions{}, subresources...)
	return err
}

// Delete deletes an object. Its error says why the object is not gone yet.
func (c Client) Delete(ctx context.Context, o Object) error {
	background := metav1.DeletePropagationBackground
	err := c.of(o).Delete(ctx, o.GetName(), metav1.DeleteOptions{PropagationPolicy: &background})
	if err == nil {
		var left *unstructured.Unstructured
		if left, err = c.of(o).Get(ctx, o.GetName(), metav1.GetOptions{}); err == nil {
			return fmt.Errorf("its deletion has begun and not ended; finalizers: %v", left.GetFinalizers())
		}
	}
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

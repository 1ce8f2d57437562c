package gitops

import (
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"k8s.io/cli-runtime/pkg/resource"
	"k8s.io/client-go/dynamic"
	"k8s.io/kubectl/pkg/cmd/apply"
	"k8s.io/kubectl/pkg/validation"

	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/install/kubectl"
)

// A cluster reads and writes the objects of one Application.
type cluster struct {
	*install.Session
	client dynamic.Interface
	// serverSide is the Application's option ServerSideApply.
	serverSide bool
}

func newCluster(s *install.Session, p *install.Package) (cluster, error) {
	client, err := dynamic.NewForConfig(s.Config)
	return cluster{Session: s, client: client, serverSide: p.Release.ServerSide}, err
}

// locate says where a document's object goes.
func (c cluster) locate(d install.Document) (*resource.Info, error) {
	return c.Locate(d, d.Object.GroupVersionKind().Version)
}

func (c cluster) at(info *resource.Info) dynamic.ResourceInterface {
	return c.client.Resource(info.Mapping.Resource).Namespace(info.Namespace)
}

// live returns a document's object as the cluster has it, or nil.
func (c cluster) live(d install.Document) (*unstructured.Unstructured, error) {
	info, err := c.locate(d)
	var object *unstructured.Unstructured
	if err == nil && d.Name != "" {
		object, err = c.at(info).Get(c.Context(), d.Name, metav1.GetOptions{})
	}
	if meta.IsNoMatchError(err) || apierrors.IsNotFound(err) {
		return nil, nil //nolint:nilnil // there is none
	}
	return object, err
}

// A method is how a document is written. The CRDs stand apart, since their kinds have to be served before the next document.
type method struct{ serverSide, replace, force, validate, crd bool }

func (c cluster) methodOf(d install.Document) method {
	return method{
		serverSide: serverSide(d, c.serverSide), replace: hasOption(d, "Replace=true"), force: hasOption(d, "Force=true"),
		validate: !hasOption(d, "Validate=false"), crd: isCRD(d),
	}
}

// apply writes the documents in their order, and goes on after one that is refused.
func (c cluster) apply(documents []install.Document) error {
	var errs []error
	for len(documents) > 0 {
		how := c.methodOf(documents[0])
		count := slices.IndexFunc(documents, func(d install.Document) bool { return c.methodOf(d) != how })
		if count < 0 {
			count = len(documents)
		}
		err := c.write(documents[:count], how)
		if err == nil && how.crd {
			err = kubectl.AwaitKinds(c.Session, documents[:count])
		}
		errs = append(errs, err)
		documents = documents[count:]
	}
	return utilerrors.NewAggregate(errs)
}

func (c cluster) write(documents []install.Document, how method) error {
	var errs []error
	if how.replace {
		c.Mapper.Reset()
		for _, d := range documents {
			errs = append(errs, c.replace(d, how.force))
		}
		return utilerrors.NewAggregate(errs)
	}
	var files []install.File
	for _, d := range documents {
		text, err := d.Object.MarshalJSON()
		files = append(files, install.File{Name: d.File, Text: string(text)})
		errs = append(errs, err)
		if !how.serverSide {
			errs = append(errs, c.reconcileBinding(d))
		}
	}
	adjust := func(o *apply.ApplyOptions) {
		o.FieldManager = fieldManager
		o.DeleteOptions.ForceDeletion = how.force
		// Argo CD does not ask for strict validation, so a server that validates fields itself only warns of an unknown one.
		o.ValidationDirective = ""
		if !how.validate {
			o.Validator = validation.NullSchema{}
		}
	}
	err := kubectl.Apply(c.Session, files, kubectl.Options{ServerSide: how.serverSide, ForceConflicts: true, Adjust: adjust})
	return utilerrors.NewAggregate(append(errs, err))
}

// reconcileBinding deletes a binding whose role has changed, which no update can do. Argo CD has `kubectl auth reconcile` do that.
// See https://github.com/argoproj/argo-cd/blob/v3.5.1/gitops-engine/pkg/utils/kube/resource_ops.go
func (c cluster) reconcileBinding(d install.Document) error {
	role, isBinding := d.Object.Object["roleRef"].(object)
	if d.APIVersion != "rbac.authorization.k8s.io/v1" || !isBinding {
		return nil
	}
	live, err := c.live(d)
	if live == nil {
		return err
	}
	if bound, _ := live.Object["roleRef"].(object); agree(object{"kind": nil, "name": nil}, role, bound) {
		return nil
	}
	return c.deleteAndWait([]install.Document{d})
}

// replace is `kubectl replace`, or `kubectl create` for a new object. Even with force it deletes no CRD and no Namespace.
func (c cluster) replace(d install.Document, force bool) error {
	if force && !isCRD(d) && !isNamespace(d) {
		if err := c.deleteAndWait([]install.Document{d}); err != nil {
			return err
		}
	}
	live, err := c.live(d)
	if err != nil {
		return err
	}
	return c.put(d, live)
}

func (c cluster) createIfAbsent(d install.Document) error {
	live, err := c.live(d)
	if err != nil || live != nil {
		return err
	}
	return c.put(d, nil)
}

// put writes a document whole, in the place of the live object if there is one.
func (c cluster) put(d install.Document, live *unstructured.Unstructured) error {
	info, err := c.locate(d)
	if err != nil {
		return err
	}
	object := d.Object.DeepCopy()
	object.SetNamespace(info.Namespace)
	if live == nil {
		_, err = c.at(info).Create(c.Context(), object, metav1.CreateOptions{FieldManager: fieldManager})
		return err
	}
	object.SetResourceVersion(live.GetResourceVersion())
	_, err = c.at(info).Update(c.Context(), object, metav1.UpdateOptions{FieldManager: fieldManager})
	return err
}

func (c cluster) delete(documents []install.Document) error {
	_, err := c.beginDeletion(documents)
	return err
}

func (c cluster) deleteAndWait(documents []install.Document) error {
	going, err := c.beginDeletion(documents)
	if err != nil {
		return err
	}
	return c.await(going, deletion)
}

// beginDeletion deletes the objects in the foreground, and returns those that were there.
// A cluster without pods has no controller to end such a deletion, or to clear a finalizer. What would need one stays.
func (c cluster) beginDeletion(documents []install.Document) (going []*resource.Info, _ error) {
	policy := metav1.DeletePropagationForeground
	if c.NoPods {
		policy = metav1.DeletePropagationBackground
	}
	var errs []error
	for _, d := range documents {
		live, err := c.live(d)
		if live == nil || c.NoPods && (isNamespace(d) || len(live.GetFinalizers()) > 0) {
			errs = append(errs, err)
			continue
		}
		info, err := c.locate(d)
		if err == nil {
			going = append(going, info)
			err = c.at(info).Delete(c.Context(), d.Name, metav1.DeleteOptions{PropagationPolicy: &policy})
		}
		if !apierrors.IsNotFound(err) {
			errs = append(errs, err)
		}
	}
	return going, utilerrors.NewAggregate(errs)
}

package helm4

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/install/helm"
	"github.com/seatrial/seatrial/internal/rescue"
)

// Review runs Helm 3's operation, and notes in the session what Helm 4 would have refused in its place.
// It renders the chart with Helm 4, and sends each object as a dry run of server-side apply.
//
// Most objects are sent before the operation, while the add-on's own webhooks are not starting up.
// The fields of its custom resources are checked afterwards, because their CRDs come or change with the operation.
func Review(s *install.Session, p *install.Package, render install.Render, operation func() error) error {
	client, err := dynamic.NewForConfig(s.Config)
	if err != nil {
		return err
	}
	// Before 1.22 server-side apply was in beta, and refused much that is valid.
	if render.Err != nil || s.Before("1.22") {
		return operation()
	}
	if problem := renderProblem(New().Render(s, p)); problem != "" {
		s.Helm4WouldRefuse(evidence.Response{Message: problem})
	}
	last, _ := sdk{}.Last(s) // the operation reports that error
	r := reviewer{session: s, client: client}
	defined := helm.DefinedBy(render.Documents)
	var custom []install.Document
	r.group.SetLimit(4)
	for _, d := range render.Documents {
		inCRDs := slices.ContainsFunc(render.CRDs, func(f install.File) bool { return f.Name == d.File })
		if d.Object == nil || d.Name == "" || d.Test() || inCRDs && last.Live {
			continue
		}
		// Helm deletes a hook before it creates it again, so its fields have no other manager.
		conflicts := last.Live && len(d.Hooks) == 0
		ownKind := slices.Contains(defined, d.APIVersion+"/"+d.Kind)
		if ownKind {
			custom = append(custom, d)
		}
		r.check(d, checks{fields: !ownKind, conflicts: conflicts})
	}
	if err := r.group.Wait(); err != nil {
		return err
	}
	if err := operation(); err != nil {
		return err
	}
	s.Mapper.Reset()
	for _, d := range custom {
		r.check(d, checks{fields: true})
	}
	return r.group.Wait()
}

func renderProblem(render install.Render) string {
	if render.Err != nil {
		return render.Err.Error()
	}
	for _, d := range render.Documents {
		if d.Problem != "" {
			return fmt.Sprintf("the document at line %d of %s %s", d.Line, d.File, d.Problem)
		}
	}
	return ""
}

type reviewer struct {
	session *install.Session
	client  dynamic.Interface
	group   errgroup.Group
}

// checks says which refusals count. Any other is Helm 3's to meet too, or comes of the dry run itself.
type checks struct{ fields, conflicts bool }

// strictness matches the API server's refusals of what it lets pass in a create. They have no reason or cause of their own.
var strictness = regexp.MustCompile(`failed to create typed patch object|strict decoding error|Invalid value: "null"`)

func (r *reviewer) check(d install.Document, c checks) {
	if c == (checks{}) {
		return
	}
	r.group.Go(func() error {
		return rescue.Do(func() error {
			refusal := r.dryRun(d, !c.conflicts)
			// What Helm 3 has written would be Helm 4's own.
			refusal.Causes = slices.DeleteFunc(refusal.Causes, func(cause metav1.StatusCause) bool {
				return cause.Type == metav1.CauseTypeFieldManagerConflict && strings.Contains(cause.Message, `"`+helm.FieldManager+`"`)
			})
			if c.fields && strictness.MatchString(refusal.Message) || len(refusal.CausesOf(metav1.CauseTypeFieldManagerConflict)) > 0 {
				r.session.Helm4WouldRefuse(refusal)
			}
			return nil
		})
	})
}

// dryRun returns the API server's refusal, or the zero Response.
func (r *reviewer) dryRun(d install.Document, force bool) evidence.Response {
	kind := d.Object.GroupVersionKind()
	mapping, err := r.session.Mapper.RESTMapping(kind.GroupKind(), kind.Version)
	if err != nil {
		return evidence.Response{}
	}
	object := d.Ref
	object.Namespace = ""
	if mapping.Scope.Name() == meta.RESTScopeNameNamespace {
		object.Namespace = cmp.Or(d.Namespace, r.session.Namespace)
	}
	apply := func(namespace string) error {
		sent := d.Object.DeepCopy()
		sent.SetNamespace(namespace)
		options := metav1.ApplyOptions{FieldManager: helm.FieldManager, Force: force, DryRun: []string{metav1.DryRunAll}}
		_, err := r.client.Resource(mapping.Resource).Namespace(namespace).Apply(r.session.Context(), d.Name, sent, options)
		return err
	}
	// Before the first install, the namespace is not there yet.
	if err = apply(object.Namespace); apierrors.IsNotFound(err) && object.Namespace != "" {
		force = true
		err = apply(metav1.NamespaceDefault)
	}
	status, refused := errors.AsType[*apierrors.StatusError](err)
	if !refused {
		return evidence.Response{}
	}
	refusal := install.Refusal(status.Status())
	refusal.Object = object
	return refusal
}

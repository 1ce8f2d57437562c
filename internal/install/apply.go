package install

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/kubectl/pkg/cmd/apply"
	cmdutil "k8s.io/kubectl/pkg/cmd/util"
)

// applyAll runs one `kubectl apply` for each source, and like a user who pastes them, goes on after one that failed.
func (p *Package) applyAll(s *session, documents []Document) error {
	var errs []error
	s.namespace = p.DefaultNamespace(s.namespace)
	if p.Release.Namespace != "" && !slices.ContainsFunc(documents, func(d Document) bool { return d.Kind == "Namespace" && d.Name == s.namespace }) {
		errs = append(errs, s.createNamespace())
	}
	for i, batch := range p.batches {
		err := s.apply(batch, p.Release.ServerSide, false)
		if err == nil && i < len(p.batches)-1 {
			err = s.awaitKinds(parse(batch...))
		}
		errs = append(errs, err)
	}
	return utilerrors.NewAggregate(errs)
}

// DefaultNamespace returns where an object that names no namespace goes, for a Target in the namespace home.
// Manifests that were given none are applied with no --namespace, wherever their workloads are.
func (p *Package) DefaultNamespace(home string) string {
	if p.IsChart() || p.Release.Namespace != "" {
		return home
	}
	return metav1.NamespaceDefault
}

// apply is one run of kubectl's own apply command.
func (s *session) apply(files []file, serverSide, force bool) error {
	s.mapper.Reset()
	flags := apply.NewApplyFlags(genericiooptions.IOStreams{Out: io.Discard, ErrOut: io.Discard})
	command := &cobra.Command{}
	flags.AddFlags(command)
	if err := command.ParseFlags([]string{
		"--filename=-", "--server-side=" + strconv.FormatBool(serverSide), "--force-conflicts=" + strconv.FormatBool(serverSide && force),
	}); err != nil {
		return err
	}
	options, err := flags.ToOptions(cmdutil.NewFactory(s), command, "kubectl", nil)
	if err != nil {
		return err
	}
	// This is how kubectl reads its files, which here are in memory. It applies what it could read, whatever it could not.
	builder := options.Builder.Unstructured().Schema(options.Validator).ContinueOnError().NamespaceParam(options.Namespace).DefaultNamespace()
	for _, f := range files {
		builder.Stream(strings.NewReader(f.text), f.name)
	}
	objects, unread := builder.Flatten().Do().Infos()
	if len(objects) == 0 && unread != nil {
		return unread
	}
	options.SetObjects(objects)
	return utilerrors.NewAggregate([]error{unread, options.Run()})
}

// awaitKinds stands for the moment that a user needs to type the next command, in which new CRDs become served.
func (s *session) awaitKinds(documents []Document) error {
	return wait.PollUntilContextTimeout(s.ctx, 200*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		s.mapper.Reset()
		for _, d := range documents {
			for _, resource := range d.Defines {
				if _, err := s.mapper.KindFor(resource.GVR()); err != nil {
					return false, nil //nolint:nilerr // not yet
				}
			}
		}
		return true, nil
	})
}

func (s *session) createNamespace() error {
	client, err := kubernetes.NewForConfig(s.config)
	if err != nil {
		return err
	}
	_, err = client.CoreV1().Namespaces().Create(s.ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.namespace}}, metav1.CreateOptions{})
	if apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}

// delete is `kubectl delete --ignore-not-found --wait=false`, on the documents in their order.
func (s *session) delete(documents []Document) error {
	client, err := dynamic.NewForConfig(s.config)
	if err != nil {
		return err
	}
	var errs []error
	background := metav1.DeletePropagationBackground
	for _, d := range documents {
		mapping, err := s.mapper.RESTMapping(schema.GroupKind{Group: d.Group, Kind: d.Kind})
		if meta.IsNoMatchError(err) || d.Name == "" {
			continue // there can be no such object
		} else if err != nil {
			errs = append(errs, err)
			continue
		}
		namespace := ""
		if mapping.Scope.Name() == meta.RESTScopeNameNamespace {
			namespace = cmp.Or(d.Namespace, s.namespace)
		}
		err = client.Resource(mapping.Resource).Namespace(namespace).Delete(s.ctx, d.Name, metav1.DeleteOptions{PropagationPolicy: &background})
		if !apierrors.IsNotFound(err) {
			errs = append(errs, err)
		}
	}
	return utilerrors.NewAggregate(errs)
}

// Package kubectl installs manifests and kustomizations with the code of `kubectl apply`.
package kubectl

import (
	"context"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/openapi3"
	"k8s.io/kube-openapi/pkg/spec3"
	"k8s.io/kubectl/pkg/cmd/apply"
	cmdutil "k8s.io/kubectl/pkg/cmd/util"

	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/spec"
)

// Installer is kubectl.
type Installer struct{}

// Name returns "kubectl".
func (Installer) Name() string { return spec.Kubectl }

// Version returns the release of kubectl. Its module has the major version 0.
func (Installer) Version() string {
	return strings.Replace(install.ModuleVersion("k8s.io/kubectl"), "v0.", "v1.", 1)
}

// Render reads the files.
func (Installer) Render(_ *install.Session, p *install.Package) install.Render {
	return install.Render{Documents: install.Parse(slices.Concat(p.Batches...)...)}
}

// Install runs one `kubectl apply` for each source. Like a user who pastes the commands, it goes on after one that failed.
func (Installer) Install(s *install.Session, p *install.Package, render install.Render) error {
	var errs []error
	s.Namespace = p.DefaultNamespace(s.Namespace)
	isHome := func(d install.Document) bool { return d.Kind == "Namespace" && d.Name == s.Namespace }
	if p.Release.Namespace != "" && !slices.ContainsFunc(render.Documents, isHome) {
		errs = append(errs, s.CreateNamespace())
	}
	for i, batch := range p.Batches {
		err := Apply(s, batch, Options{ServerSide: p.Release.ServerSide})
		if err == nil && i < len(p.Batches)-1 {
			err = AwaitKinds(s, install.Parse(batch...))
		}
		errs = append(errs, err)
	}
	return utilerrors.NewAggregate(errs)
}

// Uninstall deletes the objects where they went.
func (Installer) Uninstall(s *install.Session, p *install.Package, installed install.Render) error {
	s.Namespace = p.DefaultNamespace(s.Namespace)
	return Delete(s, installed.Documents)
}

// Options are flags of `kubectl apply`. ForceConflicts counts only with ServerSide.
type Options struct {
	ServerSide, ForceConflicts bool
	// Adjust, if set, changes what the flags have made, as the tools that embed kubectl do.
	Adjust func(*apply.ApplyOptions)
}

// Apply is one run of kubectl's own apply command.
func Apply(s *install.Session, files []install.File, o Options) error {
	s.Mapper.Reset()
	flags := apply.NewApplyFlags(genericiooptions.IOStreams{Out: io.Discard, ErrOut: io.Discard})
	command := &cobra.Command{}
	flags.AddFlags(command)
	if err := command.ParseFlags([]string{
		"--filename=-",
		"--server-side=" + strconv.FormatBool(o.ServerSide),
		"--force-conflicts=" + strconv.FormatBool(o.ServerSide && o.ForceConflicts),
	}); err != nil {
		return err
	}
	options, err := flags.ToOptions(cmdutil.NewFactory(s), command, "kubectl", nil)
	if err != nil {
		return err
	}
	if options.OpenAPIV3Root != nil {
		options.OpenAPIV3Root = parsedSpecs{options.OpenAPIV3Root, map[schema.GroupVersion]*spec3.OpenAPI{}}
	}
	if o.Adjust != nil {
		o.Adjust(options)
	}
	// This is how kubectl reads its files, which here are in memory. It applies what it could read, whatever it could not.
	builder := options.Builder.Unstructured().Schema(options.Validator).ContinueOnError().
		NamespaceParam(options.Namespace).DefaultNamespace()
	for _, f := range files {
		builder.Stream(strings.NewReader(f.Text), f.Name)
	}
	objects, unread := builder.Flatten().Do().Infos()
	if len(objects) == 0 && unread != nil {
		return unread
	}
	options.SetObjects(objects)
	return utilerrors.NewAggregate([]error{unread, options.Run()})
}

// AwaitKinds waits until the kinds of the CRDs among the documents are served, as they are once a user has typed the next command.
func AwaitKinds(s *install.Session, documents []install.Document) error {
	return wait.PollUntilContextTimeout(s.Context(), 200*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		s.Mapper.Reset()
		for _, d := range documents {
			for _, resource := range d.Defines {
				if _, err := s.Mapper.KindFor(resource.GVR()); err != nil {
					return false, nil //nolint:nilerr // not yet
				}
			}
		}
		return true, nil
	})
}

// Delete is `kubectl delete --ignore-not-found --wait=false`, on the documents in their order.
func Delete(s *install.Session, documents []install.Document) error {
	client, err := dynamic.NewForConfig(s.Config)
	if err != nil {
		return err
	}
	var errs []error
	options := metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)}
	for _, d := range documents {
		at, err := s.Locate(d)
		if meta.IsNoMatchError(err) || d.Name == "" {
			continue // there can be no such object
		} else if err == nil {
			err = client.Resource(at.Mapping.Resource).Namespace(at.Namespace).Delete(s.Context(), d.Name, options)
		}
		if !apierrors.IsNotFound(err) {
			errs = append(errs, err)
		}
	}
	return utilerrors.NewAggregate(errs)
}

// parsedSpecs parses each OpenAPI document once. kubectl does so twice for each object that it patches, which is most of its work:
// https://github.com/kubernetes/kubectl/blob/v0.37.2/pkg/cmd/apply/patcher.go
type parsedSpecs struct {
	openapi3.Root
	specs map[schema.GroupVersion]*spec3.OpenAPI
}

func (p parsedSpecs) GVSpec(version schema.GroupVersion) (*spec3.OpenAPI, error) {
	if parsed, known := p.specs[version]; known {
		return parsed, nil
	}
	parsed, err := p.Root.GVSpec(version)
	if err == nil {
		p.specs[version] = parsed
	}
	return parsed, err
}

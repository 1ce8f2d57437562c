// Package gitops installs a chart by the rules of Argo CD, and compares the cluster with the chart as Argo CD does.
// The Application that it stands for has the default settings, creates its namespace and prunes.
package gitops

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/discovery"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/install/helm"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/spec"
)

// fieldManager is the name under which Argo CD writes.
// See https://github.com/argoproj/argo-cd/blob/v3.5.1/common/common.go
const fieldManager = "argocd-controller"

// Installer syncs a chart.
type Installer struct {
	// Helm renders it.
	Helm helm.Templater
}

// Name returns "gitops".
func (Installer) Name() string { return spec.GitOps }

// Version returns the release of Argo CD whose rules these are.
func (Installer) Version() string { return "v3.5.1" }

// Render is `helm template`, less what Argo CD never creates. The Hooks of its documents are Argo CD's phases.
func (i Installer) Render(s *install.Session, p *install.Package) install.Render {
	kubernetes, apis, err := capabilities(s)
	if err != nil {
		return install.Render{Err: err}
	}
	render := i.Helm.Template(s, p, kubernetes, apis)
	render.APIs = apis
	render.Err = cmp.Or(render.Err, checkAnnotations(render.Documents))
	render.Documents = targets(render.Documents, s.Namespace)
	return render
}

// checkAnnotations refuses a null annotation, which Helm takes for an empty one. Argo CD cannot add its own beside it, and so
// renders nothing. It adds none to a CRD: https://github.com/argoproj/argo-cd/blob/v3.5.1/util/kube/kube.go
func checkAnnotations(documents []install.Document) error {
	for _, d := range documents {
		if d.Object == nil || isCRD(d) {
			continue
		}
		metadata, _ := d.Object.Object["metadata"].(object)
		annotations, _ := metadata["annotations"].(object)
		for _, key := range slices.Sorted(maps.Keys(annotations)) {
			if annotations[key] == nil {
				message := fmt.Sprintf(`the annotation %s is null, which Argo CD cannot render: write "" or leave it out`, key)
				return &install.Error{Failure: evidence.Failure{Kind: evidence.Malformed, Object: d.Ref, File: d.File, Line: d.Line, Message: message}}
			}
		}
	}
	return nil
}

// Install is a sync. So is an upgrade, which Argo CD cannot tell from an install.
func (Installer) Install(s *install.Session, p *install.Package, render install.Render) error {
	if render.Err != nil {
		return render.Err
	}
	for _, d := range render.Documents {
		if d.Problem != "" {
			return install.Failed(evidence.Malformed, fmt.Errorf("%s %s", d.File, d.Problem))
		}
	}
	c, err := newCluster(s, p)
	if err != nil {
		return err
	}
	return c.sync(render)
}

// Uninstall is the cascading deletion of an Application.
func (Installer) Uninstall(s *install.Session, p *install.Package, installed install.Render) error {
	c, err := newCluster(s, p)
	if err != nil {
		return err
	}
	return c.deleteApplication(installed.Documents)
}

// Resources returns the documents that are compared with the cluster, which are all but the hooks.
func Resources(documents []install.Document) []install.Document {
	return lists.Filter(documents, func(d install.Document) bool { return d.Object != nil && len(d.Hooks) == 0 })
}

// excluded has the built-in kinds that Argo CD neither applies nor watches, unless it is told to.
// See https://github.com/argoproj/argo-cd/blob/v3.5.1/manifests/base/config/argocd-cm.yaml
var excluded = []schema.GroupKind{
	{Kind: "Endpoints"}, {Kind: "Event"}, {Group: "events.k8s.io", Kind: "Event"},
	{Group: "discovery.k8s.io", Kind: "EndpointSlice"}, {Group: "coordination.k8s.io", Kind: "Lease"},
	{Group: "certificates.k8s.io", Kind: "CertificateSigningRequest"},
}

// targets turns Helm's documents into those that Argo CD acts on.
func targets(rendered []install.Document, namespace string) (documents []install.Document) {
	// Of two documents for one object the later one counts, and Helm prints its hooks last.
	isHelmHook := func(d install.Document) int { return min(len(d.Hooks), 1) }
	rendered = slices.Clone(rendered)
	slices.SortStableFunc(rendered, func(a, b install.Document) int { return cmp.Compare(isHelmHook(a), isHelmHook(b)) })
	last := placesOf(rendered, namespace)
	for i, d := range rendered {
		if d.Object == nil {
			documents = append(documents, d)
			continue
		}
		var ignored bool
		d.Hooks, ignored = phasesOf(d)
		repeated := d.Name != "" && last[objectOf(d, namespace)] > i
		switch {
		case ignored || repeated || slices.Contains(excluded, groupKind(d)):
		case d.Name == "" && len(d.Hooks) > 0:
			documents = append(documents, named(d)...)
		default:
			documents = append(documents, d)
		}
	}
	return documents
}

// named gives a hook with a generateName a name for each of its phases, which is as long as the one that Argo CD gives it.
// See https://github.com/argoproj/argo-cd/blob/v3.5.1/gitops-engine/pkg/sync/sync_context.go
func named(hook install.Document) (copies []install.Document) {
	const revisionLength = 7
	for _, phase := range hook.Hooks {
		d := hook
		d.Name = fmt.Sprintf("%s%s-%s-%d", d.Object.GetGenerateName(), rand.String(revisionLength), strings.ToLower(phase), time.Now().Unix())
		if phase == preDelete || phase == postDelete {
			d.Name = d.Object.GetGenerateName() + rand.String(5) // as the API server names it
		}
		d.Hooks = []string{phase}
		d.Object = hook.Object.DeepCopy()
		d.Object.SetName(d.Name)
		copies = append(copies, d)
	}
	return copies
}

// objectOf names a document's object, where namespace is the default.
func objectOf(d install.Document, namespace string) evidence.Ref {
	return evidence.Ref{Group: d.Group, Kind: d.Kind, Namespace: cmp.Or(d.Namespace, namespace), Name: d.Name}
}

// placesOf gives each object the index of its last document.
func placesOf(documents []install.Document, namespace string) map[evidence.Ref]int {
	places := map[evidence.Ref]int{}
	for i, d := range documents {
		places[objectOf(d, namespace)] = i
	}
	return places
}

func groupKind(d install.Document) schema.GroupKind {
	return schema.GroupKind{Group: d.Group, Kind: d.Kind}
}

func isNamespace(d install.Document) bool { return d.Group == "" && d.Kind == "Namespace" }

func isCRD(d install.Document) bool {
	return d.Group == "apiextensions.k8s.io" && d.Kind == "CustomResourceDefinition"
}

// defines reports whether crd is the definition of d's kind.
func defines(crd, d install.Document) bool {
	return slices.ContainsFunc(crd.Defines, func(r evidence.Resource) bool { return r.Kind == d.Kind && r.GVR().Group == d.Group })
}

// capabilities returns what Argo CD tells `helm template` about a cluster:
// its version without a vendor's suffix, and the kinds that can be watched.
// See https://github.com/argoproj/argo-cd/blob/v3.5.1/controller/state.go
func capabilities(s *install.Session) (kubernetes *version.Info, apis []string, err error) {
	server, err := s.ServerVersion()
	if err != nil {
		return nil, nil, err
	}
	if kubernetes, err = install.PlainVersion(server.GitVersion); err != nil || s.APIs != nil {
		return kubernetes, s.APIs, err
	}
	_, served, err := s.Discovery.ServerGroupsAndResources()
	if err != nil && !discovery.IsGroupDiscoveryFailedError(err) {
		return nil, nil, err
	}
	for _, list := range discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"list", "watch"}}, served) {
		for _, resource := range list.APIResources {
			apis = append(apis, list.GroupVersion, list.GroupVersion+"/"+resource.Kind)
		}
	}
	return kubernetes, lists.Sorted(apis), nil
}

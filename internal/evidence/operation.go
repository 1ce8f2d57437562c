package evidence

import (
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// An Action is what an operation does to the release.
type Action string

// The actions.
const (
	Install   Action = "install"
	Upgrade   Action = "upgrade"
	Rollback  Action = "rollback"
	Uninstall Action = "uninstall"
)

// An Operation is one run of Helm or kubectl.
type Operation struct {
	Action Action    `json:"action"`
	Start  time.Time `json:"start"`
	End    time.Time `json:"end,omitzero"`
	// Withheld names the prerequisite that was left out on purpose.
	Withheld  string     `json:"withheld,omitempty"`
	Documents []Document `json:"documents,omitempty"`
	// Errors are what the tool would have printed.
	Errors []string `json:"errors,omitempty"`
	// TimedOut is set when the tool gave up waiting, and Cut when it was stopped because the outcome was known.
	TimedOut  bool       `json:"timedOut,omitempty"`
	Cut       bool       `json:"cut,omitempty"`
	Responses []Response `json:"responses,omitempty"`
	// NarrowConstraint is the chart's kubeVersion, if it takes this release but not a vendor's build of it.
	NarrowConstraint string `json:"narrowConstraint,omitempty"`
	// Unstable lists what differs from the render before, for the same inputs.
	Unstable []Difference `json:"unstable,omitempty"`
}

// Running reports whether the operation has begun and not ended.
func (o Operation) Running() bool { return !o.Start.IsZero() && o.End.IsZero() }

// Failed reports whether the operation ended without success.
func (o Operation) Failed() bool { return len(o.Errors) > 0 || o.Cut }

// A Document is one YAML document of the package.
type Document struct {
	Ref
	APIVersion string `json:"apiVersion,omitempty"`
	File       string `json:"file"`
	Line       int    `json:"line"`
	// Hooks lists the Helm events that the document is a hook for.
	Hooks []string `json:"hooks,omitempty"`
	// Problem says why the document is no Kubernetes object.
	Problem string `json:"problem,omitempty"`
	// DuplicateKey says which key the document sets twice.
	DuplicateKey string   `json:"duplicateKey,omitempty"`
	Images       []string `json:"images,omitempty"`
	// Defines lists the kinds of a CustomResourceDefinition.
	Defines []Resource `json:"defines,omitempty"`
	// References are the fields that name a namespace or another object.
	References []Field `json:"references,omitempty"`
}

// Test reports whether only `helm test` would create the document.
func (d Document) Test() bool {
	return len(d.Hooks) > 0 && !slices.ContainsFunc(d.Hooks, func(h string) bool { return !strings.HasPrefix(h, "test") })
}

// A Field is a path in an object and the text at it.
type Field struct {
	Path  string `json:"path"`
	Value string `json:"value"`
	// Resources are those of the RBAC rule in whose resourceNames the field stands.
	Resources []string `json:"resources,omitempty"`
}

// A Response is the API server's refusal of a write, or its warning about one.
type Response struct {
	Object  Ref    `json:"object"`
	Method  string `json:"method"`
	Code    int    `json:"code"`
	Warning bool   `json:"warning,omitempty"`
	Message string `json:"message"`
}

// A Difference lists the paths at which two forms of an object differ.
type Difference struct {
	Object Ref      `json:"object"`
	Paths  []string `json:"paths"`
}

// A Resource is a kind that the API server serves at one version.
type Resource struct {
	APIVersion string `json:"apiVersion"`
	// Kind and Name are empty for an aggregated API, which may serve anything.
	Kind       string `json:"kind,omitempty"`
	Name       string `json:"name,omitempty"`
	Namespaced bool   `json:"namespaced,omitempty"`
}

// GVR is the resource as a dynamic client takes it.
func (r Resource) GVR() schema.GroupVersionResource {
	return schema.FromAPIVersionAndKind(r.APIVersion, r.Kind).GroupVersion().WithResource(r.Name)
}

// Served is what discovery holds.
type Served []Resource

// Kind finds a kind at a version.
func (s Served) Kind(apiVersion, kind string) (Resource, bool) {
	i := slices.IndexFunc(s, func(r Resource) bool { return r.APIVersion == apiVersion && (r.Kind == kind || r.Kind == "") })
	if i < 0 {
		return Resource{}, false
	}
	return s[i], true
}

// Has reports whether a resource is served at a version.
func (s Served) Has(apiVersion, name string) bool {
	return slices.ContainsFunc(s, func(r Resource) bool { return r.APIVersion == apiVersion && (r.Name == name || r.Name == "") })
}

// Versions lists the forms in which a group serves a kind or a resource of that name.
func (s Served) Versions(group, kindOrName string) Served {
	var found Served
	for _, r := range s {
		if (r.Kind == kindOrName || r.Name == kindOrName) && r.GVR().Group == group {
			found = append(found, r)
		}
	}
	return found
}

package evidence

import (
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/spec"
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

// BrokenOff is the fault of an operation that was cut off from the cluster part-way.
func BrokenOff(action Action) spec.Fault { return spec.Fault(action + "-broken-off") }

// An Operation is one run of an installer.
type Operation struct {
	Action Action    `json:"action"`
	Start  time.Time `json:"start"`
	End    time.Time `json:"end,omitzero"`
	// Installer names the tool, such as "helm4".
	Installer        string `json:"installer,omitempty"`
	InstallerVersion string `json:"installerVersion,omitempty"`
	// Withheld names the prerequisite that was left out on purpose.
	Withheld  string     `json:"withheld,omitempty"`
	Documents []Document `json:"documents,omitempty"`
	// Unrendered is set where a command has run, which has no documents. Appeared then lists the add-on's new objects.
	Unrendered bool  `json:"unrendered,omitempty"`
	Appeared   []Ref `json:"appeared,omitempty"`
	// Errors are what the tool would have printed.
	Errors []string `json:"errors,omitempty"`
	// Failures are those of the errors that are the tool's own. The API server's refusals are among the Responses.
	Failures []Failure `json:"failures,omitempty"`
	// TimedOut is set when the tool gave up waiting, and Cut when it was stopped because the outcome was known.
	TimedOut  bool       `json:"timedOut,omitempty"`
	Cut       bool       `json:"cut,omitempty"`
	Responses []Response `json:"responses,omitempty"`
	// NarrowConstraint is the chart's kubeVersion, if it takes this release but not a vendor's build of it.
	NarrowConstraint string `json:"narrowConstraint,omitempty"`
	// Unstable lists what differs from the render before, for the same inputs.
	Unstable []Difference `json:"unstable,omitempty"`
	// Churn lists the Secrets and pod templates that have changed, where it applied the same release again.
	Churn []Difference `json:"churn,omitempty"`
	// Dangling lists the references that lead nowhere, in the render and in the cluster.
	Dangling []Dangling `json:"dangling,omitempty"`
	// BreaksOff is set where Seatrial cuts the tool off part-way.
	BreaksOff bool `json:"breaksOff,omitempty"`
	// Beside is set for an install next to another release of the add-on.
	Beside bool `json:"beside,omitempty"`
	// Narrowed lists the CRDs that take less after an upgrade, with the changes as their Paths.
	Narrowed []Difference `json:"narrowed,omitempty"`
	// IdleValues lists the keys that a variant sets, where the chart renders the same without them.
	IdleValues []string `json:"idleValues,omitempty"`
	// Again is set for an upgrade that repeats the one before it.
	Again bool `json:"again,omitempty"`
	// WithOldValues is how a dry run of the same upgrade with --reuse-values has failed.
	WithOldValues []Failure `json:"withOldValues,omitempty"`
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
	// Hooks lists the Helm events that the document is a hook for or, under gitops, Argo CD's phases.
	Hooks []string `json:"hooks,omitempty"`
	// Problem says why the document is no Kubernetes object.
	Problem string `json:"problem,omitempty"`
	// DuplicateKey says which key the document sets twice.
	DuplicateKey string `json:"duplicateKey,omitempty"`
	// MissingSeparator is the line at which a second object starts with no "---" before it.
	MissingSeparator int      `json:"missingSeparator,omitempty"`
	Images           []string `json:"images,omitempty"`
	// Defines lists the kinds of a CustomResourceDefinition.
	Defines []Resource `json:"defines,omitempty"`
	// References are the fields that name a namespace or another object.
	References []Field `json:"references,omitempty"`
	// Hosts are the names of Services, and the mentions of cluster.local, in its strings.
	Hosts []Host `json:"hosts,omitempty"`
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
	// Reason and Causes are from the Status of a refusal.
	Reason metav1.StatusReason  `json:"reason,omitempty"`
	Causes []metav1.StatusCause `json:"causes,omitempty"`
}

// CausesOf returns the causes of one type.
func (r Response) CausesOf(kind metav1.CauseType) []metav1.StatusCause {
	return lists.Filter(r.Causes, func(c metav1.StatusCause) bool { return c.Type == kind })
}

// A FailureKind says how an installer itself failed.
type FailureKind string

// The kinds of failure.
const (
	// Unreadable is a chart that does not load, or a kustomization that does not build.
	Unreadable FailureKind = "unreadable"
	// Empty is a package that would put nothing into the cluster.
	Empty FailureKind = "empty"
	// KubeVersion is a chart whose kubeVersion excludes the cluster.
	KubeVersion FailureKind = "kube-version"
	// ValuesSchema is a chart whose schema refuses the values.
	ValuesSchema FailureKind = "values-schema"
	// TemplateError is a template that does not parse or run.
	TemplateError FailureKind = "template-error"
	// TemplateStop is a template that calls `required` or `fail`. Detail is its message.
	TemplateStop FailureKind = "template-stop"
	// RenderTimedOut is a render that did not end within the timeout.
	RenderTimedOut FailureKind = "render-timed-out"
	// Malformed is a document that is no Kubernetes object.
	Malformed FailureKind = "malformed"
	// NoMatch is a kind that the cluster does not serve at that version.
	NoMatch FailureKind = "no-match"
	// UnknownField, MissingField and InvalidField come from the tool's own check against the cluster's OpenAPI schema.
	UnknownField FailureKind = "unknown-field"
	MissingField FailureKind = "missing-field"
	InvalidField FailureKind = "invalid-field"
	// AlreadyOwned is an object that exists, and is not the release's.
	AlreadyOwned FailureKind = "already-owned"
	// NotRun is a tool that could not do its work for a reason that is not the add-on's, such as a command that does not start.
	NotRun FailureKind = "not-run"
	// Unfinished is an object that the tool waited for in vain. Detail is its state, where the tool tells it.
	Unfinished FailureKind = "unfinished"
)

// A Failure is an error of the installer itself, with as much as it tells about the place.
type Failure struct {
	Kind FailureKind `json:"kind"`
	// Object may lack its name.
	Object     Ref    `json:"object,omitzero"`
	APIVersion string `json:"apiVersion,omitempty"`
	Field      string `json:"field,omitempty"`
	File       string `json:"file,omitempty"`
	Line       int    `json:"line,omitempty"`
	Detail     string `json:"detail,omitempty"`
	// Message is the text of the error, which is part of one of the operation's Errors.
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
	return lists.Find(s, func(r Resource) bool { return r.APIVersion == apiVersion && (r.Kind == kind || r.Kind == "") })
}

// Has reports whether a resource is served at a version.
func (s Served) Has(apiVersion, name string) bool {
	return slices.ContainsFunc(s, func(r Resource) bool { return r.APIVersion == apiVersion && (r.Name == name || r.Name == "") })
}

// Versions lists the forms in which a group serves a kind or a resource of that name.
func (s Served) Versions(group, kindOrName string) Served {
	return lists.Filter(s, func(r Resource) bool { return (r.Kind == kindOrName || r.Name == kindOrName) && r.GVR().Group == group })
}

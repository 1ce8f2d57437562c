package record

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

// usualFields are those of a status that a controller sets on every object that it sees.
var usualFields = []string{"conditions", "phase", "state", "ready", "observedGeneration"}

// customKind describes what an established CRD defines, whether that is written as v1 or as v1beta1.
func customKind(crd *unstructured.Unstructured, served evidence.Served) *evidence.CustomKind {
	if len(served) == 0 {
		return nil
	}
	kind := &evidence.CustomKind{Resource: served[0]}
	spec, _ := crd.Object["spec"].(map[string]any)
	versions, _ := spec["versions"].([]any)
	stored := map[string]any{}
	for _, each := range versions {
		version, _ := each.(map[string]any)
		i := slices.IndexFunc(served, func(r evidence.Resource) bool { return r.GVR().Version == version["name"] })
		if i >= 0 && version["storage"] == true {
			kind.Resource = served[i]
			stored = version
		}
	}
	_, separate, _ := unstructured.NestedFieldNoCopy(stored, "subresources", "status")
	_, separateInAll, _ := unstructured.NestedFieldNoCopy(spec, "subresources", "status")
	if !separate && !separateInAll {
		return kind
	}
	var status apiextensionsv1.JSONSchemaProps
	// The API server has taken the schema, so it decodes.
	_ = part(&unstructured.Unstructured{Object: stored}, &status, "schema", "openAPIV3Schema", "properties", "status")
	usual := slices.ContainsFunc(usualFields, func(name string) bool { return status.Properties[name].Type != "" })
	switch {
	case usual || status.Type == "" || ptr.Deref(status.XPreserveUnknownFields, false):
		kind.Reporting = evidence.UsualStatus
	case len(status.Properties) > 0:
		kind.Reporting = evidence.OwnStatus
	}
	return kind
}

// CustomKinds lists what the cluster's CRDs define now.
func (r *Recorder) CustomKinds() (kinds []evidence.CustomKind) {
	r.mu.Lock()
	defer r.mu.Unlock()
	made := map[schema.GroupResource]bool{}
	for c := range r.audit.creators {
		made[schema.GroupResource{Group: c.group, Resource: c.resource}] = true
	}
	for _, o := range r.sorted() {
		if o.kind != nil && !o.gone && !o.deleted {
			kind := *o.kind
			resource := kind.Resource.GVR().GroupResource()
			kind.Own = o.role == evidence.RoleAddon
			kind.Watched = len(r.audit.watchers[resource]) > 0
			kind.Made = made[resource]
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

// Trace adds to a custom resource what the watches have seen of it: the objects that it owns, and its events.
func (r *Recorder) Trace(uid types.UID, c *evidence.Custom) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, o := range r.objects {
		if !slices.Contains(o.owners, uid) {
			continue
		}
		c.Touched = true
		if o.workload != nil && !o.gone && !o.deleted {
			c.Children = append(c.Children, evidence.Child{Ref: o.ref, Ready: o.workload.Ready, WasReady: o.wasReady, Status: o.workload.Status})
		}
	}
	slices.SortFunc(c.Children, func(a, b evidence.Child) int { return cmp.Compare(a.String(), b.String()) })
	for _, e := range slices.SortedFunc(maps.Values(r.events), func(a, b event) int { return a.Last.Compare(b.Last) }) {
		if e.about != uid {
			continue
		}
		c.Touched = true
		if e.Warning {
			c.Events = append(c.Events[max(0, len(c.Events)-2):], fmt.Sprintf("%s: %s", e.Reason, e.Message))
		}
	}
}

// A LogLine is a line of an operator's log.
type LogLine struct {
	Workload evidence.Ref
	// Own is set for the add-on's, and not a prerequisite's.
	Own  bool
	At   time.Time
	Text string
}

// OperatorLogs reads the recent lines of the pods that watch a custom kind. Without an audit log, those are all the add-on's.
func (r *Recorder) OperatorLogs(ctx context.Context) (lines []LogLine) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	for _, source := range r.operators() {
		options := &corev1.PodLogOptions{
			Container: source.container, Timestamps: true, TailLines: ptr.To[int64](500), LimitBytes: ptr.To[int64](maxLogBytes),
		}
		raw, err := r.cluster.Client.CoreV1().Pods(source.pod.Namespace).GetLogs(source.pod.Name, options).DoRaw(ctx)
		if err != nil {
			continue // it has just ended, which other rules see
		}
		for text := range strings.Lines(string(raw)) {
			stamp, text, _ := strings.Cut(text, " ")
			text, whole := strings.CutSuffix(text, "\n") // half a line could hold half a secret
			if at, err := time.Parse(time.RFC3339Nano, stamp); err == nil && whole {
				lines = append(lines, LogLine{Workload: source.workload, Own: source.own, At: at, Text: text})
			}
		}
	}
	return lines
}

type logSource struct {
	pod, workload evidence.Ref
	container     string
	own           bool
}

func (r *Recorder) operators() (sources []logSource) {
	r.mu.Lock()
	defer r.mu.Unlock()
	watchers := map[evidence.Ref]bool{}
	for _, o := range r.objects {
		if o.kind != nil {
			maps.Copy(watchers, r.audit.watchers[o.kind.Resource.GVR().GroupResource()])
		}
	}
	for _, o := range r.sorted() {
		if o.pod == nil || o.gone || !o.pod.Live() {
			continue
		}
		top := r.top(o)
		own := top.role == evidence.RoleAddon
		account := evidence.Ref{Kind: "ServiceAccount", Namespace: o.ref.Namespace, Name: o.workload.ServiceAccount}
		for _, c := range o.pod.Containers {
			if !c.Running.IsZero() && (watchers[account] || own && !r.cluster.Can(spec.AuditLog)) {
				sources = append(sources, logSource{pod: o.ref, workload: top.ref, container: c.Name, own: own})
			}
		}
	}
	return sources
}

package probe

import (
	"cmp"
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/install/gitops"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/trial"
)

// synced reports whether the add-on was installed via gitops.
func (p *Prober) synced() bool {
	_, synced := p.trial.Installed().Render.Installer.(gitops.Installer)
	return synced
}

// NoteOutOfSync runs before an upgrade, and notes which objects have left the state that the last sync gave them.
func (p *Prober) NoteOutOfSync(ctx context.Context) {
	if !p.synced() {
		return
	}
	found, _ := p.outOfSync(ctx, p.trial.Evidence(ctx))
	p.wasOutOfSync = lists.Map(found, func(each evidence.OutOfSync) evidence.Ref { return each.Object })
}

// compareWithRender compares the live objects with the render that was synced last.
func (c *Check) compareWithRender(ctx context.Context, e *evidence.Evidence) error {
	if !c.prober.synced() {
		c.trial.Omit(evidence.Omission{What: "the comparison with the render", Why: "the add-on was not installed via gitops"})
		return nil
	}
	if !c.due("synced") {
		return nil
	}
	var omissions []evidence.Omission
	c.facts.OutOfSync, omissions = c.prober.outOfSync(ctx, e)
	c.facts.WasOutOfSync = c.prober.wasOutOfSync
	for _, omission := range omissions {
		c.trial.Omit(omission)
	}
	return nil
}

// outOfSync returns the objects that differ from the render, and those that could not be compared.
func (p *Prober) outOfSync(ctx context.Context, e *evidence.Evidence) (found []evidence.OutOfSync, omissions []evidence.Omission) {
	t, installed := p.trial, p.trial.Installed()
	reader := liveReader{trial: t, evidence: e, asked: map[collection]int{}, listed: map[collection]map[string]*unstructured.Unstructured{}}
	for _, d := range gitops.Resources(installed.Render.Documents) {
		ref, live, err := reader.read(ctx, d)
		result := evidence.OutOfSync{Object: ref, Missing: live == nil}
		if live != nil {
			result.Fields, err = gitops.Compare(d, live, installed.Package.Release.ServerSide)
		}
		if ttl, expires := timeToLive(live); expires {
			result.Expires = ttl.String()
		}
		switch {
		case err != nil:
			omissions = append(omissions, evidence.Omission{What: "the comparison of " + ref.String(), Why: err.Error()})
		case result.Missing, result.Expires != "" && len(result.Fields) == 0:
			found = append(found, result)
		case len(result.Fields) > 0:
			t.Redactor.LearnObject(live.Object)
			found = append(found, result)
		}
	}
	for _, d := range gitops.Unpruned(installed.Render, t.Target().Namespace) {
		if ref, live, _ := reader.read(ctx, d); live != nil {
			found = append(found, evidence.OutOfSync{Object: ref, Extraneous: true})
		}
	}
	return found, omissions
}

// A collection is the objects of one resource in one namespace.
type collection struct {
	resource  evidence.Resource
	namespace string
}

// mostGets is how many objects of a collection are read one by one. For more, a list costs less, though it brings others' objects too.
const mostGets = 20

// A liveReader reads the objects of one comparison.
type liveReader struct {
	trial    *trial.Trial
	evidence *evidence.Evidence
	asked    map[collection]int
	listed   map[collection]map[string]*unstructured.Unstructured
}

// read returns a document's object in the cluster, which is nil if there is none.
func (r liveReader) read(ctx context.Context, d install.Document) (evidence.Ref, *unstructured.Unstructured, error) {
	ref := evidence.Ref{Group: d.Group, Kind: d.Kind, Name: d.Name}
	resource, err := r.trial.Objects.Resource(r.evidence, d.APIVersion, d.Kind)
	if resource.Namespaced {
		ref.Namespace = cmp.Or(d.Namespace, r.trial.Target().Namespace)
	}
	if err != nil || d.Name == "" {
		return ref, nil, err
	}
	all := collection{resource, ref.Namespace}
	if r.asked[all]++; r.asked[all] <= mostGets {
		found, err := r.trial.Objects.Get(ctx, resource, ref)
		if len(found) == 0 {
			return ref, nil, err
		}
		return ref, &found[0], nil
	}
	if r.listed[all] == nil {
		list, err := r.trial.Cluster.Dynamic.Resource(resource.GVR()).Namespace(ref.Namespace).List(ctx, metav1.ListOptions{})
		if err != nil {
			return ref, nil, err
		}
		r.listed[all] = map[string]*unstructured.Unstructured{}
		for _, item := range list.Items {
			r.listed[all][item.GetName()] = &item
		}
	}
	return ref, r.listed[all][d.Name], nil
}

// timeToLive is how long a Job stays once it has ended.
func timeToLive(live *unstructured.Unstructured) (ttl time.Duration, expires bool) {
	if live == nil || live.GroupVersionKind().GroupKind().String() != "Job.batch" {
		return 0, false
	}
	seconds, expires, _ := unstructured.NestedInt64(live.Object, "spec", "ttlSecondsAfterFinished")
	return time.Duration(seconds) * time.Second, expires
}

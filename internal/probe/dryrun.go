package probe

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"iter"
	"maps"
	"slices"
	"sync"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/trial"
)

// maxDryRuns is how many requests one webhook gets, however many kinds it matches.
const maxDryRuns = 3

// A dryRun is a request that should reach a webhook.
type dryRun struct {
	evidence.Request
	object trial.Object
	// empty is set for an object that has no content, made for want of a better one.
	empty bool
}

func (r *dryRun) key() string {
	return fmt.Sprint(r.Operation, r.Resource, r.Object, r.Labels, r.empty)
}

// dryRuns makes requests that match a webhook. Empty objects are only used where no other is to be had.
func (c *Check) dryRuns(ctx context.Context, e *evidence.Evidence, w evidence.Webhook) []*dryRun {
	namespace := sync.OnceValue(func() string { return c.namespaceFor(ctx, w) })
	var lifelike, empty []*dryRun
	for _, resource := range e.Served {
		covered := slices.ContainsFunc(w.Rules, func(rule admissionv1.RuleWithOperations) bool { return evidence.Covers(rule, resource.GVR()) })
		if resource.Name == "" || !covered || len(lifelike) >= maxDryRuns {
			continue
		}
		for run := range c.candidates(ctx, e, resource) {
			if run.Operation == admissionv1.Create {
				run.object = c.asNew(run.object, w, namespace)
			}
			run.Request = c.describe(ctx, run.object, run.Operation, "")
			if !w.Sees(run.Request) {
				continue
			}
			if run.empty {
				empty = append(empty, &run)
			} else {
				lifelike = append(lifelike, &run)
			}
			break
		}
	}
	if len(lifelike) == 0 {
		return empty[:min(len(empty), maxDryRuns)]
	}
	return lifelike
}

// candidates yields requests for a resource, the most lifelike first:
// an ordinary object or one of the smoke workload, one that is in the cluster, and an empty one of a custom kind.
func (c *Check) candidates(ctx context.Context, e *evidence.Evidence, resource evidence.Resource) iter.Seq[dryRun] {
	request := func(operation admissionv1.OperationType, o *unstructured.Unstructured) dryRun {
		return dryRun{Request: evidence.Request{Operation: operation}, object: trial.Object{Unstructured: o, Resource: resource}}
	}
	return func(yield func(dryRun) bool) {
		if o, ok := c.sample(e, resource); ok && !yield(request(admissionv1.Create, o.Unstructured)) {
			return
		}
		var existing []unstructured.Unstructured
		if resource.Kind != "Secret" {
			existing, _ = c.trial.Objects.Get(ctx, resource, evidence.Ref{}) // what cannot be listed offers no object
		}
		for _, operation := range []admissionv1.OperationType{admissionv1.Update, admissionv1.Create, admissionv1.Delete} {
			if len(existing) > 0 && !yield(request(operation, &existing[0])) {
				return
			}
		}
		if !c.trial.Cluster.Served.Has(resource.APIVersion, resource.Name) {
			content := map[string]any{"apiVersion": resource.APIVersion, "kind": resource.Kind, "spec": map[string]any{}}
			run := request(admissionv1.Create, &unstructured.Unstructured{Object: content})
			run.empty = true
			yield(run)
		}
	}
}

// asNew copies an object under a new name, with the labels and in a namespace that a webhook selects.
func (c *Check) asNew(o trial.Object, w evidence.Webhook, namespace func() string) trial.Object {
	o.Unstructured = o.DeepCopy()
	own := o.GetLabels()
	o.Object["metadata"] = map[string]any{"name": c.name + evidence.DryRunSuffix}
	delete(o.Object, "status")
	o.SetLabels(labels.Merge(own, satisfy(w.ObjectSelector)))
	if o.Resource.Namespaced {
		o.SetNamespace(namespace())
	}
	return o
}

// sample finds an ordinary object of a resource, or else one of the smoke workload.
func (c *Check) sample(e *evidence.Evidence, resource evidence.Resource) (trial.Object, bool) {
	if o, ok := c.ordinary(e, resource.Kind, ""); ok && o.Resource == resource {
		return o, true
	}
	if smoke := c.trial.SmokeWorkload(); smoke != nil && !c.trial.Prerequisite {
		for _, given := range smoke.Objects {
			if o, err := c.trial.Objects.Prepare(e, given, ""); err == nil && o.Resource == resource {
				return o, true
			}
		}
	}
	return trial.Object{}, false
}

// satisfy gives labels that a selector asks for.
func satisfy(selector *metav1.LabelSelector) map[string]string {
	set := map[string]string{}
	if selector == nil {
		return set
	}
	maps.Copy(set, selector.MatchLabels)
	for _, e := range selector.MatchExpressions {
		if e.Operator == metav1.LabelSelectorOpIn || e.Operator == metav1.LabelSelectorOpExists {
			set[e.Key] = append(slices.Clip(e.Values), "true")[0]
		}
	}
	return set
}

// namespaceFor finds a namespace that a webhook looks at, and makes one where it has to be opted in by a label.
func (c *Check) namespaceFor(ctx context.Context, w evidence.Webhook) string {
	wanted := satisfy(w.NamespaceSelector)
	if name := wanted[corev1.LabelMetadataName]; name != "" || len(wanted) == 0 {
		return cmp.Or(name, cluster.SmokeNamespace)
	}
	name := fmt.Sprintf("%s-%08x", evidence.ProbePrefix, crc32.ChecksumIEEE([]byte(labels.Set(wanted).String())))
	core := c.trial.Cluster.Client.CoreV1()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: wanted}}
	if _, err := core.Namespaces().Create(ctx, namespace, metav1.CreateOptions{}); err == nil {
		// Without its service account no pod gets as far as the webhook, which is then listed as not exercised.
		_ = wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, 10*time.Second, true, func(ctx context.Context) (bool, error) {
			_, err := core.ServiceAccounts(name).Get(ctx, "default", metav1.GetOptions{})
			return err == nil, nil
		})
	}
	return name
}

// tryOwnPods stands in for the controllers on a cluster that has none: it sends the pods that they would make, as dry runs.
// During an outage only the pods that would end it matter.
func (c *Check) tryOwnPods(ctx context.Context, e *evidence.Evidence) error {
	if e.Can(spec.RunsPods) || e.Latest().Withheld != "" || !c.tried["own pods"].IsZero() {
		return nil
	}
	c.tried["own pods"] = time.Now()
	outage := duringOutage(e)
	if !outage && c.trial.Cluster.CallsWebhooks() {
		return nil
	}
	resource, _ := e.Served.Preferred("", "Pod")
	for i, d := range c.trial.Installed().Render.Documents {
		placed := e.Latest().Documents[i]
		irrelevant := outage && !slices.Contains(e.Faults[len(e.Faults)-1].Targets, placed.Ref)
		if len(placed.Images) == 0 || d.Test() || irrelevant {
			continue
		}
		template, found := evidence.PodTemplate(d.Object)
		if !found {
			continue
		}
		pod := trial.NewObject(resource, placed.Namespace, c.name, template)
		request := evidence.Request{Purpose: evidence.ForOwnPod, Object: placed.Ref}
		// A template need not be a valid pod: a StatefulSet adds volumes, and the workload itself was validated.
		if err := c.trial.Objects.DryRun(ctx, pod, admissionv1.Create); !apierrors.IsInvalid(err) {
			request.Error = message(err)
		}
		c.note("own "+placed.String(), request)
	}
	return nil
}

package probe

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/evidence"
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

// dryRuns makes requests that match a webhook, from the most lifelike objects to be had:
// an ordinary one, one of the smoke workload, one in the cluster, or an empty one.
func (c *Check) dryRuns(ctx context.Context, e *evidence.Evidence, w evidence.Webhook) []*dryRun {
	var runs, empty []*dryRun
	var namespace string
	try := func(list *[]*dryRun, o trial.Object, operation admissionv1.OperationType) {
		if operation == admissionv1.Create {
			o.Unstructured = o.DeepCopy()
			own := o.GetLabels()
			o.Object["metadata"] = map[string]any{"name": c.name + evidence.DryRunSuffix}
			delete(o.Object, "status")
			o.SetLabels(labels.Merge(own, satisfy(w.ObjectSelector)))
			if o.Resource.Namespaced {
				if namespace == "" {
					namespace = c.namespaceFor(ctx, w)
				}
				o.SetNamespace(namespace)
			}
		}
		request := c.describe(ctx, o, operation, "")
		if _, matches := w.Match(request); matches {
			*list = append(*list, &dryRun{Request: request, object: o, empty: list == &empty})
		}
	}
	for _, resource := range e.Served {
		if len(runs) >= maxDryRuns {
			break
		}
		if resource.Name == "" || !slices.ContainsFunc(w.Rules, func(rule admissionv1.RuleWithOperations) bool { return evidence.Covers(rule, resource.GVR()) }) {
			continue
		}
		found := len(runs)
		if o := c.ordinary(e, resource.Kind, ""); o.Resource == resource {
			try(&runs, o, admissionv1.Create)
		} else if o, ok := c.smokeObject(e, resource); ok {
			try(&runs, o, admissionv1.Create)
		}
		if len(runs) == found {
			existing, _ := c.trial.Objects.Get(ctx, resource, evidence.Ref{}) // what cannot be listed offers no object
			for _, operation := range []admissionv1.OperationType{admissionv1.Update, admissionv1.Create, admissionv1.Delete} {
				if len(existing) > 0 && len(runs) == found && resource.Kind != "Secret" {
					try(&runs, trial.Object{Unstructured: &existing[0], Resource: resource}, operation)
				}
			}
		}
		if len(runs) == found && len(empty) < maxDryRuns && !c.trial.Cluster.Served.Has(resource.APIVersion, resource.Name) {
			content := map[string]any{"apiVersion": resource.APIVersion, "kind": resource.Kind, "spec": map[string]any{}}
			try(&empty, trial.Object{Unstructured: &unstructured.Unstructured{Object: content}, Resource: resource}, admissionv1.Create)
		}
	}
	if len(runs) == 0 {
		return empty
	}
	return runs
}

func (c *Check) smokeObject(e *evidence.Evidence, resource evidence.Resource) (trial.Object, bool) {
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
	if _, err := core.Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: wanted}}, metav1.CreateOptions{}); err == nil {
		// Without its service account no pod gets as far as the webhook, which is then listed as not exercised.
		_ = wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, 10*time.Second, true, func(ctx context.Context) (bool, error) {
			_, err := core.ServiceAccounts(name).Get(ctx, "default", metav1.GetOptions{})
			return err == nil, nil
		})
	}
	return name
}

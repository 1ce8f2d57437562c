package probe

import (
	"context"
	"slices"
	"strings"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/trial"
)

// everydayKinds are what anybody makes, whatever add-ons there are. The first three have pods.
var everydayKinds = []string{"Pod", "Deployment", "Job", "ConfigMap", "Secret", "Service"}

// ordinary makes a harmless object of a built-in kind. For any other kind, or one that is not served, it has no content.
func (c *Check) ordinary(e *evidence.Evidence, kind, namespace string) trial.Object {
	name := c.name + "-" + strings.ToLower(kind)
	pods := corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{evidence.ProbePrefix: name}}, Spec: c.trial.Cluster.ProbePod()}
	selector := &metav1.LabelSelector{MatchLabels: pods.Labels}
	var typed runtime.Object
	group := ""
	switch kind {
	case "Pod":
		typed = &corev1.Pod{Spec: pods.Spec}
	case "Deployment":
		typed, group = &appsv1.Deployment{Spec: appsv1.DeploymentSpec{Selector: selector, Template: pods}}, "apps"
	case "StatefulSet":
		typed, group = &appsv1.StatefulSet{Spec: appsv1.StatefulSetSpec{Selector: selector, Template: pods, ServiceName: name}}, "apps"
	case "Job":
		pods.Spec.RestartPolicy = corev1.RestartPolicyNever
		typed, group = &batchv1.Job{Spec: batchv1.JobSpec{Template: pods}}, "batch"
	case "Service":
		typed = &corev1.Service{Spec: corev1.ServiceSpec{Ports: []corev1.ServicePort{{Port: 80}}}}
	case "ConfigMap", "Secret", "Namespace", "ServiceAccount":
		typed = &metav1.PartialObjectMetadata{}
	default:
		return trial.Object{}
	}
	content, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(typed) // these types always convert
	resource, served := e.Served.Preferred(group, kind)
	if !served {
		return trial.Object{}
	}
	o := trial.Object{Unstructured: &unstructured.Unstructured{Object: content}, Resource: resource}
	o.SetAPIVersion(o.Resource.APIVersion)
	o.SetKind(kind)
	o.SetName(name)
	if o.Resource.Namespaced {
		o.SetNamespace(namespace)
	}
	return o
}

func (c *Check) createUnrelatedPod(ctx context.Context, e *evidence.Evidence) error {
	return c.createAll(ctx, []trial.Object{c.ordinary(e, "Pod", cluster.UnrelatedNamespace)}, true, false)
}

// createEveryday creates what other people create, where they create it. The check `everyday` asks for their pods to run too.
func (c *Check) createEveryday(ctx context.Context, e *evidence.Evidence) error {
	pods := c.facts.Has(spec.CheckEveryday)
	objects := []trial.Object{c.ordinary(e, "Namespace", "")}
	for _, namespace := range []string{cluster.UnrelatedNamespace, metav1.NamespaceSystem} {
		for i, kind := range everydayKinds {
			// Where pods are not asked for, a Pod stands for all that have them.
			if pods || i == 0 || i > 2 {
				objects = append(objects, c.ordinary(e, kind, namespace))
			}
		}
	}
	// The plain pod goes first, as the request that says most.
	objects[0], objects[1] = objects[1], objects[0]
	if err := c.createAll(ctx, objects, pods, false); err != nil {
		return err
	}

	// What an add-on intercepts by design, it may still not refuse to itself.
	var own []trial.Object
	for _, kind := range e.Addon.Intercepts {
		if o := c.ordinary(e, kind, e.Addon.Namespace); o.Unstructured != nil && e.During(e.Now, spec.AdmissionDown) {
			own = append(own, o)
		}
	}
	return c.createAll(ctx, own, false, true)
}

// createAll tries each object that has not been accepted yet. They go at once, because each may have to wait for a webhook.
func (c *Check) createAll(ctx context.Context, objects []trial.Object, pods, dryRun bool) error {
	objects = slices.DeleteFunc(objects, func(o trial.Object) bool {
		if o.Unstructured == nil {
			return true
		}
		last, tried := c.requests[o.Ref().String()]
		return tried && last.Error == "" || !c.due(o.Ref().String())
	})
	requests := make([]evidence.Request, len(objects))
	if err := inParallel(len(objects), func(i int) error {
		requests[i] = c.describe(ctx, objects[i], admissionv1.Create, evidence.ForEveryday)
		if dryRun {
			requests[i].Error = message(c.trial.Objects.DryRun(ctx, objects[i], admissionv1.Create))
		} else {
			requests[i].Error = message(c.trial.Objects.Create(ctx, objects[i]))
		}
		return nil
	}); err != nil {
		return err
	}
	for i, o := range objects {
		// A dry run is there to meet a dead webhook. What else a namespace of the add-on's refuses is its own business.
		if dryRun && !strings.Contains(requests[i].Error, "failed calling") {
			requests[i].Error = ""
		}
		c.note(o.Ref().String(), requests[i])
		if dryRun || requests[i].Error != "" {
			continue
		}
		c.created = append(c.created, o)
		if pods && c.trial.Cluster.Can(evidence.RunsPods) && slices.Contains(everydayKinds[:3], o.GetKind()) {
			c.facts.Runs = append(c.facts.Runs, evidence.Run{Purpose: evidence.ForEveryday, Object: o.Ref(), Pods: 1, Since: time.Now()})
		}
	}
	return nil
}

package step

import (
	"context"
	"slices"
	"strings"
	"sync"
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
)

// everydayKinds are what anybody makes, whatever add-ons there are. The first three have pods.
var everydayKinds = []string{"Pod", "Deployment", "Job", "ConfigMap", "Secret", "Service"}

// ordinary makes a harmless object of a built-in kind. For any other kind it has no content.
func (c *Checker) ordinary(e *evidence.Evidence, kind, namespace string) object {
	name := c.name + "-" + strings.ToLower(kind)
	pods := corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{evidence.ProbePrefix: name}}, Spec: c.cluster.ProbePod()}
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
		return object{}
	}
	content, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(typed) // these types always convert
	o := object{&unstructured.Unstructured{Object: content}, e.Served.Versions(group, kind)[0]}
	o.SetAPIVersion(o.resource.APIVersion)
	o.SetKind(kind)
	o.SetName(name)
	if o.resource.Namespaced {
		o.SetNamespace(namespace)
	}
	return o
}

// everyday creates what other people create, where they create it. With pods, it asks for theirs to run too.
func (c *Checker) everyday(ctx context.Context, e *evidence.Evidence, pods bool) {
	objects := []object{c.ordinary(e, "Namespace", "")}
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
	c.createAll(ctx, objects, pods, false)

	// What an add-on intercepts by design, it may still not refuse to itself.
	var own []object
	for _, kind := range e.Addon.Intercepts {
		if o := c.ordinary(e, kind, e.Addon.Namespace); o.Unstructured != nil && e.During(e.Now, spec.AdmissionDown) {
			own = append(own, o)
		}
	}
	c.createAll(ctx, own, false, true)
}

// createAll tries each object that has not been accepted yet. They go at once, because each may have to wait for a webhook.
func (c *Checker) createAll(ctx context.Context, objects []object, pods, dryRun bool) {
	objects = slices.DeleteFunc(objects, func(o object) bool {
		last, tried := c.attempts[o.ref().String()]
		return tried && last.Error == "" || !c.due(o.ref().String())
	})
	requests := make([]evidence.Request, len(objects))
	var group sync.WaitGroup
	for i, o := range objects {
		group.Go(func() {
			requests[i] = c.describe(ctx, o, admissionv1.Create, evidence.ForEveryday)
			requests[i].Error = c.send(ctx, o, admissionv1.Create, dryRun)
		})
	}
	group.Wait()
	for i, o := range objects {
		// A dry run is there to meet a dead webhook. What else a namespace of the add-on's refuses is its own business.
		if dryRun && !strings.Contains(requests[i].Error, "failed calling") {
			requests[i].Error = ""
		}
		c.note(o.ref().String(), requests[i])
		if dryRun || requests[i].Error != "" {
			continue
		}
		c.created = append(c.created, o)
		if pods && !c.cluster.Podless && slices.Contains(everydayKinds[:3], o.GetKind()) {
			c.check.Runs = append(c.check.Runs, evidence.Run{Purpose: evidence.ForEveryday, Object: o.ref(), Pods: 1, Since: time.Now()})
		}
	}
}

package probe

import (
	"context"
	"fmt"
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

// The kinds that anybody creates, whatever add-ons there are. The plain pod goes first, as the request that says most.
var (
	podKinds   = []string{"Pod", "Deployment", "Job"}
	otherKinds = []string{"ConfigMap", "Secret", "Service"}
)

// A write is one everyday request.
type write struct {
	object      trial.Object
	operation   admissionv1.OperationType
	subresource string
	dryRun      bool
}

func (w write) key() string { return fmt.Sprint(w.operation, " ", w.object.Ref(), " ", w.subresource) }

// creations makes a write for each of the kinds that the cluster serves.
func (c *Check) creations(e *evidence.Evidence, namespace string, dryRun bool, kinds ...string) []write {
	var writes []write
	for _, kind := range kinds {
		if o, ok := c.ordinary(e, kind, namespace); ok {
			writes = append(writes, write{object: o, operation: admissionv1.Create, dryRun: dryRun})
		}
	}
	return writes
}

func (c *Check) createUnrelatedPod(ctx context.Context, e *evidence.Evidence) error {
	return c.writeAll(ctx, e, c.creations(e, cluster.UnrelatedNamespace, false, "Pod"), true)
}

// createEveryday does what other people do, where they do it. The check `everyday` asks for their pods to run too.
func (c *Check) createEveryday(ctx context.Context, e *evidence.Evidence) error {
	run := c.facts.Has(spec.CheckEveryday)
	kinds := slices.Concat(podKinds, otherKinds)
	if !run {
		kinds = slices.Concat(podKinds[:1], otherKinds)
	}
	var writes, dryRuns []write
	for _, namespace := range []string{cluster.UnrelatedNamespace, metav1.NamespaceSystem} {
		writes = append(writes, c.creations(e, namespace, false, kinds...)...)
		dryRuns = append(dryRuns, c.podLife(e, namespace)...)
	}
	if err := c.writeAll(ctx, e, append(writes, c.creations(e, "", false, "Namespace")...), run); err != nil {
		return err
	}
	return c.writeAll(ctx, e, append(dryRuns, c.interceptedAtHome(e)...), false)
}

// podLife makes dry runs of what controllers, the scheduler, the kubelet and a drain do to bring a pod about and to end it.
func (c *Check) podLife(e *evidence.Evidence, namespace string) []write {
	writes := c.creations(e, namespace, true, "ReplicaSet")
	if pod, ok := c.ordinary(e, "Pod", namespace); ok {
		writes = append(writes,
			write{pod, admissionv1.Create, "binding", true},
			write{pod, admissionv1.Update, "status", true},
			write{pod, admissionv1.Update, "", true},
			write{pod, admissionv1.Create, "eviction", true},
			write{pod, admissionv1.Delete, "", true},
		)
	}
	return writes
}

// interceptedAtHome makes dry runs of the kinds under `intercepts`, in each namespace in which a webhook's pods have to come back.
func (c *Check) interceptedAtHome(e *evidence.Evidence) []write {
	if !e.During(e.Now, spec.AdmissionDown) {
		return nil
	}
	var writes []write
	done := map[string]bool{"": true, metav1.NamespaceSystem: true}
	for _, w := range e.Webhooks {
		home := w.Service.Namespace
		if done[home] {
			continue
		}
		done[home] = true
		for _, creation := range c.creations(e, home, true, e.Addon.Intercepts...) {
			writes = append(writes, creation)
			if creation.object.GetKind() == "Pod" {
				writes = append(writes, write{creation.object, admissionv1.Create, "binding", true})
			}
		}
	}
	return writes
}

// writeAll tries each write that has not been accepted yet. With run, the pods of what it creates are asked to run.
func (c *Check) writeAll(ctx context.Context, e *evidence.Evidence, writes []write, run bool) error {
	writes = slices.DeleteFunc(writes, func(w write) bool {
		last, tried := c.requests[w.key()]
		return tried && last.Error == "" || !c.due(w.key())
	})
	requests := make([]*evidence.Request, len(writes))
	if err := inParallel(len(writes), func(i int) error {
		requests[i] = c.write(ctx, e, writes[i])
		return nil
	}); err != nil {
		return err
	}
	for i, w := range writes {
		if requests[i] == nil {
			continue
		}
		c.note(w.key(), *requests[i])
		if w.dryRun || requests[i].Error != "" {
			continue
		}
		c.created = append(c.created, w.object)
		if run && e.Can(spec.RunsPods) && slices.Contains(podKinds, w.object.GetKind()) {
			c.facts.Runs = append(c.facts.Runs, evidence.Run{Purpose: evidence.ForEveryday, Object: w.object.Ref(), Pods: 1, Since: time.Now()})
		}
	}
	return nil
}

// write sends one request and describes how it went. A dry run that no webhook of the add-on would see is not sent.
func (c *Check) write(ctx context.Context, e *evidence.Evidence, w write) *evidence.Request {
	request := c.describe(ctx, w.object, w.operation, evidence.ForEveryday)
	request.Subresource = w.subresource
	request.DryRun = w.dryRun
	seen := slices.ContainsFunc(e.Webhooks, func(hook evidence.Webhook) bool { return hook.Sees(request) })
	switch {
	case !w.dryRun:
		request.Error = message(c.trial.Objects.Create(ctx, w.object))
	case !seen:
		return nil
	default:
		request.Error = message(c.sendDry(ctx, e, w))
	}
	return &request
}

// sendDry sends a write as a dry run.
func (c *Check) sendDry(ctx context.Context, e *evidence.Evidence, w write) error {
	request := trial.DryRun{Object: w.object, Operation: w.operation, Subresource: w.subresource, Unchanged: true}
	// These subresources take an object of their own, under the pod's name.
	replaceBody := func(body map[string]any) {
		body["metadata"] = map[string]any{"name": w.object.GetName(), "namespace": w.object.GetNamespace()}
		request.Object.Unstructured = &unstructured.Unstructured{Object: body}
	}
	switch w.subresource {
	case "binding":
		replaceBody(map[string]any{"apiVersion": "v1", "kind": "Binding", "target": map[string]any{"name": evidence.ProbePrefix}})
	case "eviction":
		version := "policy/v1"
		options := map[string]any{"dryRun": []any{metav1.DryRunAll}}
		if e.Minor < 22 {
			version = "policy/v1beta1"
		}
		replaceBody(map[string]any{"apiVersion": version, "kind": "Eviction", "deleteOptions": options})
	}
	return request.Send(ctx, c.trial.Cluster.Dynamic)
}

// ordinary makes a harmless object of a built-in kind. It reports false for any other kind, or one that is not served.
func (c *Check) ordinary(e *evidence.Evidence, kind, namespace string) (trial.Object, bool) {
	name := c.name + "-" + strings.ToLower(kind)
	pods := corev1.PodTemplateSpec{Spec: c.trial.Cluster.ProbePod()}
	pods.Labels = map[string]string{evidence.ProbePrefix: name}
	selector := &metav1.LabelSelector{MatchLabels: pods.Labels}
	var typed runtime.Object
	switch kind {
	case "Pod":
		typed = &corev1.Pod{Spec: pods.Spec}
	case "Deployment":
		typed = &appsv1.Deployment{Spec: appsv1.DeploymentSpec{Selector: selector, Template: pods}}
	case "ReplicaSet":
		typed = &appsv1.ReplicaSet{Spec: appsv1.ReplicaSetSpec{Selector: selector, Template: pods}}
	case "StatefulSet":
		typed = &appsv1.StatefulSet{Spec: appsv1.StatefulSetSpec{Selector: selector, Template: pods, ServiceName: name}}
	case "Job":
		pods.Spec.RestartPolicy = corev1.RestartPolicyNever
		typed = &batchv1.Job{Spec: batchv1.JobSpec{Template: pods}}
	case "Service":
		typed = &corev1.Service{Spec: corev1.ServiceSpec{Ports: []corev1.ServicePort{{Port: 80}}}}
	case "ConfigMap", "Secret", "Namespace", "ServiceAccount":
		typed = &metav1.PartialObjectMetadata{}
	}
	groups := map[string]string{"Deployment": "apps", "ReplicaSet": "apps", "StatefulSet": "apps", "Job": "batch"}
	resource, served := e.Served.Preferred(groups[kind], kind)
	if typed == nil || !served {
		return trial.Object{}, false
	}
	content, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(typed) // these types always convert
	return trial.NewObject(resource, namespace, name, content), true
}

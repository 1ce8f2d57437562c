package probe

import (
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/trial"
)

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

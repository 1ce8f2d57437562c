package gitops

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/internal/evidence"
)

// healthChecks has the kinds that a wave waits for. Argo CD also waits for Ingresses, load balancers, claims and autoscalers,
// but whether those become healthy depends on what else the cluster has.
// See https://github.com/argoproj/argo-cd/blob/v3.5.1/gitops-engine/pkg/health/health.go
var healthChecks = map[schema.GroupKind]check{
	{Group: "apps", Kind: "Deployment"}:                   deploymentHealth,
	{Group: "apps", Kind: "StatefulSet"}:                  statefulSetHealth,
	{Group: "apps", Kind: "DaemonSet"}:                    daemonSetHealth,
	{Group: "apps", Kind: "ReplicaSet"}:                   replicaSetHealth,
	{Group: "batch", Kind: "Job"}:                         jobHealth,
	{Kind: "Pod"}:                                         podHealth,
	{Group: "apiregistration.k8s.io", Kind: "APIService"}: apiServiceHealth,
}

func health(o *unstructured.Unstructured) (string, error) {
	gk := o.GroupVersionKind().GroupKind()
	if gk.Group == "apps" && status(o, "observedGeneration") < o.GetGeneration() {
		return "its controller has not seen the change", nil
	}
	return healthChecks[gk](o)
}

func deploymentHealth(o *unstructured.Unstructured) (string, error) {
	if c := evidence.ConditionOf(o, "Progressing"); c.Reason == "ProgressDeadlineExceeded" {
		return c.Message, fmt.Errorf("it is degraded: %s", c.Reason)
	}
	updated := status(o, "updatedReplicas")
	return cmp.Or(
		short(updated, max(replicas(o), status(o, "replicas")), "updated"),
		short(status(o, "availableReplicas"), updated, "available"),
	), nil
}

func statefulSetHealth(o *unstructured.Unstructured) (string, error) {
	unready := short(status(o, "readyReplicas"), replicas(o), "ready")
	if updatesOnDelete(o) {
		return unready, nil
	}
	partition, _, _ := unstructured.NestedInt64(o.Object, "spec", "updateStrategy", "rollingUpdate", "partition")
	return cmp.Or(unready, short(status(o, "updatedReplicas"), replicas(o)-partition, "updated")), nil
}

func daemonSetHealth(o *unstructured.Unstructured) (string, error) {
	if updatesOnDelete(o) {
		return "", nil
	}
	desired := status(o, "desiredNumberScheduled")
	return cmp.Or(
		short(status(o, "updatedNumberScheduled"), desired, "updated"),
		short(status(o, "numberAvailable"), desired, "available"),
	), nil
}

func replicaSetHealth(o *unstructured.Unstructured) (string, error) {
	if c := evidence.ConditionOf(o, "ReplicaFailure"); c.Holds() {
		return c.Message, fmt.Errorf("it is degraded: %s", c.Reason)
	}
	return short(status(o, "availableReplicas"), replicas(o), "available"), nil
}

func jobHealth(o *unstructured.Unstructured) (string, error) {
	if c := evidence.ConditionOf(o, "Failed"); c.Holds() {
		return c.Message, fmt.Errorf("it has failed: %s", c.Reason)
	}
	return unless(evidence.ConditionOf(o, "Complete").Holds(), "it has not completed"), nil
}

// podHealth takes a pod that is not restarted for a hook, which has to end.
func podHealth(o *unstructured.Unstructured) (string, error) {
	phase := evidence.Text(o.Object, "status", "phase")
	if phase == "Failed" {
		return "it has failed", fmt.Errorf("its phase is %s", phase)
	}
	serves := evidence.Text(o.Object, "spec", "restartPolicy") == "Always" && evidence.ConditionOf(o, "Ready").Holds()
	return unless(serves || phase == "Succeeded", "it is "+cmp.Or(phase, "Pending")), nil
}

func apiServiceHealth(o *unstructured.Unstructured) (string, error) {
	c := evidence.ConditionOf(o, "Available")
	return unless(c.Holds(), cmp.Or(c.Message, "it is not available")), nil
}

func unless(healthy bool, awaited string) string {
	if healthy {
		return ""
	}
	return awaited
}

func short(have, want int64, state string) string {
	return unless(have >= want, fmt.Sprintf("%d of %d pods are %s", have, want, state))
}

func status(o *unstructured.Unstructured, field string) int64 {
	count, _, _ := unstructured.NestedInt64(o.Object, "status", field)
	return count
}

func replicas(o *unstructured.Unstructured) int64 {
	count, _, _ := unstructured.NestedInt64(o.Object, "spec", "replicas")
	return count
}

func updatesOnDelete(o *unstructured.Unstructured) bool {
	return evidence.Text(o.Object, "spec", "updateStrategy", "type") == "OnDelete"
}

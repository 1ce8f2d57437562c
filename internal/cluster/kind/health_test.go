package kind

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/internal/cluster/clustertest"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/versions"
)

func TestRunningPodsThatAreNotReadyAreProbedAgain(t *testing.T) {
	pod := func(name string, phase corev1.PodPhase, conditions ...corev1.PodCondition) *corev1.Pod {
		return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "n", Name: name}, Status: corev1.PodStatus{Phase: phase, Conditions: conditions}}
	}
	ready := corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionTrue}
	c, _ := clustertest.New(Provider.Capabilities,
		pod("pending", corev1.PodPending), pod("late", corev1.PodRunning), pod("ready", corev1.PodRunning, ready))
	if err := (&instance{cluster: c}).podsReady(t.Context()); err == nil || !strings.Contains(err.Error(), "n/late is not ready") {
		t.Errorf("the error is %v", err)
	}
	pods, err := c.Client.CoreV1().Pods("n").List(t.Context(), metav1.ListOptions{})
	if err != nil {
		t.Fatal(err)
	}
	for _, pod := range pods.Items {
		if (len(pod.Annotations) > 0) != (pod.Name == "late") {
			t.Errorf("%s has the annotations %v", pod.Name, pod.Annotations)
		}
	}
}

func TestATaintThatCameBackIsLifted(t *testing.T) {
	taints := []corev1.Taint{{Key: "node-role.kubernetes.io/master"}, {Key: "other"}}
	c, _ := clustertest.New(Provider.Capabilities, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "n"}, Spec: corev1.NodeSpec{Taints: taints}})
	if err := (&instance{cluster: c}).untaint(t.Context(), "n"); err != nil {
		t.Fatal(err)
	}
	node, err := c.Client.CoreV1().Nodes().Get(t.Context(), "n", metav1.GetOptions{})
	if err != nil || len(node.Spec.Taints) != 1 || node.Spec.Taints[0].Key != "other" {
		t.Errorf("the node is %v: %v", node, err)
	}
}

func TestAnOldSingleNodeRegistersWithTheTaintsThatKindLifts(t *testing.T) {
	for _, c := range []struct{ minor, nodes, taints int }{{23, 1, 1}, {24, 1, 2}, {25, 1, 0}, {23, 2, 0}} {
		config := kindConfig(versions.Kubernetes{Minor: c.minor}, spec.Shape{Nodes: c.nodes}, true, "http://mirror")
		if got := strings.Count(strings.Join(config.KubeadmConfigPatches, ""), "=:NoSchedule"); got != c.taints {
			t.Errorf("%+v: got %d taints", c, got)
		}
	}
}

package clustertest

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/internal/evidence"
)

// reconcile does the work of the controllers and the kubelet. A workload never rolls its pods, like one that updates OnDelete.
// A container whose first argument is "succeed" or "fail" ends so at once, and any other has been up for an hour.
func (s *Simulator) reconcile() {
	owners := map[types.UID]bool{}
	for _, kind := range []string{"Deployment", "DaemonSet", "Job"} {
		for _, workload := range s.List(kind) {
			owners[workload.GetUID()] = true
			s.scale(&workload)
		}
	}
	for _, pod := range s.List("Pod") {
		if owner := metav1.GetControllerOf(&pod); owner != nil && !owners[owner.UID] {
			s.deletePod(&pod)
		} else if pod.Object["status"] == nil || len(pod.Object["status"].(map[string]any)) == 0 {
			s.start(&pod)
			s.check(s.objects.Update(s.resource("Pod").GVR(), &pod, pod.GetNamespace()))
		}
	}
}

func (s *Simulator) deletePod(pod *unstructured.Unstructured) {
	s.check(s.objects.Delete(s.resource("Pod").GVR(), pod.GetNamespace(), pod.GetName()))
}

func (s *Simulator) scale(workload *unstructured.Unstructured) {
	template, err := evidence.PodsOfObject(workload)
	s.check(err)
	wanted, given, _ := unstructured.NestedInt64(workload.Object, "spec", "replicas")
	if !given && len(template.Spec.NodeSelector) == 0 {
		wanted = 1
	}
	pods := slices.DeleteFunc(s.List("Pod"), func(pod unstructured.Unstructured) bool { return !metav1.IsControlledBy(&pod, workload) })
	for ; int64(len(pods)) > wanted; pods = pods[1:] {
		s.deletePod(&pods[0])
	}
	for int64(len(pods)) < wanted {
		fields, _ := evidence.PodTemplate(workload)
		pod := unstructured.Unstructured{Object: fields}
		pod.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Pod"))
		pod.SetUID(s.newUID())
		pod.SetName(workload.GetName() + "-" + string(pod.GetUID()))
		pod.SetNamespace(workload.GetNamespace())
		pod.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(workload, workload.GroupVersionKind())})
		s.start(&pod)
		s.check(s.objects.Create(s.resource("Pod").GVR(), &pod, pod.GetNamespace()))
		pods = append(pods, pod)
	}

	condition := "Available"
	if workload.GetKind() == "Job" && len(pods) > 0 {
		phase, _, _ := unstructured.NestedString(pods[0].Object, "status", "phase")
		condition = map[string]string{"Succeeded": "Complete", "Failed": "Failed", "Running": "Active"}[phase]
	}
	status := map[string]any{"observedGeneration": int64(1), "conditions": []any{map[string]any{"type": condition, "status": "True"}}}
	for count := range strings.FieldsSeq("replicas updatedReplicas readyReplicas availableReplicas " +
		"desiredNumberScheduled currentNumberScheduled updatedNumberScheduled numberAvailable numberReady") {
		status[count] = wanted
	}
	workload.SetGeneration(1)
	workload.Object["status"] = status
	s.check(s.objects.Update(s.resource(workload.GetKind()).GVR(), workload, workload.GetNamespace()))
}

func (s *Simulator) start(u *unstructured.Unstructured) {
	var pod corev1.Pod
	s.check(runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, &pod))
	pod.Spec.NodeName = "node"
	pod.Spec.RestartPolicy = cmp.Or(pod.Spec.RestartPolicy, corev1.RestartPolicyAlways)
	pod.Status = corev1.PodStatus{
		Phase: corev1.PodRunning, PodIP: PodIP, Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}},
	}
	for _, c := range pod.Spec.Containers {
		status := corev1.ContainerStatus{Name: c.Name}
		if s.ImageID != nil {
			status.ImageID = "repository@" + s.ImageID(c.Image)
		}
		switch strings.Join(c.Args, " ") {
		case "succeed":
			pod.Status.Phase = corev1.PodSucceeded
			status.State.Terminated = &corev1.ContainerStateTerminated{}
		case "fail":
			pod.Status.Phase = corev1.PodFailed
			status.State.Terminated = &corev1.ContainerStateTerminated{ExitCode: 1}
		default:
			status.State.Running = &corev1.ContainerStateRunning{StartedAt: metav1.NewTime(time.Now().Add(-time.Hour))}
		}
		pod.Status.ContainerStatuses = append(pod.Status.ContainerStatuses, status)
	}
	var err error
	u.Object, err = runtime.DefaultUnstructuredConverter.ToUnstructured(&pod)
	s.check(err)
}

// PodIP is the address of every pod in a Simulator.
const PodIP = "10.244.0.7"

package evidence

import "testing"

func TestAServiceForOneReplica(t *testing.T) {
	store := Workload{Ref: Ref{Kind: "StatefulSet", Name: "store"}, Replicas: 2, Labels: map[string]string{"app": "store"}}
	for pod, want := range map[string]int{"store-1": 1, "store-2": 0, "other-0": 0} {
		service := Service{Ref: Ref{Name: pod}, Selector: map[string]string{"app": "store", "statefulset.kubernetes.io/pod-name": pod}}
		e := Evidence{Services: []Service{service}, Workloads: []Workload{store}}
		if got := e.Behind(service.Ref); len(got) != want {
			t.Errorf("%s: got %v", pod, got)
		}
	}
}

package evidence

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestNamePrefix(t *testing.T) {
	type labels = map[string]string
	ownedBy := func(kind, name string) []metav1.OwnerReference {
		return []metav1.OwnerReference{{Kind: kind, Name: name, UID: "0a1b-2c3d", Controller: new(true)}}
	}
	for _, tc := range []struct {
		meta metav1.ObjectMeta
		want string
	}{
		{metav1.ObjectMeta{Name: "web-smtps"}, ""},
		{metav1.ObjectMeta{Name: "run-x2x5k", GenerateName: "run-"}, "run-"},
		{metav1.ObjectMeta{Name: "named", GenerateName: "run-"}, ""},
		{metav1.ObjectMeta{Name: "web-7d4b9-x2x5k", GenerateName: "web-7d4b9-", Labels: labels{"pod-template-hash": "7d4b9"}}, "web-"},
		{metav1.ObjectMeta{Name: "db-0", GenerateName: "db-", Labels: labels{"statefulset.kubernetes.io/pod-name": "db-0"}}, ""},
		{metav1.ObjectMeta{Name: "sweep-29012345", OwnerReferences: ownedBy("CronJob", "sweep")}, "sweep-"},
		{metav1.ObjectMeta{Name: "group-0a1b-2c3d", OwnerReferences: ownedBy("Widget", "w")}, "group-"},
		{metav1.ObjectMeta{Name: "w-pgsql", OwnerReferences: ownedBy("Widget", "w")}, ""},
		{metav1.ObjectMeta{Name: "pvc-0a1b", Annotations: labels{"pv.kubernetes.io/provisioned-by": "local"}}, "pvc-"},
	} {
		if got := NamePrefix(&tc.meta); got != tc.want {
			t.Errorf("%s: got %q, want %q", tc.meta.Name, got, tc.want)
		}
	}
}

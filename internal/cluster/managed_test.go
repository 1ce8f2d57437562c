package cluster

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/fake"
)

func TestAManagedClusterAdmitsTheVolumeProvisionersCriticalPods(t *testing.T) {
	c := &Cluster{Client: fake.NewClientset()}
	if err := c.AdmitCriticalPods(t.Context()); err != nil {
		t.Fatal(err)
	}
	for namespace, want := range map[string]int{metav1.NamespaceSystem: 1, StorageNamespace: 1, metav1.NamespaceDefault: 0} {
		quotas, err := c.Client.CoreV1().ResourceQuotas(namespace).List(t.Context(), metav1.ListOptions{})
		if err != nil || len(quotas.Items) != want {
			t.Errorf("%s has the quotas %v: %v", namespace, quotas, err)
		}
	}
}

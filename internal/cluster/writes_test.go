package cluster

import (
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

func TestAllClientsOfAClusterShareOneBoundOnWrites(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var arrived atomic.Int32
		c := &Cluster{}
		if err := c.Connect(&rest.Config{Host: "http://cluster.test", Transport: answer(func(*http.Request) {
			arrived.Add(1)
			time.Sleep(time.Second)
		})}); err != nil {
			t.Fatal(err)
		}
		var writes sync.WaitGroup
		for range 100 {
			client := kubernetes.NewForConfigOrDie(c.Config)
			writes.Go(func() { _ = client.CoreV1().ConfigMaps("n").Delete(t.Context(), "c", metav1.DeleteOptions{}) })
		}
		synctest.Wait()
		atOnce := arrived.Load()
		if writes.Wait(); atOnce != writesAtOnce || arrived.Load() != 100 {
			t.Errorf("%d writes arrived at once, and %d in all", atOnce, arrived.Load())
		}
	})
}

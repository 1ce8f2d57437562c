package clustertest

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	clienttesting "k8s.io/client-go/testing"
)

// A tracker remembers what was deleted since each resource was last listed.
// client-go's own would hide that from the watch that follows the list, as an API server does not.
type tracker struct {
	clienttesting.ObjectTracker
	deleted map[schema.GroupVersionResource][]runtime.Object
}

func (t tracker) Delete(resource schema.GroupVersionResource, namespace, name string, options ...metav1.DeleteOptions) error {
	if object, err := t.Get(resource, namespace, name); err == nil {
		t.deleted[resource] = append(t.deleted[resource], object)
	}
	return t.ObjectTracker.Delete(resource, namespace, name, options...)
}

func (s *Simulator) watch(action clienttesting.Action) (bool, watch.Interface, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	w, err := s.objects.Watch(action.GetResource(), action.GetNamespace(), action.(clienttesting.WatchActionImpl).ListOptions)
	if err != nil {
		return true, nil, err
	}
	for _, object := range s.objects.deleted[action.GetResource()] {
		w.(*watch.RaceFreeFakeWatcher).Delete(object)
	}
	return true, w, nil
}

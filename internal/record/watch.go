package record

import (
	"context"
	"errors"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"

	"github.com/seatrial/seatrial/internal/evidence"
)

// watched maps each group to the kinds of it that are recorded.
var watched = map[string][]string{
	"":                             {"Pod", "Service", "Secret", "Event", "Node", "Namespace", "PersistentVolumeClaim"},
	"apps":                         {"Deployment", "ReplicaSet", "StatefulSet", "DaemonSet"},
	"batch":                        {"Job", "CronJob"},
	"admissionregistration.k8s.io": {"ValidatingWebhookConfiguration", "MutatingWebhookConfiguration"},
	"apiregistration.k8s.io":       {"APIService"},
	"apiextensions.k8s.io":         {"CustomResourceDefinition"},
}

// Rewatch starts the watches anew and waits until they are current. The old ones may not have shown the last
// step's writes yet, and after a restart of the API server they show a stale cluster while they back off.
func (r *Recorder) Rewatch() error {
	if r.stopWatch != nil {
		r.stopWatch()
	}
	ctx, cancel := context.WithCancel(r.ctx)
	r.stopWatch = cancel
	var stores []*store
	for group, kinds := range watched {
		for _, kind := range kinds {
			resource, served := r.cluster.Served.Preferred(group, kind)
			if !served {
				continue // a cluster's shape can turn an API off
			}
			client := r.cluster.Dynamic.Resource(resource.GVR())
			s := &store{superseded: ctx.Done(), recorder: r, resource: resource, listed: make(chan struct{})}
			stores = append(stores, s)
			lister := cache.ToListWatcherWithWatchListSemantics(&cache.ListWatch{
				ListWithContextFunc: func(ctx context.Context, o metav1.ListOptions) (runtime.Object, error) {
					o.ResourceVersion = "" // a watch cache may lag behind the reset that has just ended
					return client.List(ctx, o)
				},
				WatchFuncWithContext: func(ctx context.Context, o metav1.ListOptions) (watch.Interface, error) { return client.Watch(ctx, o) },
			}, r.cluster.Dynamic)
			go cache.NewReflector(lister, &unstructured.Unstructured{}, s, 0).RunWithContext(ctx)
		}
	}
	deadline := time.After(2 * time.Minute)
	for _, s := range stores {
		select {
		case <-s.listed:
		case <-ctx.Done():
			return ctx.Err()
		case <-deadline:
			return errors.New("the API server did not list " + s.resource.Name)
		}
	}
	return nil
}

// A store takes the objects of one kind from a reflector. It keeps none of them whole, as an informer would.
type store struct {
	recorder *Recorder
	resource evidence.Resource
	listed   chan struct{}
	replaced bool
	// superseded is closed once a newer watch has taken over.
	superseded <-chan struct{}
}

func (s *store) Add(item any) error    { return s.see(item, false) }
func (s *store) Update(item any) error { return s.see(item, false) }
func (s *store) Delete(item any) error { return s.see(item, true) }
func (s *store) Resync() error         { return nil }

func (s *store) see(item any, gone bool) error {
	u := item.(*unstructured.Unstructured)
	defer s.recorder.signal()
	s.recorder.mu.Lock()
	defer s.recorder.mu.Unlock()
	select {
	case <-s.superseded:
		return nil
	default:
		return s.recorder.guarded(func() error { return s.recorder.see(u, gone) })
	}
}

func (s *store) Replace(items []any, _ string) error {
	var errs []error
	for _, item := range items {
		errs = append(errs, s.Add(item))
	}
	r := s.recorder
	r.mu.Lock()
	defer r.mu.Unlock()
	for uid, o := range r.objects {
		same := func(item any) bool { return item.(metav1.Object).GetUID() == uid }
		if o.ref.Kind == s.resource.Kind && !o.gone && !slices.ContainsFunc(items, same) {
			r.forget(o)
		}
	}
	if !s.replaced {
		s.replaced = true
		close(s.listed)
	}
	return errors.Join(errs...)
}

package clustertest

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/apimachinery/pkg/watch"
	dynamicfake "k8s.io/client-go/dynamic/fake"
	"k8s.io/client-go/kubernetes/fake"
	metadatafake "k8s.io/client-go/metadata/fake"
	"k8s.io/client-go/rest"
	clienttesting "k8s.io/client-go/testing"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/images"
	"github.com/seatrial/seatrial/internal/spec"
)

// served is what a Simulator has, as "apiVersion Kind resource". The first ones have no namespace.
var served = []string{
	"v1 Node nodes", "v1 Namespace namespaces",
	"admissionregistration.k8s.io/v1 ValidatingWebhookConfiguration validatingwebhookconfigurations",
	"apiregistration.k8s.io/v1 APIService apiservices", "apiextensions.k8s.io/v1 CustomResourceDefinition customresourcedefinitions",

	"v1 Pod pods", "v1 Service services", "v1 Secret secrets", "v1 ConfigMap configmaps", "v1 Event events",
	"v1 PersistentVolumeClaim persistentvolumeclaims", "v1 ResourceQuota resourcequotas",
	"apps/v1 Deployment deployments", "apps/v1 DaemonSet daemonsets", "batch/v1 Job jobs", "batch/v1 CronJob cronjobs",
	"simulated.example/v1 Gizmo gizmos", // for a test that brings its CRD
}

const clusterWide = 5

// A Simulator is a cluster in memory. With the capability RunsPods, its workloads get their pods at once.
// It uses no socket, so it can run on the clock of testing/synctest.
type Simulator struct {
	*cluster.Cluster
	Fake *Fake
	// Admit, if set, sees each object before it is created, and can refuse it.
	Admit func(*unstructured.Unstructured) error
	// ImageID, if set, gives the digest that a new container reports for an image.
	ImageID func(image string) string
	// Unreadable names a resource of which no object can be read by its name.
	Unreadable string

	t       testing.TB
	mu      sync.Mutex
	objects tracker
	made    int
}

// Simulate returns an empty cluster of Kubernetes 1.34. Its mirror serves the image archives in imageDirs.
func Simulate(t testing.TB, capabilities spec.Capabilities, imageDirs ...string) *Simulator {
	s := &Simulator{t: t}
	s.Cluster, s.Fake = New(capabilities)
	store, err := images.Open(images.Options{CacheDir: t.TempDir(), Offline: true, Dirs: imageDirs})
	s.check(err)
	t.Cleanup(func() { s.check(store.Close()) })
	s.Mirror = store.Mirror()
	s.Minor = 34
	s.Config = &rest.Config{}

	typed := fake.NewClientset()
	lists := map[schema.GroupVersionResource]string{}
	for i, line := range served {
		words := strings.Fields(line)
		r := evidence.Resource{APIVersion: words[0], Kind: words[1], Name: words[2], Namespaced: i >= clusterWide}
		s.Served = append(s.Served, r)
		lists[r.GVR()] = r.Kind + "List"
		at := slices.IndexFunc(typed.Resources, func(l *metav1.APIResourceList) bool { return l.GroupVersion == r.APIVersion })
		if at < 0 {
			at = len(typed.Resources)
			typed.Resources = append(typed.Resources, &metav1.APIResourceList{GroupVersion: r.APIVersion})
		}
		resource := metav1.APIResource{Name: r.Name, Kind: r.Kind, Namespaced: r.Namespaced, Verbs: metav1.Verbs{"list", "delete"}}
		typed.Resources[at].APIResources = append(typed.Resources[at].APIResources, resource)
	}
	dyn := dynamicfake.NewSimpleDynamicClientWithCustomListKinds(runtime.NewScheme(), lists)
	metadata := metadatafake.NewSimpleMetadataClient(metadatafake.NewTestScheme())
	s.Client = typed
	s.Dynamic = dyn
	s.Metadata = metadata
	s.objects = tracker{dyn.Tracker(), map[schema.GroupVersionResource][]runtime.Object{}}
	dyn.PrependWatchReactor("*", s.watch)
	dyn.PrependReactor("*", "*", s.react)
	typed.PrependReactor("delete", "pods", s.react)
	metadata.PrependReactor("delete", "*", s.react)
	metadata.PrependReactor("list", "*", s.listMetadata)
	return s
}

func (s *Simulator) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Error(err)
	}
}

// Apply creates or replaces the objects of a YAML text.
func (s *Simulator) Apply(text string) {
	s.t.Helper()
	for document := range strings.SplitSeq(text, "\n---\n") {
		var u unstructured.Unstructured
		s.check(utilyaml.Unmarshal([]byte(document), &u.Object))
		s.check(s.Put(&u))
	}
}

// Put creates or replaces one object.
func (s *Simulator) Put(u *unstructured.Unstructured) error {
	resource, _ := s.Served.Kind(u.GetAPIVersion(), u.GetKind())
	client := s.Dynamic.Resource(resource.GVR()).Namespace(u.GetNamespace())
	old, err := client.Get(context.Background(), u.GetName(), metav1.GetOptions{})
	if err != nil {
		_, err = client.Create(context.Background(), u, metav1.CreateOptions{})
		return err
	}
	u.SetUID(old.GetUID())
	_, err = client.Update(context.Background(), u, metav1.UpdateOptions{})
	return err
}

// List returns all objects of a kind.
func (s *Simulator) List(kind string) []unstructured.Unstructured {
	resource := s.resource(kind)
	list, err := s.objects.List(resource.GVR(), resource.GVR().GroupVersion().WithKind(kind), "")
	s.check(err)
	return list.(*unstructured.UnstructuredList).Items
}

func (s *Simulator) resource(kindOrName string) evidence.Resource {
	return s.Served[slices.IndexFunc(s.Served, func(r evidence.Resource) bool { return r.Kind == kindOrName || r.Name == kindOrName })]
}

func (s *Simulator) react(action clienttesting.Action) (bool, runtime.Object, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if create, ok := action.(clienttesting.CreateActionImpl); ok {
		u := create.Object.(*unstructured.Unstructured)
		if s.Admit != nil {
			if refusal := s.Admit(u); refusal != nil {
				return true, nil, refusal
			}
		}
		if len(create.CreateOptions.DryRun) > 0 {
			return true, u, nil
		}
		u.SetUID(s.newUID())
	}
	if action.Matches("get", s.Unreadable) {
		return true, nil, errors.New("the conversion webhook is down")
	}
	if action.GetVerb() == "list" {
		delete(s.objects.deleted, action.GetResource())
	}
	_, object, err := clienttesting.ObjectReaction(s.objects)(action)
	if s.Can(spec.RunsPods) && action.GetVerb() != "get" && action.GetVerb() != "list" {
		s.reconcile()
	}
	return true, object, err
}

func (s *Simulator) newUID() types.UID {
	s.made++
	return types.UID(strconv.Itoa(s.made))
}

func (s *Simulator) listMetadata(action clienttesting.Action) (bool, runtime.Object, error) {
	list := &metav1.List{}
	for _, u := range s.List(s.resource(action.GetResource().Resource).Kind) {
		item := &metav1.PartialObjectMetadata{}
		s.check(runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, item))
		list.Items = append(list.Items, runtime.RawExtension{Object: item})
	}
	return true, list, nil
}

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

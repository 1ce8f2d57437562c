package install

import (
	"cmp"
	"context"
	"net/http"
	"strconv"
	"sync"

	"helm.sh/helm/v4/pkg/action"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilversion "k8s.io/apimachinery/pkg/util/version"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/cli-runtime/pkg/resource"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/seatrial/seatrial/internal/evidence"
)

// A Session is one run of an installer. It gives the tool its connection, so that no kubeconfig or environment variable can.
// It notes what the API server refuses, and cuts the tool off when its context ends.
//
// In a render with no cluster, Config, Discovery and Mapper are nil.
type Session struct {
	Target
	Discovery discovery.CachedDiscoveryInterface
	Mapper    meta.ResettableRESTMapper

	ctx context.Context //nolint:containedctx // no tool passes one to its requests

	mu         sync.Mutex
	responses  []evidence.Response
	unfinished []evidence.Failure
	omissions  []evidence.Omission
	// skippedProgram is set once a wait for pods has been left out.
	skippedProgram bool
}

func newSession(ctx context.Context, t Target) *Session {
	s := &Session{Target: t, ctx: ctx}
	if t.Config == nil {
		return s
	}
	s.Config = rest.CopyConfig(t.Config)
	s.Config.Wrap(func(next http.RoundTripper) http.RoundTripper { return transport{s, next} })
	// This cannot fail, because the cluster's own clients were built from the same configuration.
	s.Discovery = sessionDiscovery{memory.NewMemCacheClient(discovery.NewDiscoveryClientForConfigOrDie(s.Config)), s}
	s.Mapper = restmapper.NewDeferredDiscoveryRESTMapper(s.Discovery)
	return s
}

// sessionDiscovery gives the session's context to the calls that fill the cache. The tools pass none, and the cache would
// then log each failure through the logger of the process:
// https://github.com/kubernetes/client-go/blob/v0.37.2/discovery/cached/memory/memcache.go
type sessionDiscovery struct {
	discovery.CachedDiscoveryInterface
	session *Session
}

func (d sessionDiscovery) ServerGroups() (*metav1.APIGroupList, error) {
	return discovery.ToDiscoveryInterfaceWithContext(d.CachedDiscoveryInterface).ServerGroupsWithContext(d.session.ctx)
}

func (d sessionDiscovery) ServerGroupsAndResources() ([]*metav1.APIGroup, []*metav1.APIResourceList, error) {
	return discovery.ToDiscoveryInterfaceWithContext(d.CachedDiscoveryInterface).ServerGroupsAndResourcesWithContext(d.session.ctx)
}

// Context ends when the tool is to stop.
func (s *Session) Context() context.Context { return s.ctx }

// ServerVersion returns the cluster's version or, with no cluster, the one to render for.
func (s *Session) ServerVersion() (*version.Info, error) {
	if s.Config != nil {
		return s.Discovery.ServerVersion()
	}
	return PlainVersion(s.Kubernetes)
}

// PlainVersion describes a version of Kubernetes without a vendor's suffix.
func PlainVersion(text string) (*version.Info, error) {
	parsed, err := utilversion.ParseGeneric(text)
	if err != nil {
		return nil, err
	}
	return &version.Info{GitVersion: "v" + parsed.String(), Major: "1", Minor: strconv.Itoa(int(parsed.Minor()))}, nil
}

// APIVersions lists what the cluster serves, as templates see it. With no cluster it may be nil, and Helm then assumes a list.
func (s *Session) APIVersions() ([]string, error) {
	if s.Config == nil {
		return s.APIs, nil
	}
	return action.GetVersionSet(s.Discovery) // which is the same in Helm 3
}

// Locate says where a document's object goes. Given no version, it takes the one that the cluster prefers.
func (s *Session) Locate(d Document, versions ...string) (*resource.Info, error) {
	mapping, err := s.Mapper.RESTMapping(schema.GroupKind{Group: d.Group, Kind: d.Kind}, versions...)
	if err != nil {
		return nil, err
	}
	info := &resource.Info{Mapping: mapping, Name: d.Name}
	if mapping.Scope.Name() == meta.RESTScopeNameNamespace {
		info.Namespace = cmp.Or(d.Namespace, s.Namespace)
	}
	return info, nil
}

// CreateNamespace creates the target's namespace, unless it is there.
func (s *Session) CreateNamespace() error {
	client, err := kubernetes.NewForConfig(s.Config)
	if err != nil {
		return err
	}
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.Namespace}}
	if _, err = client.CoreV1().Namespaces().Create(s.ctx, namespace, metav1.CreateOptions{}); apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}

// ToRESTConfig and the next three methods make a Session the RESTClientGetter that Helm and kubectl take.
func (s *Session) ToRESTConfig() (*rest.Config, error) { return rest.CopyConfig(s.Config), nil }

// ToDiscoveryClient returns Discovery.
func (s *Session) ToDiscoveryClient() (discovery.CachedDiscoveryInterface, error) {
	return s.Discovery, nil
}

// ToRESTMapper returns a mapper that asks the cluster again before it calls a kind unknown, since a hook may have added it.
// So do the programs, whose discovery is cached on disk: https://github.com/kubernetes/client-go/blob/v0.37.2/restmapper/discovery.go
func (s *Session) ToRESTMapper() (meta.RESTMapper, error) { return rediscovering{s.Mapper}, nil }

type rediscovering struct{ meta.ResettableRESTMapper }

func (r rediscovering) RESTMapping(kind schema.GroupKind, versions ...string) (*meta.RESTMapping, error) {
	mapping, err := r.ResettableRESTMapper.RESTMapping(kind, versions...)
	if !meta.IsNoMatchError(err) {
		return mapping, err
	}
	r.Reset()
	return r.ResettableRESTMapper.RESTMapping(kind, versions...)
}

// ToRawKubeConfigLoader returns a kubeconfig that has only the server and the namespace.
func (s *Session) ToRawKubeConfigLoader() clientcmd.ClientConfig {
	return clientcmd.NewDefaultClientConfig(api.Config{
		CurrentContext: "cell",
		Clusters:       map[string]*api.Cluster{"cell": {Server: s.Config.Host}},
		Contexts:       map[string]*api.Context{"cell": {Cluster: "cell", Namespace: s.Namespace}},
	}, &clientcmd.ConfigOverrides{})
}

package install

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/seatrial/seatrial/internal/evidence"
)

// A session is one run of Helm or kubectl. It gives them their connection, so that no kubeconfig or
// environment variable can, notes what the API server refuses, and cuts them off when its context ends.
type session struct {
	ctx       context.Context //nolint:containedctx // neither tool passes one to its requests
	config    *rest.Config
	namespace string
	noPods    bool
	discovery discovery.CachedDiscoveryInterface
	mapper    meta.ResettableRESTMapper

	mu        sync.Mutex
	responses []evidence.Response
}

func newSession(ctx context.Context, t Target) *session {
	s := &session{ctx: ctx, config: rest.CopyConfig(t.Config), namespace: t.Namespace, noPods: t.NoPods}
	s.config.Wrap(func(next http.RoundTripper) http.RoundTripper { return transport{s, next} })
	// The cluster's own clients were built from the same configuration.
	s.discovery = memory.NewMemCacheClient(discovery.NewDiscoveryClientForConfigOrDie(s.config))
	s.mapper = restmapper.NewDeferredDiscoveryRESTMapper(s.discovery)
	return s
}

func (s *session) ToRESTConfig() (*rest.Config, error) { return rest.CopyConfig(s.config), nil }

func (s *session) ToDiscoveryClient() (discovery.CachedDiscoveryInterface, error) {
	return s.discovery, nil
}

func (s *session) ToRESTMapper() (meta.RESTMapper, error) { return s.mapper, nil }

func (s *session) ToRawKubeConfigLoader() clientcmd.ClientConfig {
	return clientcmd.NewDefaultClientConfig(api.Config{
		CurrentContext: "cell",
		Clusters:       map[string]*api.Cluster{"cell": {Server: s.config.Host}},
		Contexts:       map[string]*api.Context{"cell": {Cluster: "cell", Namespace: s.namespace}},
	}, &clientcmd.ConfigOverrides{})
}

type transport struct {
	*session
	next http.RoundTripper
}

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := t.ctx.Err(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(request.Context())
	context.AfterFunc(t.ctx, cancel)
	response, err := t.next.RoundTrip(request.WithContext(ctx))
	if err != nil || request.Method == http.MethodGet {
		return response, err
	}
	warnings, _ := utilnet.ParseWarningHeaders(response.Header["Warning"])
	for _, warning := range warnings {
		t.note(request, evidence.Response{Code: response.StatusCode, Warning: true, Message: warning.Text})
	}
	if response.StatusCode < http.StatusBadRequest {
		return response, nil
	}
	body, err := io.ReadAll(response.Body)
	if err := cmp.Or(err, response.Body.Close()); err != nil {
		return nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	var status metav1.Status
	if json.Unmarshal(body, &status) == nil {
		t.note(request, evidence.Response{Code: response.StatusCode, Message: status.Message})
	}
	return response, nil
}

// note adds the object that a request was about. Its URL has the resource and, unless it is a create, the name.
func (s *session) note(request *http.Request, response evidence.Response) {
	parts := strings.Split(strings.Trim(request.URL.Path, "/"), "/")
	object := &response.Object
	if parts[0] == "apis" && len(parts) > 1 {
		object.Group, parts = parts[1], parts[1:]
	}
	if len(parts) < 3 {
		return
	}
	resource := evidence.Resource{APIVersion: strings.TrimPrefix(object.Group+"/"+parts[1], "/")}
	if parts = parts[2:]; parts[0] == "namespaces" && len(parts) > 2 {
		object.Namespace, parts = parts[1], parts[2:]
	}
	resource.Name, object.Kind = parts[0], parts[0]
	if kind, err := s.mapper.KindFor(resource.GVR()); err == nil {
		object.Kind = kind.Kind
	}
	if len(parts) > 1 {
		object.Name = parts[1]
	} else if request.GetBody != nil {
		var sent metav1.PartialObjectMetadata
		if body, err := request.GetBody(); err == nil && json.NewDecoder(body).Decode(&sent) == nil {
			object.Name = sent.Name
		}
	}
	response.Method = request.Method
	s.mu.Lock()
	defer s.mu.Unlock()
	s.responses = append(s.responses, response)
}

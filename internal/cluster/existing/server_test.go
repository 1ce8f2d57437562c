package existing

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	apirequest "k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/cluster/internal/folder"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/versions"
)

// kinds are what the server has, by API version. A star marks one that has no namespace.
var kinds = map[string][]string{
	"v1":                        {"*Namespace", "ConfigMap", "Pod", "Service"},
	"apps/v1":                   {"Deployment", "ReplicaSet"},
	"apiextensions.k8s.io/v1":   {"*CustomResourceDefinition"},
	"apiregistration.k8s.io/v1": {"*APIService"},
	admissionGroup + "/v1":      {"*ValidatingWebhookConfiguration", "*MutatingWebhookConfiguration"},
	"net.test/v1":               {"Route"},
}

func plural(kind string) string { return strings.ToLower(strings.TrimPrefix(kind, "*")) + "s" }

// A server is a user's cluster, behind a path prefix. An object's UID is its name.
type server struct {
	*instance
	t  *testing.T
	mu sync.Mutex
	// objects are keyed by resource, namespace and name.
	objects map[string]*unstructured.Unstructured
	// changed lists the writes that have reached an object, and unlistable is a resource whose lists fail.
	changed    []string
	unlistable string
}

const prefix = "/clusters/shared"

func borrow(t *testing.T, before ...string) *server {
	t.Setenv("TMPDIR", t.TempDir())
	s := &server{t: t, objects: map[string]*unstructured.Unstructured{}}
	s.others(before...)
	api := httptest.NewServer(http.StripPrefix(prefix, s))
	t.Cleanup(api.Close)
	f, err := folder.New(t.Context())
	s.must(err)
	s.instance = newInstance(&cluster.Cluster{Capabilities: spec.Capabilities{spec.RunsPods}}, f)
	s.must(s.connect(&rest.Config{Host: api.URL + prefix}))
	s.must(s.cluster.Discover(t.Context(), versions.Kubernetes{Minor: 34}))
	s.must(s.survey(t.Context()))
	s.must(s.cluster.CreateNamespaces(t.Context()))
	return s
}

func (s *server) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// object writes "Kind namespace/name", with further fields of its metadata and of its body.
func object(kindAndName, metadata, body string) string {
	kind, name, _ := strings.Cut(kindAndName, " ")
	for version, served := range kinds {
		if slices.Contains(served, kind) || slices.Contains(served, "*"+kind) {
			namespace, name := path.Split(name)
			return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {namespace: %q, name: %s, %s}, %s}",
				version, kind, strings.TrimSuffix(namespace, "/"), name, metadata, body)
		}
	}
	panic(kind)
}

func parse(text string) *unstructured.Unstructured {
	var u unstructured.Unstructured
	if err := yaml.Unmarshal([]byte(text), &u.Object); err != nil {
		panic(err)
	}
	u.SetUID(types.UID(u.GetName()))
	if slices.Contains(checkNamespaces, u.GetNamespace()) {
		u.SetUID(types.UID(u.GetNamespace() + "/" + u.GetName())) // others have the same name
	}
	return &u
}

// others puts objects into the cluster past Seatrial's connection, and run through it.
func (s *server) others(objects ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, text := range objects {
		s.put(parse(text))
	}
}

func (s *server) run(objects ...string) {
	for _, text := range objects {
		u := parse(text)
		resource, _ := s.cluster.Served.Kind(u.GetAPIVersion(), u.GetKind())
		_, err := s.cluster.Dynamic.Resource(resource.GVR()).Namespace(u.GetNamespace()).Create(s.t.Context(), u, metav1.CreateOptions{})
		s.must(err)
	}
}

func (s *server) put(u *unstructured.Unstructured) {
	s.objects[path.Join(plural(u.GetKind()), u.GetNamespace(), u.GetName())] = u
}

func (s *server) names() (names []string) {
	for _, u := range s.objects {
		names = append(names, u.GetName())
	}
	slices.Sort(names)
	return names
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	code, answer := s.answer(r)
	if answer == nil {
		answer = metav1.Status{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}, Status: metav1.StatusFailure, Code: int32(code)}
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(answer)
}

func (s *server) answer(r *http.Request) (int, any) {
	paths := apirequest.RequestInfoFactory{APIPrefixes: sets.NewString("api", "apis"), GrouplessAPIPrefixes: sets.NewString("api")}
	info, _ := paths.NewRequestInfo(r)
	if !info.IsResourceRequest {
		return http.StatusOK, discover(r.URL.Path)
	}
	if info.Resource == "namespaces" {
		info.Namespace = ""
	}
	key := path.Join(info.Resource, info.Namespace, info.Name)
	body, _ := io.ReadAll(r.Body)
	found := s.objects[key]
	switch {
	case info.Verb == "list" && info.Resource == s.unlistable:
		return http.StatusInternalServerError, nil
	case info.Verb == "list":
		items := []*unstructured.Unstructured{}
		for at, u := range s.objects {
			if strings.HasPrefix(at, key+"/") {
				items = append(items, u)
			}
		}
		return http.StatusOK, map[string]any{"kind": map[bool]string{true: "Pod", false: "Some"}[info.Resource == "pods"] + "List", "apiVersion": "v1", "items": items}
	case info.Verb == "create" && info.Name == "":
		u := parse(string(body))
		s.put(u)
		return http.StatusCreated, u
	case found == nil:
		return http.StatusNotFound, nil
	case info.Verb == "get" || r.URL.Query().Has("dryRun") || strings.Contains(string(body), "dryRun"):
		return http.StatusOK, found
	case info.Verb == "create":
		return http.StatusCreated, found
	case info.Verb == "delete":
		maps.DeleteFunc(s.objects, func(at string, u *unstructured.Unstructured) bool {
			return at == key || info.Resource == "namespaces" && u.GetNamespace() == info.Name || info.Name == "routes.net.test" && u.GetKind() == "Route"
		})
	}
	s.changed = append(s.changed, key)
	return http.StatusOK, found
}

func discover(at string) any {
	switch at {
	case "/version":
		return map[string]string{"gitVersion": "v1.34.0"}
	case "/api":
		return metav1.APIVersions{Versions: []string{"v1"}}
	case "/apis":
		var list metav1.APIGroupList
		for version := range kinds {
			if group, _, named := strings.Cut(version, "/"); named {
				list.Groups = append(list.Groups, metav1.APIGroup{Name: group, Versions: []metav1.GroupVersionForDiscovery{{GroupVersion: version, Version: "v1"}}})
			}
		}
		return list
	}
	list := metav1.APIResourceList{GroupVersion: strings.SplitN(at, "/", 3)[2]}
	for _, kind := range kinds[list.GroupVersion] {
		name, clusterWide := strings.CutPrefix(kind, "*")
		list.APIResources = append(list.APIResources, metav1.APIResource{Name: plural(kind), Kind: name, Namespaced: !clusterWide, Verbs: []string{"list", "delete"}})
	}
	return list
}

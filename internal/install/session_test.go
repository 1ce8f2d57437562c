package install

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-logr/logr"
	"github.com/go-logr/logr/funcr"
	"github.com/google/go-cmp/cmp"
	"helm.sh/helm/v3/pkg/chartutil"
	kube3 "helm.sh/helm/v3/pkg/kube"
	kube4 "helm.sh/helm/v4/pkg/kube"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"

	"github.com/seatrial/seatrial/internal/evidence"
)

// refusingServer serves namespaces, and refuses each with a warning.
func refusingServer(t *testing.T, writes *atomic.Int32) Target {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		body := map[string]string{
			"/api":        `{"kind": "APIVersions", "versions": ["v1"]}`,
			"/apis":       `{"kind": "APIGroupList"}`,
			"/openapi/v3": `{"paths": {"api/v1": {"serverRelativeURL": "/openapi/v3/api/v1"}}}`,
			"/openapi/v3/api/v1": `{"paths": {"/n": {"patch": {"parameters": [{"name": "fieldValidation", "in": "query"}],
				"x-kubernetes-group-version-kind": {"group": "", "version": "v1", "kind": "Namespace"}}}}}`,
			"/api/v1": `{"kind": "APIResourceList", "groupVersion": "v1", "resources": [{"name": "namespaces", "kind": "Namespace"}]}`,

			"/version":                        `{"gitVersion": "v1.34.3"}`,
			"/api/v1/namespaces/home/secrets": `{"kind": "SecretList", "apiVersion": "v1"}`,
		}[r.URL.Path]
		if r.Method != http.MethodGet {
			writes.Add(1)
			w.Header().Set("Warning", `299 - "unknown field \"x\""`)
			w.WriteHeader(http.StatusForbidden)
			body = `{"kind": "Status", "apiVersion": "v1", "status": "Failure", "code": 403, "reason": "Forbidden",
				"details": {"causes": [{"reason": "FieldValueForbidden", "field": "spec"}]}, "message": "no more namespaces"}`
		}
		if body == "" && r.URL.Path != "/openapi/v2" {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = fmt.Fprint(w, body)
	}))
	t.Cleanup(server.Close)
	return Target{Config: &rest.Config{Host: server.URL, WarningHandler: rest.NoWarnings{}, ContentConfig: rest.ContentConfig{ContentType: "application/json"}}, Namespace: "home"}
}

func TestRefusalsNameTheirObject(t *testing.T) {
	got := operate(t.Context(), refusingServer(t, new(atomic.Int32)), (*Session).CreateNamespace)
	namespace := evidence.Ref{Kind: "Namespace", Name: "home"}
	want := Outcome{Errors: []string{"no more namespaces"}, Responses: []evidence.Response{
		{Object: namespace, Method: "POST", Code: 403, Warning: true, Message: `unknown field "x"`},
		{Object: namespace, Method: "POST", Code: 403, Message: "no more namespaces", Reason: metav1.StatusReasonForbidden,
			Causes: []metav1.StatusCause{{Type: metav1.CauseTypeForbidden, Field: "spec"}}},
	}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAPanicIsTheOperationsError(t *testing.T) {
	got := operate(t.Context(), refusingServer(t, nil), func(*Session) error { panic("odd chart") })
	if len(got.Errors) != 1 || !strings.Contains(got.Errors[0], "odd chart") {
		t.Errorf("the errors are %q", got.Errors)
	}
}

func TestAToolThatGoesOnCannotReachTheCluster(t *testing.T) {
	var writes atomic.Int32
	ctx, cancel := context.WithCancel(t.Context())
	returned, late := make(chan struct{}), make(chan error)
	operate(ctx, refusingServer(t, &writes), func(s *Session) error {
		cancel()
		<-returned
		client, err := rest.HTTPClientFor(s.Config)
		if err != nil {
			late <- err
			return nil
		}
		// Like Helm, it does not pass the context on.
		request, _ := http.NewRequestWithContext(context.Background(), http.MethodPost, s.Config.Host+"/api/v1/namespaces", http.NoBody)
		response, err := client.Do(request)
		if err == nil {
			err = response.Body.Close()
		}
		late <- err
		return nil
	})
	close(returned)
	if err := <-late; !errors.Is(err, context.Canceled) || writes.Load() != 0 {
		t.Errorf("the late request ended with %v, after %d writes", err, writes.Load())
	}
}

func TestApplyGoesOnAfterAFailure(t *testing.T) {
	var writes atomic.Int32
	namespace := func(name string) string {
		return "---\napiVersion: v1\nkind: Namespace\nmetadata: {name: " + name + "}\n"
	}
	p := manifestPackage(t, namespace("a")+"---\napiVersion: example.com/v1\nkind: Thing\nmetadata: {name: t}\n"+namespace("b"), "")
	target := refusingServer(t, &writes)
	got := p.Install(t.Context(), target, p.Render(t.Context(), target))
	if len(got.Errors) != 3 || !strings.Contains(got.Errors[0], `no matches for kind "Thing" in version "example.com/v1"`) || writes.Load() != 2 {
		t.Errorf("after %d writes the errors are %q", writes.Load(), got.Errors)
	}
}

func TestHelmsSettingsLastOnlyWhileItIsBorrowed(t *testing.T) {
	settings := func() string {
		return fmt.Sprint(kube3.ManagedFieldsManager, " ", kube4.ManagedFieldsManager, " ", chartutil.DefaultCapabilities.HelmVersion.Version)
	}
	kube3.ManagedFieldsManager = "mine"
	defer func() { kube3.ManagedFieldsManager = "" }()
	before := settings()
	first, second := BorrowHelm(), BorrowHelm()
	if first(); !strings.HasPrefix(settings(), "helm helm ") {
		t.Errorf("a borrower has %q", settings())
	}
	if second(); settings() != before {
		t.Errorf("%q has become %q", before, settings())
	}
}

func TestDiscoveryLogsThroughTheSessionsContext(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch r.URL.Path {
		case "/api":
			fmt.Fprint(w, `{"kind": "APIVersions"}`)
		case "/apis":
			fmt.Fprint(w, `{"kind": "APIGroupList", "groups": [{"name": "dead.io", "versions": [{"groupVersion": "dead.io/v1", "version": "v1"}]}]}`)
		default:
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	defer server.Close()
	var ofProcess, ofContext atomic.Int32
	counting := func(n *atomic.Int32) logr.Logger {
		return funcr.New(func(string, string) { n.Add(1) }, funcr.Options{})
	}
	klog.SetLogger(counting(&ofProcess))
	defer klog.ClearLogger()
	for name, ask := range map[string]func(*Session){
		"groups":       func(s *Session) { _, _ = s.Discovery.ServerGroups() },
		"capabilities": func(s *Session) { _, _ = s.APIVersions() },
		"a mapping":    func(s *Session) { _, _ = s.Mapper.RESTMapping(schema.GroupKind{Group: "dead.io", Kind: "Thing"}) },
	} {
		ask(newSession(logr.NewContext(t.Context(), counting(&ofContext)), Target{Config: &rest.Config{Host: server.URL}}))
		if leaked, logged := ofProcess.Swap(0), ofContext.Swap(0); leaked > 0 || logged == 0 {
			t.Errorf("%s: the process's logger got %d lines, and the context's %d", name, leaked, logged)
		}
	}
}

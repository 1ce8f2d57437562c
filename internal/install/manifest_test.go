package install

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"k8s.io/client-go/rest"

	"github.com/seatrial/seatrial/internal/source"
	"github.com/seatrial/seatrial/internal/spec"
)

func tryOpen(t testing.TB, release spec.Release) (*Package, error) {
	t.Helper()
	fetcher, err := source.Open(source.Options{CacheDir: t.TempDir(), Offline: true})
	if err != nil {
		t.Fatal(err)
	}
	return OpenWithInstaller(t.Context(), fetcher, release)
}

// manifestPackage opens a package of one file.
func manifestPackage(t *testing.T, text, namespace string) *Package {
	return open(t, spec.Release{Namespace: namespace, Manifests: []spec.Source{{Path: tree(t, map[string]string{"f.yaml": text})}}})
}

func TestAFolderWithoutManifests(t *testing.T) {
	p := open(t, spec.Release{Manifests: []spec.Source{{Path: tree(t, map[string]string{"sub/a.yaml": configMap})}}})
	if _, err := p.Documents(t.Context(), "v1.34.3"); err == nil || !strings.Contains(err.Error(), "does not look into its subfolders") {
		t.Errorf("the error is %v", err)
	}
}

func TestARemoteResourceThatDoesNotComeIsAnInfrastructureError(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/cut") {
			panic(http.ErrAbortHandler)
		}
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	defer server.Close()
	for resource, labs := range map[string]bool{
		server.URL + "/a.yaml": true, server.URL + "/cut.yaml": true, server.URL + "/org/repo//base?ref=v1": true, "absent.yaml": false,
	} {
		p, err := openOnline(t, spec.Release{Kustomize: &spec.Source{Path: tree(t, map[string]string{"kustomization.yaml": "resources: ['" + resource + "']"})}})
		if (err != nil) != labs || err == nil && p.broken == nil {
			t.Errorf("%s: the infrastructure's error is %v, and the package %+v", resource, err, p)
		}
	}
}

func TestManifestsAreDeletedWhereTheyWent(t *testing.T) {
	for given, want := range map[string]string{"": "/namespaces/default/configmaps/a", "home": "/namespaces/home/configmaps/a"} {
		var deleted []string
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodDelete {
				deleted = append(deleted, strings.TrimPrefix(r.URL.Path, "/api/v1"))
			}
			w.Header().Set("Content-Type", "application/json")
			_, _ = w.Write([]byte(map[string]string{
				"/api": `{"versions": ["v1"]}`, "/apis": "{}",
				"/api/v1": `{"groupVersion": "v1", "resources": [{"name": "configmaps", "kind": "ConfigMap", "namespaced": true}]}`,
			}[r.URL.Path]))
		}))
		p := manifestPackage(t, configMap+"---\n{apiVersion: a.test/v1, kind: Gone, metadata: {name: b}}", given)
		target := Target{Config: &rest.Config{Host: server.URL}, Namespace: "home"}
		outcome := p.Uninstall(t.Context(), target, p.Render(t.Context(), target))
		if server.Close(); strings.Join(deleted, " ") != want || len(outcome.Errors) > 0 {
			t.Errorf("with the namespace %q, %q were deleted, with the errors %q", given, deleted, outcome.Errors)
		}
	}
}

func TestKustomizeIsNotWaitedForOnceCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		cancel()
		<-t.Context().Done()
	}))
	t.Cleanup(server.Close)
	p := &Package{Sources: []source.Local{{Path: tree(t, map[string]string{"kustomization.yaml": "resources: ['" + server.URL + "/a.yaml']"})}}}
	if err := p.build(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v", err)
	}
}

package install

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/source"
	"github.com/seatrial/seatrial/internal/spec"
)

func countingServer(t *testing.T, status int) (url string, requests *atomic.Int32) {
	requests = new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		w.WriteHeader(status)
		_, _ = w.Write([]byte("{}"))
	}))
	t.Cleanup(server.Close)
	return server.URL, requests
}

func openOnline(t *testing.T, release spec.Release) (*Package, error) {
	fetcher, err := source.Open(source.Options{CacheDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	return OpenWithInstaller(t.Context(), fetcher, release)
}

func TestOfflineHoldsForKustomize(t *testing.T) {
	url, requests := countingServer(t, http.StatusOK)
	const plugin = "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: a}, path: 'URL/a.yaml'}"
	for text, remote := range map[string]bool{
		"resources: ['URL/a.yaml']":                            true,
		"bases: ['git::URL/team/repo//base?ref=v1']":           true,
		"components: ['git@127.0.0.1:team/repo']":              true,
		"patches: [{path: 'URL/a.yaml'}]":                      true,
		"openapi: {path: 'URL/a.json'}":                        true,
		"configMapGenerator: [{name: a, files: ['a=URL/a']}]":  true,
		"transformers: [plugin.yaml]":                          true,
		`transformers: ["` + plugin + `"]`:                     true,
		"configMapGenerator: [{name: a, literals: ['a=URL']}]": false,
		"resources: [a@b.yaml]":                                false,
		"commonAnnotations: {home: 'URL'}":                     false,
	} {
		dir := tree(t, map[string]string{
			"kustomization.yaml": "resources: [base]", "base/kustomization.yaml": strings.ReplaceAll(text, "URL", url),
			"base/plugin.yaml": strings.ReplaceAll(plugin, "URL", url), "base/a@b.yaml": configMap,
		})
		p, err := tryOpen(t, spec.Release{Kustomize: &spec.Source{Path: dir}})
		if errors.Is(err, errOffline) != remote || !remote && p.broken != nil || requests.Load() > 0 {
			t.Errorf("%s: %v after %d requests", text, err, requests.Load())
		}
	}
}

func TestARemoteSchema(t *testing.T) {
	for _, c := range []struct {
		installer string
		online    bool
		status    int
		want      evidence.FailureKind
	}{
		{spec.Helm3, false, http.StatusOK, evidence.NotRun},
		{spec.Helm4, false, http.StatusOK, evidence.Unreadable},
		{spec.Helm3, true, http.StatusBadGateway, evidence.NotRun},
		{spec.Helm3, true, http.StatusNotFound, evidence.ValuesSchema},
	} {
		url, requests := countingServer(t, c.status)
		release := spec.Release{Installer: c.installer, Chart: &spec.Source{Path: tree(t, map[string]string{
			"Chart.yaml": chartYAML, "templates/a.yaml": configMap, "charts/sub/Chart.yaml": "{apiVersion: v2, name: sub, version: 1.0.0}",
			"charts/sub/values.schema.json": `{"properties": {"a": {"$ref": "` + url + `/a.json"}}}`,
		})}}
		p, err := tryOpen(t, release)
		if c.online {
			p, err = openOnline(t, release)
		}
		if err != nil {
			t.Fatal(err)
		}
		target := refusingServer(t, new(atomic.Int32))
		target.Release = "mine"
		got := p.Install(t.Context(), target, p.Render(t.Context(), target)).Failures
		if len(got) != 1 || got[0].Kind != c.want || (requests.Load() > 0) != c.online {
			t.Errorf("%+v: %+v after %d requests", c, got, requests.Load())
		}
	}
}

package source

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/seatrial/seatrial/internal/spec"
)

func TestHelmRepository(t *testing.T) {
	elsewhere := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("the repository's credentials went to another host")
		}
		respond(gzipped("1.10.0"))(w, r)
	})
	files := map[string]string{
		"/charts/index.yaml": fmt.Sprintf(`apiVersion: v1
entries:
  app:
  - {version: 1.9.0, urls: [app-1.9.0.tgz], digest: %x}
  - {version: v1.10.0, urls: ["%s/app.tgz"]}
  - {version: 2.0.0-rc.1, urls: [../rc/app.tgz]}
  - {version: 0.2.0, urls: [app-1.9.0.tgz], digest: %[3]x}
  - {version: 0.1.0}
`, sha256.Sum256([]byte(gzipped("1.9.0"))), elsewhere.URL, sha256.Sum256(nil)),
		"/charts/app-1.9.0.tgz": gzipped("1.9.0"),
		"/rc/app.tgz":           gzipped("2.0.0-rc.1"),
		"/page/index.yaml":      "<!DOCTYPE html>",
	}
	srv := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "canary" || files[r.URL.Path] == "" {
			http.NotFound(w, r)
			return
		}
		respond(files[r.URL.Path])(w, r)
	})
	cache := t.TempDir()
	f := open(t, Options{CacheDir: cache})
	chart := func(version string) spec.Source {
		return spec.Source{Repo: srv.withUser() + "/charts/", Chart: "app", Version: version}
	}
	for version, want := range map[string]string{"": "v1.10.0", "1.10.0": "v1.10.0", "v1.9.0": "1.9.0", "~1.9": "1.9.0", ">=2.0.0-0": "2.0.0-rc.1"} {
		for _, f := range []*Fetcher{f, open(t, Options{CacheDir: cache, Offline: true})} {
			got := wantFile(t, f, chart(version), gzipped(strings.TrimPrefix(want, "v")))
			if got.Name != srv.URL+"/charts app "+want || !strings.HasSuffix(got.Path, ".tgz") {
				t.Errorf("%q: got %+v", version, got)
			}
		}
	}
	before := srv.requests.Load()
	wantFile(t, open(t, Options{CacheDir: cache}), chart("1.9.0"), gzipped("1.9.0"))
	if got := srv.requests.Load() - before; got != 1 {
		t.Errorf("a cached chart cost %d requests, want only the index", got)
	}

	wantFailure(t, f, chart("3.0.0"), "the newest are [2.0.0-rc.1 v1.10.0 1.9.0")
	wantFailure(t, f, chart("main"), "neither a version nor a constraint")
	wantFailure(t, f, chart("0.2.0"), "the repository's index says")
	wantFailure(t, f, chart("0.1.0"), "no URL")
	wantFailure(t, f, spec.Source{Repo: srv.withUser() + "/charts", Chart: "other"}, `no chart "other"`)
	wantFailure(t, f, spec.Source{Repo: srv.withUser() + "/page", Chart: "app"}, "not the index of a Helm repository")
}

func TestLargeIndexIsReadInPart(t *testing.T) {
	padding := strings.Repeat("x", 1000)
	var block, flat strings.Builder
	block.WriteString("apiVersion: v1\nentries:\n")
	flat.WriteString(`{"entries": {`)
	for i := range 5000 {
		fmt.Fprintf(&block, "  app%d:\n  - description: |\n      app42:\n\n      %s\n    urls:\n    - app.tgz\n    version: 1.0.%[1]d\n", i, padding)
		fmt.Fprintf(&flat, `"app%d": [{"description": %q, "urls": ["app.tgz"], "version": "1.0.%[1]d"}],`, i, padding)
	}
	block.WriteString("generated: now\n")
	flat.WriteString(`"last": []}}`)
	for _, index := range []string{block.String(), flat.String()} {
		for _, i := range []int{0, 42, 4999} {
			got := must(readReleases(strings.NewReader(index), fmt.Sprint("app", i), 100<<20))
			if diff := cmp.Diff([]release{{Version: fmt.Sprint("1.0.", i), URLs: []string{"app.tgz"}}}, got); diff != "" {
				t.Error(diff)
			}
		}
		if _, err := readReleases(strings.NewReader(index), "app0", 1<<20); err == nil || !strings.Contains(err.Error(), "limit of 1 MiB") {
			t.Errorf("got %v", err)
		}
	}
}

func FuzzExcerpt(f *testing.F) {
	f.Add("entries:\n  a:\n  - version: 1\n  b:\n    - version: 2\ngenerated: now\n", "b")
	f.Fuzz(func(t *testing.T, index, chart string) {
		if part, err := excerpt(strings.NewReader(index), chart); err == nil && len(part) > len(index)+len("entries:\n\n") {
			t.Errorf("the excerpt %q is longer than the index", part)
		}
	})
}

package source

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"strconv"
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
  - {version: 0.1.0}
`, sha256.Sum256([]byte(gzipped("1.9.0"))), elsewhere.URL),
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
			if got.Name != srv.URL+"/charts app "+want || got.Version != want || !strings.HasSuffix(got.Path, ".tgz") {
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
	wantFailure(t, f, chart("0.1.0"), "no URL")
	wantFailure(t, f, spec.Source{Repo: srv.withUser() + "/charts", Chart: "other"}, `no chart "other"`)
	wantFailure(t, f, spec.Source{Repo: srv.withUser() + "/page", Chart: "app"}, "not the index of a Helm repository")
}

func TestStaleDigestIsAccepted(t *testing.T) {
	archive, stale := gzipped("chart"), fmt.Sprintf("sha256:%x", sha256.Sum256(nil))
	srv := serve(t, func(w http.ResponseWriter, r *http.Request) {
		index := fmt.Sprintf(`entries: {app: [{version: 1.0.0, urls: [a.tgz], digest: %q}, {version: 2.0.0, urls: [a.tgz], digest: "%x"}]}`,
			stale, sha256.Sum256([]byte(archive)))
		respond(map[string]string{"/index.yaml": index, "/a.tgz": archive}[r.URL.Path])(w, r)
	})
	cache := t.TempDir()
	for _, offline := range []bool{false, true} {
		f := open(t, Options{CacheDir: cache, Offline: offline})
		for version, want := range map[string]string{"1.0.0": stale, "2.0.0": ""} {
			if got := wantFile(t, f, spec.Source{Repo: srv.URL, Chart: "app", Version: version}, archive); got.IndexDigest != want {
				t.Errorf("%s, offline=%v: got %+v", version, offline, got)
			}
		}
	}
}

func TestAbsentArchiveIsToldFromTrouble(t *testing.T) {
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	srv := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch status, err := strconv.Atoi(r.URL.Path[1:]); {
		case err == nil:
			w.WriteHeader(status)
		case r.URL.Path == "/index.yaml":
			respond(`entries: {app: [{version: 1.0.404, urls: ["404"]}, {version: 1.0.410, urls: ["410"]}, {version: 1.0.403, urls: ["403"]},
  {version: 1.0.503, urls: ["503"]}, {version: 2.0.0}, {version: 3.0.0, urls: ["oci://`+r.Host+`/app:3.0.0"]}]}`)(w, r)
		case r.URL.Path != "/v2/":
			http.NotFound(w, r)
		}
	})
	f := open(t, Options{})
	for version, absent := range map[string]bool{
		"1.0.404": true, "1.0.410": true, "2.0.0": true, "3.0.0": true, "1.0.403": false, "1.0.503": false, "9.0.0": false,
	} {
		_, err := f.Fetch(t.Context(), spec.Source{Repo: srv.URL, Chart: "app", Version: version})
		if err == nil || errors.Is(err, ErrArchiveAbsent) != absent {
			t.Errorf("%s: got %v", version, err)
		}
	}
	if _, err := f.Fetch(t.Context(), spec.Source{Repo: srv.URL + "/typo", Chart: "app"}); err == nil || errors.Is(err, ErrArchiveAbsent) {
		t.Errorf("a repository without an index gave %v", err)
	}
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
			if diff := cmp.Diff([]indexEntry{{Version: fmt.Sprint("1.0.", i), URLs: []string{"app.tgz"}}}, got); diff != "" {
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

package source

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/seatrial/seatrial/internal/spec"
)

func TestMain(m *testing.M) {
	retryBackoff.Duration = time.Millisecond
	if url := os.Getenv("TEST_RUN_URL"); url != "" {
		os.Exit(otherRun(url, os.Args[1], os.Args[2] == "small"))
	}
	os.Exit(m.Run())
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// must is for steps of a test's set-up that do not fail.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func open(t *testing.T, o Options) *Fetcher {
	t.Helper()
	if o.CacheDir == "" {
		o.CacheDir = t.TempDir()
	}
	f, err := Open(o)
	check(t, err)
	return f
}

func writeFiles(t *testing.T, dir string, files map[string]string) string {
	for name, body := range files {
		path := filepath.Join(dir, name)
		check(t, os.MkdirAll(filepath.Dir(path), 0o755))
		if target, ok := strings.CutPrefix(body, "-> "); ok {
			check(t, os.Symlink(target, path))
		} else {
			check(t, os.WriteFile(path, []byte(body), 0o644))
		}
	}
	return dir
}

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	must(w.Write([]byte(text)))
	must(0, w.Close())
	return out.String()
}

// wantFile fetches s and compares the file that it gives with want.
func wantFile(t *testing.T, f *Fetcher, s spec.Source, want string) Local {
	t.Helper()
	local, err := f.Fetch(t.Context(), s)
	check(t, err)
	if got := string(must(os.ReadFile(local.Path))); got != want {
		t.Fatalf("%s holds %q, want %q", s, got, want)
	}
	return local
}

// wantFailure also checks that no planted credential is in the error.
func wantFailure(t *testing.T, f *Fetcher, s spec.Source, want string) {
	t.Helper()
	if _, err := f.Fetch(t.Context(), s); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "canary") {
		t.Errorf("%s: got error %v, want one with %q and no credential", s, err, want)
	}
}

type server struct {
	*httptest.Server
	requests atomic.Int64
}

func serve(t *testing.T, h http.HandlerFunc) *server {
	s := &server{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		h(w, r)
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *server) withUser() string { return strings.Replace(s.URL, "://", "://canary:canary@", 1) }

func respond(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(body)) }
}

func TestEachSourceIsFetchedOncePerRun(t *testing.T) {
	srv, cache := serve(t, respond("kind: Namespace")), t.TempDir()
	var g errgroup.Group
	for range 2 {
		f := open(t, Options{CacheDir: cache})
		for range 5 {
			g.Go(func() error { _, err := f.Fetch(t.Context(), spec.Source{URL: srv.URL + "/a.yaml"}); return err })
		}
	}
	check(t, g.Wait())
	if got := srv.requests.Load(); got != 2 {
		t.Errorf("two runs made %d requests", got)
	}
}

func TestCancelledFetchIsNotRemembered(t *testing.T) {
	f, s := open(t, Options{}), spec.Source{URL: serve(t, respond("text")).URL}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := f.Fetch(ctx, s); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	wantFile(t, f, s, "text")
}

func TestOfflineUsesOnlyTheCache(t *testing.T) {
	srv, cache := serve(t, respond("text")), filepath.Join(t.TempDir(), "cache")
	s := spec.Source{URL: srv.URL + "/a.yaml"}
	wantFailure(t, open(t, Options{CacheDir: cache, Offline: true}), s, "seatrial prepare")
	online := wantFile(t, open(t, Options{CacheDir: cache}), spec.Source{URL: srv.withUser() + "/a.yaml"}, "text")

	moved := cache + " restored"
	check(t, os.Rename(cache, moved))
	offline := wantFile(t, open(t, Options{CacheDir: moved, Offline: true}), s, "text")
	if offline.Name != online.Name || offline.Digest != online.Digest || srv.requests.Load() != 1 {
		t.Errorf("got %+v after %d requests, want %+v after 1", offline, srv.requests.Load(), online)
	}
	check(t, os.WriteFile(offline.Path, []byte("te"), 0o600))
	wantFailure(t, open(t, Options{CacheDir: moved, Offline: true}), s, "damaged")
	wantFile(t, open(t, Options{CacheDir: moved}), s, "text")
}

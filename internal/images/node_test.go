package images

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
)

func TestMain(m *testing.M) {
	retryBackoff.Duration = time.Millisecond
	if ref := os.Getenv("TEST_RUN_IMAGE"); ref != "" {
		if err := otherRun(ref, os.Args[1], os.Args[2] == "small"); err != nil {
			log.Fatal(err)
		}
		return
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

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got error %v, want one with %q", err, text)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never saw %s", what)
		}
	}
}

// A node pulls from a mirror the way containerd does.
type node struct {
	*Mirror
	t   *testing.T
	url string
}

func newNode(t *testing.T, o Options) node {
	t.Helper()
	if o.CacheDir == "" {
		o.CacheDir = t.TempDir()
	}
	s, err := Open(o)
	check(t, err)
	t.Cleanup(func() { check(t, s.Close()) })
	return nodeOf(t, s)
}

func nodeOf(t *testing.T, s *Store) node {
	m := s.Mirror()
	server := httptest.NewServer(m)
	t.Cleanup(server.Close)
	return node{m, t, server.URL}
}

func (n node) request(ctx context.Context, method, ref, kind, id string) *http.Request {
	repo := must(name.ParseReference(ref)).Context()
	ns := strings.TrimPrefix(repo.RegistryStr(), "index.")
	url := fmt.Sprintf("%s/v2/%s/%s/%s?ns=%s", n.url, repo.RepositoryStr(), kind, id, ns)
	return must(http.NewRequestWithContext(ctx, method, url, nil))
}

func send(req *http.Request) (http.Header, []byte, error) {
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, nil, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if resp.StatusCode >= http.StatusMultipleChoices {
		err = fmt.Errorf("status %d: %s", resp.StatusCode, body)
	}
	return resp.Header, body, err
}

// get fetches a part by digest and checks it.
func (n node) get(ref, kind string, digest v1.Hash) ([]byte, error) {
	_, body, err := send(n.request(n.t.Context(), http.MethodGet, ref, kind, digest.String()))
	if err != nil {
		return nil, err
	}
	if err := verify(n.t.Context(), strings.NewReader(string(body)), digest); err != nil {
		n.t.Errorf("the mirror delivered a whole response that is wrong: %v", err)
		return nil, err
	}
	return body, nil
}

// manifest resolves ref down to this platform.
func (n node) manifest(ref string) (*manifest, error) {
	header, _, err := send(n.request(n.t.Context(), http.MethodHead, ref, "manifests", must(name.ParseReference(ref)).Identifier()))
	if err != nil {
		return nil, err
	}
	if header.Get("Content-Length") == "" || !strings.HasPrefix(header.Get("Content-Type"), "application/vnd.") {
		n.t.Errorf("containerd needs a length and a media type, got %v", header)
	}
	for digest := must(v1.NewHash(header.Get("Docker-Content-Digest"))); ; {
		body, err := n.get(ref, "manifests", digest)
		if err != nil {
			return nil, err
		}
		m := must(parseManifest(body))
		if m.blobs != nil {
			return m, nil
		}
		digest = must(n.store.arch.choose(m.children)).Digest
	}
}

func (n node) pull(ref string) (*manifest, error) {
	m, err := n.manifest(ref)
	if err != nil {
		return nil, err
	}
	for _, d := range m.blobs {
		body, err := n.get(ref, "blobs", d.Digest)
		if err != nil {
			return nil, err
		}
		if int64(len(body)) != d.Size {
			return nil, fmt.Errorf("%s has %d bytes, want %d", d.Digest, len(body), d.Size)
		}
	}
	return m, nil
}

// wantImage pulls ref and compares it with want by the image's ID.
func (n node) wantImage(ref string, want v1.Image) *manifest {
	n.t.Helper()
	m, err := n.pull(ref)
	check(n.t, err)
	if got, want := m.blobs[0].Digest, must(want.ConfigName()); got != want {
		n.t.Fatalf("%s is image %s, want %s", ref, got, want)
	}
	return m
}

func (n node) resolveError(ref string) error {
	_, err := n.Resolve(n.t.Context(), ref)
	return err
}

package pull

import (
	"bytes"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	memory "github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/random"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func write(path, text string) {
	must(0, os.MkdirAll(filepath.Dir(path), 0o700))
	must(0, os.WriteFile(path, []byte(text), 0o700))
}

// newRegistry holds the image team/app:1. It also gives the test an empty home, with no login.
func newRegistry(t *testing.T) http.Handler {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("DOCKER_CONFIG", os.Getenv("HOME"))
	handler := memory.New(memory.Logger(log.New(io.Discard, "", 0)))
	must(0, remote.Write(must(name.NewTag(serve(t, handler.ServeHTTP)+"/team/app:1")), must(random.Image(100, 1))))
	return handler
}

func serve(t *testing.T, h http.HandlerFunc) (host string) {
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func newClient(info string) *Client {
	return must(NewClient(transport.Backoff{Duration: time.Millisecond, Steps: 3}, func() []byte { return []byte(info) }))
}

// pull reads the manifest of team/app:1 and its layer.
func pull(t *testing.T, c *Client, host string) error {
	ref := must(name.NewTag(host + "/team/app:1"))
	body, err := c.Manifest(t.Context(), ref)
	if err != nil {
		return err
	}
	layer, err := c.Blob(t.Context(), ref.Context(), must(v1.ParseManifest(bytes.NewReader(body))).Layers[0].Digest)
	if err != nil {
		return err
	}
	defer layer.Close()
	_, err = io.Copy(io.Discard, layer)
	return err
}

func TestBadLoginDoesNotHideAPublicImage(t *testing.T) {
	for login, config := range map[string]string{
		"expired":        `{"auths": {"HOST": {"username": "user", "password": "expired"}}}`,
		"helper fails":   `{"credsStore": "expired"}`,
		"helper is gone": `{"credsStore": "gone"}`,
	} {
		t.Run(login, func(t *testing.T) {
			images := newRegistry(t)
			var anonymous atomic.Int64 // the token service's status for a stranger
			host := serve(t, func(w http.ResponseWriter, r *http.Request) {
				switch auth := r.Header.Get("Authorization"); {
				case r.URL.Path == "/token" && auth != "":
					w.WriteHeader(http.StatusUnauthorized)
				case r.URL.Path == "/token":
					w.WriteHeader(int(anonymous.Load()))
					fmt.Fprint(w, `{"token": "public"}`)
				case auth != "Bearer public":
					w.Header().Set("WWW-Authenticate", `Bearer realm="http://`+r.Host+`/token",service="test"`)
					w.WriteHeader(http.StatusUnauthorized)
				default:
					images.ServeHTTP(w, r)
				}
			})
			write(os.ExpandEnv("$HOME/config.json"), strings.ReplaceAll(config, "HOST", host))
			write(os.ExpandEnv("$HOME/docker-credential-expired"), "#!/bin/sh\necho log in again\nexit 1\n")
			t.Setenv("PATH", os.ExpandEnv("$HOME:$PATH"))
			for _, status := range []int{200, 403, 500} {
				anonymous.Store(int64(status))
				err := pull(t, newClient(""), host)
				if (err == nil) != (status == 200) || Refused(err) != (status == 403 && login == "expired") {
					t.Errorf("where a stranger gets %d: %v", status, err)
				}
			}
		})
	}
}

func TestMirrorsComeFirstAndTheRegistryLast(t *testing.T) {
	full, empty := serve(t, newRegistry(t).ServeHTTP), serve(t, http.NotFound)
	var hangUps atomic.Int64
	broken := serve(t, func(http.ResponseWriter, *http.Request) { hangUps.Add(1); panic(http.ErrAbortHandler) })
	info := func(registry, last string) string {
		return fmt.Sprintf(`{"registries": {"search": ["docker.io"], %q: {"Mirrors": [{"Location": %q}, {"Location": %q}]}}}`, registry, broken, last)
	}
	if err := pull(t, newClient(info(full, empty)), full); err != nil {
		t.Errorf("past two mirrors that lack the image: %v", err)
	}
	c := newClient(info(empty, full))
	if err := pull(t, c, empty); err != nil {
		t.Errorf("from the second mirror: %v", err)
	}
	before := hangUps.Load()
	if err := pull(t, c, empty); err != nil || before == 0 || hangUps.Load() != before {
		t.Errorf("a mirror that is down was asked %d and then %d times: %v", before, hangUps.Load(), err)
	}
	if err := pull(t, c.Public(), empty); !Refused(err) {
		t.Errorf("only a mirror has the image, and a stranger got %v", err)
	}
}

func TestLocate(t *testing.T) {
	const (
		docker = `{"RegistryConfig": {"Mirrors": ["https://m.test/", "http://n.test:5000/hub"]}}`
		podman = `{"registries": {
			"a.test": {"Location": "a.test", "Mirrors": [{"Location": "m.test/a"}], "MirrorByDigestOnly": true},
			"a.test/team": {"Location": "b.test/moved", "Mirrors": [{"Location": "m.test/t", "PullFromMirror": "tag-only"}]}}}`
	)
	digest := "@sha256:" + strings.Repeat("a", 64)
	for _, tc := range []struct{ info, ref, want string }{
		{docker, "app:1", "m.test/library/app:1 n.test:5000/hub/library/app:1 docker.io/library/app:1"},
		{docker, "a.test/app:1", "a.test/app:1"},
		{podman, "a.test/teams/app:1", "a.test/teams/app:1"},
		{podman, "a.test/app" + digest, "m.test/a/app" + digest + " a.test/app" + digest},
		{podman, "a.test/team/app:1", "m.test/t/app:1 b.test/moved/app:1"},
		{podman, "a.test/team/app" + digest, "b.test/moved/app" + digest},
		{"no JSON", "app:1", "docker.io/library/app:1"},
	} {
		mirrors, origin := parseSettings([]byte(tc.info)).locate(must(name.ParseReference(tc.ref)))
		if got := slices.Concat(mirrors, []string{origin}); !slices.Equal(got, strings.Fields(tc.want)) {
			t.Errorf("%s is at %q, want %s", tc.ref, got, tc.want)
		}
	}
}

func TestRegistriesAreTrustedAsTheEngineTrustsThem(t *testing.T) {
	server := httptest.NewUnstartedServer(newRegistry(t))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	host := server.Listener.Addr().String()
	for info, trusted := range map[string]bool{
		`{"RegistryConfig": {"InsecureRegistryCIDRs": ["10.0.0.0/8"]}}`:     false,
		`{"RegistryConfig": {"InsecureRegistryCIDRs": ["127.0.0.0/8"]}}`:    true,
		`{"RegistryConfig": {"IndexConfigs": {"HOST": {"Secure": false}}}}`: true,
		`{"registries": {"HOST": {"Location": "HOST", "Insecure": true}}}`:  true,
		`{"registries": {"HOST": {"Location": "HOST", "Insecure": false}}}`: false,
	} {
		if err := pull(t, newClient(strings.ReplaceAll(info, "HOST", host)), host); (err == nil) != trusted {
			t.Errorf("%s: got %v", info, err)
		}
	}
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	write(os.ExpandEnv("$HOME/.docker/certs.d/"+host+"/ca.crt"), string(authority))
	if err := pull(t, newClient(""), host); err != nil {
		t.Errorf("with its authority in certs.d: %v", err)
	}

	plain := newHosts(func() []byte { return []byte(`{"RegistryConfig": {"Mirrors": ["http://m.test"]}}`) })
	for ref, want := range map[string]string{"m.test/app:1": "http", "n.test/app:1": "https"} {
		if got := must(plain.parse(t.Context(), ref)).Context().Scheme(); got != want {
			t.Errorf("%s may use %s, want %s", ref, got, want)
		}
	}
}

// A limiter answers 429 with this Retry-After.
type limiter string

func (l limiter) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {string(l)}}, Body: http.NoBody}, nil
}

func TestRetryAfterIsObeyed(t *testing.T) {
	// The clock of synctest starts with the year 2000.
	for header, want := range map[string]time.Duration{"": 0, "20": 20 * time.Second, "Sat, 01 Jan 2000 00:00:30 GMT": 30 * time.Second, "3600": 0} {
		synctest.Test(t, func(t *testing.T) {
			start, limited := time.Now(), WithRetryAfter(limiter(header))
			var err error
			for _, address := range []string{"http://a.test", "http://b.test", "http://a.test"} {
				_, err = limited.RoundTrip(must(http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil))) //nolint:bodyclose // it has none
			}
			if got := time.Since(start); got != want || (err != nil) != (header == "3600") {
				t.Errorf("%q: waited %s, want %s; got %v", header, got, want, err)
			}
		})
	}
}

func TestRateLimitIsNoRefusal(t *testing.T) {
	newRegistry(t)
	host := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/v2/" {
			w.Header().Set("Retry-After", "3600")
			w.WriteHeader(http.StatusTooManyRequests)
		}
	})
	if err := pull(t, newClient(""), host); err == nil || Refused(err) || !strings.Contains(err.Error(), "limits requests") {
		t.Errorf("got %v", err)
	}
}

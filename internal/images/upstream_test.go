package images

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
)

// An origin is a registry on loopback whose answers a test can replace.
type origin struct {
	t        *testing.T
	server   *httptest.Server
	registry http.Handler
	host     string

	mu       sync.Mutex
	faults   map[string]http.HandlerFunc // by a part of the path
	requests []string
}

func newOrigin(t *testing.T) *origin {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	o := &origin{t: t, registry: registry.New(registry.Logger(log.New(io.Discard, "", 0))), faults: map[string]http.HandlerFunc{}}
	o.server = httptest.NewServer(o)
	t.Cleanup(o.server.Close)
	o.host = o.server.Listener.Addr().String()
	return o
}

func (o *origin) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	handler := o.registry
	o.mu.Lock()
	o.requests = append(o.requests, r.Method+" "+r.URL.Path)
	for part, fault := range o.faults {
		if fault != nil && strings.Contains(r.URL.Path, part) {
			handler = fault
		}
	}
	o.mu.Unlock()
	handler.ServeHTTP(w, r)
}

// fault answers for paths that contain part. Nil heals.
func (o *origin) fault(part string, h http.HandlerFunc) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.faults[part] = h
}

// count returns how many requests since the last push or reset contain part.
func (o *origin) count(part string) int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return strings.Count(strings.Join(o.requests, "\n"), part)
}

func (o *origin) reset() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.requests = nil
}

func (o *origin) push(tag string, what remote.Taggable) string {
	ref := o.host + "/" + tag
	check(o.t, must(remote.NewPusher()).Push(o.t.Context(), must(name.NewTag(ref)), what))
	o.reset()
	return ref
}

func (o *origin) requirePassword(password string) {
	o.fault("/", func(w http.ResponseWriter, r *http.Request) {
		if _, got, _ := r.BasicAuth(); got != password {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			http.Error(w, "refused "+got+" in "+r.Header.Get("Authorization"), http.StatusUnauthorized)
			return
		}
		o.registry.ServeHTTP(w, r)
	})
}

// login does what docker login does.
func (o *origin) login(password string) {
	dir := o.t.TempDir()
	auth := must(json.Marshal([]byte("user:" + password)))
	writeFile(o.t, dir, "config.json", fmt.Appendf(nil, `{"auths": {%q: {"auth": %s}}}`, o.host, auth))
	o.t.Setenv("DOCKER_CONFIG", dir)
}

func answer(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { http.Error(w, body, status) }
}

func TestUpstreamIsCachedAndTagsAreLookedUpOncePerRun(t *testing.T) {
	o, cache, img := newOrigin(t), t.TempDir(), newImage()
	ref := o.push("app:1", img)
	n := newNode(t, Options{CacheDir: cache})
	want := Image{Origin: "upstream", From: o.host, Digest: must(img.Digest()).String(), Config: must(img.ConfigName()).String()}
	if got := must(n.Resolve(t.Context(), ref)); got != want || o.count("/blobs/") != 0 {
		t.Errorf("got %+v after %d blobs, want %+v after none", got, o.count("/blobs/"), want)
	}
	n.wantImage(ref, img)
	nodeOf(t, n.store).wantImage(ref, img)
	if manifests, blobs := o.count("/manifests/"), o.count("/blobs/"); manifests != 1 || blobs != 3 {
		t.Errorf("two clusters cost %d manifests and %d blobs, want 1 and 3", manifests, blobs)
	}

	o.reset()
	newNode(t, Options{CacheDir: cache}).wantImage(ref, img)
	if heads, gets := o.count("HEAD /v2/app"), o.count("GET /v2/app"); heads != 1 || gets != 0 {
		t.Errorf("a warm run cost %d HEADs and %d GETs, want 1 and 0", heads, gets)
	}

	moved := newImage()
	o.push("app:1", moved)
	n.wantImage(ref, img)
	next := newNode(t, Options{CacheDir: cache})
	next.wantImage(ref, moved)
	next.wantImage(ref+"@"+want.Digest, img)
}

func TestOfflineFindsWhatWasPrefetched(t *testing.T) {
	o, cache, img := newOrigin(t), t.TempDir(), newImage()
	index := indexOf(map[string]v1.Image{runtime.GOARCH: img, "mips": newImage()})
	ref, onlyResolved := o.push("app:1", index), o.push("other:1", newImage())
	online := newNode(t, Options{CacheDir: cache})
	check(t, online.store.Mirror().Prefetch(t.Context(), ref))
	check(t, online.resolveError(onlyResolved))
	if got := o.count("/blobs/"); got != 3 {
		t.Errorf("fetched %d blobs, want this platform's 3", got)
	}

	o.reset()
	n := newNode(t, Options{CacheDir: cache, Offline: true})
	n.wantImage(ref+"@"+must(index.Digest()).String(), img)
	n.wantImage(ref, img)
	if got := must(n.Resolve(t.Context(), ref)); got.Origin != "cache" {
		t.Errorf("got %+v", got)
	}
	for _, absent := range []string{onlyResolved, o.host + "/app:2"} {
		err := n.resolveError(absent)
		wantError(t, err, "seatrial prepare")
		if !errors.Is(err, ErrMissing) {
			t.Errorf("%s: not ErrMissing", absent)
		}
	}
	if got := o.count("/"); got != 0 {
		t.Errorf("offline made requests: %q", o.requests)
	}
}

func TestDeletedTagLeavesTheCache(t *testing.T) {
	o, cache := newOrigin(t), t.TempDir()
	ref := o.push("app:1", newImage())
	check(t, newNode(t, Options{CacheDir: cache}).store.Mirror().Prefetch(t.Context(), ref))
	o.fault("/manifests/", answer(http.StatusNotFound, ""))
	for _, offline := range []bool{false, true} {
		if err := newNode(t, Options{CacheDir: cache, Offline: offline}).resolveError(ref); !errors.Is(err, ErrMissing) {
			t.Errorf("offline=%v: got %v", offline, err)
		}
	}
}

func TestMissingIsToldFromTrouble(t *testing.T) {
	for problem, tc := range map[string]struct {
		fault   http.HandlerFunc
		missing bool
	}{
		"401":                 {answer(401, ""), true},
		"403":                 {answer(403, ""), true},
		"404":                 {answer(404, ""), true},
		"NAME_UNKNOWN as 400": {answer(400, `{"errors": [{"code": "NAME_UNKNOWN"}]}`), true},
		"429":                 {answer(429, ""), false},
		"rate limit as 403":   {answer(403, `{"errors": [{"code": "TOOMANYREQUESTS"}]}`), false},
		"503":                 {answer(503, ""), false},
		"a login page":        {answer(200, "<html>"), false},
	} {
		t.Run(problem, func(t *testing.T) {
			o, img := newOrigin(t), newImage()
			ref := o.push("app:1", img)
			o.fault("/manifests/", tc.fault)
			n := newNode(t, Options{})
			if err := n.resolveError(ref); err == nil || errors.Is(err, ErrMissing) != tc.missing {
				t.Errorf("got %v, want missing=%v", err, tc.missing)
			}
			_, err := n.pull(ref)
			if tc.missing {
				wantError(t, err, "status 404")
			} else {
				wantError(t, err, "status 502")
				o.fault("/manifests/", nil)
				n.wantImage(ref, img)
			}
			if got := n.Troubles(); (len(got) == 0) != tc.missing || len(n.Troubles()) != 0 {
				t.Errorf("got troubles %q, or got them twice", got)
			}
		})
	}
}

func TestUnreachableAndSilentRegistriesAreInfrastructureErrors(t *testing.T) {
	closed, silent := newOrigin(t), newOrigin(t)
	closed.server.Close()
	silent.fault("/", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	n := newNode(t, Options{})
	n.store.upstream.idleTimeout = 200 * time.Millisecond
	for _, o := range []*origin{closed, silent} {
		if err := n.resolveError(o.host + "/app:1"); err == nil || errors.Is(err, ErrMissing) {
			t.Errorf("got %v", err)
		}
	}
}

func TestHungCredentialHelperIsAnInfrastructureError(t *testing.T) {
	o, dir := newOrigin(t), t.TempDir()
	ref := o.push("app:1", newImage())
	writeFile(t, dir, "config.json", []byte(`{"credsStore": "locked"}`))
	writeFile(t, dir, "docker-credential-locked", []byte("#!/bin/sh\nfor _ in $(seq 100); do [ -e \"$0\" ] || exit 1; sleep 0.1; done\n"))
	t.Setenv("DOCKER_CONFIG", dir)
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	n := newNode(t, Options{})
	n.store.upstream.idleTimeout = 200 * time.Millisecond
	wantError(t, n.resolveError(ref), "waiting for Docker's credential helper")
}

func TestOtherPlatformsOnlyIsMissing(t *testing.T) {
	ref := newOrigin(t).push("app:1", indexOf(map[string]v1.Image{"mips": newImage()}))
	err := newNode(t, Options{}).resolveError(ref)
	wantError(t, err, "linux/mips")
	if !errors.Is(err, ErrMissing) {
		t.Error("not ErrMissing")
	}
}

func TestThePlatformIsThatOfTheNodes(t *testing.T) {
	img := newImage()
	ref := newOrigin(t).push("app:1", indexOf(map[string]v1.Image{runtime.GOARCH: newImage(), "mips": img}))
	if got := must(newNode(t, Options{Arch: "mips"}).Resolve(t.Context(), ref)); got.Config != must(img.ConfigName()).String() {
		t.Errorf("got %+v", got)
	}
}

func TestImageOfAnotherArchitectureWithoutAnIndexIsNamed(t *testing.T) {
	o, n := newOrigin(t), newNode(t, Options{})
	for arch, troubles := range map[string]int{runtime.GOARCH: 0, "mips": 1} {
		img := must(mutate.ConfigFile(empty.Image, &v1.ConfigFile{OS: "linux", Architecture: arch}))
		n.wantImage(o.push("app:"+arch, img), img)
		if got := n.Troubles(); len(got) != troubles || troubles > 0 && !strings.Contains(got[0], "is built for mips") {
			t.Errorf("%s: got troubles %q", arch, got)
		}
	}
}

func TestUsesTheEnginesRegistryMirror(t *testing.T) {
	registry, mirror, img := newOrigin(t), newOrigin(t), newImage()
	mirror.push("app:1", img)
	info := fmt.Sprintf(`{"registries": {%q: {"Mirrors": [{"Location": %q}]}}}`, registry.host, mirror.host)
	engine := writeFile(t, t.TempDir(), "podman", fmt.Appendf(nil, "#!/bin/sh\n[ $1 = info ] && echo '%s'", info))
	newNode(t, Options{Engine: engine}).wantImage(registry.host+"/app:1", img)
}

func TestUsesTheUsersCredentials(t *testing.T) {
	const password = "canary-password"
	o, img := newOrigin(t), newImage()
	ref := o.push("private:1", img)
	o.requirePassword(password)
	if err := newNode(t, Options{}).resolveError(ref); !errors.Is(err, ErrMissing) {
		t.Errorf("without credentials: %v", err)
	}

	o.login("expired-" + password)
	wantError(t, newNode(t, Options{}).resolveError(ref), "refused REDACTED in Basic REDACTED")

	o.login(password)
	n := newNode(t, Options{})
	n.wantImage(ref, img)
	if err := n.resolveError(o.host + "/private:2"); err == nil || strings.Contains(err.Error(), password) {
		t.Errorf("got %v", err)
	}
}

func TestAnImageThatTookCredentialsMarksTheCache(t *testing.T) {
	o, img := newOrigin(t), newImage()
	ref := o.push("mine:1", img)
	o.login("password")
	for _, private := range []bool{false, true} {
		if private {
			o.requirePassword("password")
		}
		dir := t.TempDir()
		newNode(t, Options{CacheDir: dir}).wantImage(ref, img)
		if _, err := os.Stat(filepath.Join(dir, "images", "private")); (err == nil) != private {
			t.Errorf("private is %t, and the mark: %v", private, err)
		}
	}
}

func TestPodmansLoginCountsBesideDockersConfiguration(t *testing.T) {
	o, img := newOrigin(t), newImage()
	ref := o.push("private:1", img)
	o.requirePassword("password")
	o.login("password")
	t.Setenv("REGISTRY_AUTH_FILE", filepath.Join(os.Getenv("DOCKER_CONFIG"), "config.json"))
	t.Setenv("DOCKER_CONFIG", filepath.Dir(writeFile(t, t.TempDir(), "config.json", []byte("{}"))))
	newNode(t, Options{}).wantImage(ref, img)
}

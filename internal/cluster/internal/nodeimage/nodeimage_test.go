package nodeimage

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/engine"
	"github.com/seatrial/seatrial/internal/engine/enginetest"
	"github.com/seatrial/seatrial/internal/versions"
)

// docker has only the image that was last committed, and answers what kind's builder asks of its container.
const docker = `for last; do :; done
case $* in
info*) echo '{"ServerVersion": "28", "Architecture": "aarch64"}' ;;
"image inspect"*) grep -qsxF "$last" "$TMPDIR/committed" ;;
commit*) echo "$last" >"$TMPDIR/committed" ;;
*"cp /dev/stdin /kind/version") cat >"$TMPDIR/version" ;;
*"cat /etc/containerd/config.toml") echo 'sandbox_image = "pause:1"' ;;
esac`

func archiveOf(t *testing.T, files map[string]string) string {
	t.Helper()
	var b bytes.Buffer
	w := tar.NewWriter(&b)
	for name, text := range files {
		noHeader := w.WriteHeader(&tar.Header{Name: name, Size: int64(len(text))})
		if _, err := w.Write([]byte(text)); err != nil || noHeader != nil {
			t.Fatal(errors.Join(err, noHeader))
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

// A site is a registry with the tag v1.50.1, which refuses requests for v1.50.2, and has the server archive of v1.50.0-rc.1.
type site struct {
	*httptest.Server
	requests atomic.Int32
}

func newSite(t *testing.T) *site {
	files := map[string]string{"kubernetes/version": "v1.50.0-rc.1\n"}
	for _, program := range []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler", "kube-proxy"} {
		files["kubernetes/server/bin/"+program+".tar"] = archiveOf(t, map[string]string{"repositories": `{"` + program + `": {"1": "0"}}`})
	}
	archive := archiveOf(t, files)
	s := &site{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		switch r.URL.Path {
		case "/v2/":
		case "/v2/node/manifests/v1.50.1":
			w.Header().Set("Content-Type", "application/vnd.oci.image.index.v1+json")
			w.Header().Set("Content-Length", "2")
			w.Header().Set("Docker-Content-Digest", "sha256:"+strings.Repeat("0", 64))
		case "/v2/node/manifests/v1.50.2":
			w.WriteHeader(http.StatusForbidden)
		case "/v1.50.0-rc.1/kubernetes-server-linux-arm64.tar.gz":
			zipped := gzip.NewWriter(w)
			_, _ = zipped.Write([]byte(archive))
			_ = zipped.Close()
		default:
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *site) finder() *Finder {
	f := NewFinder()
	f.downloads = s.URL
	return f
}

func (s *site) release(version string) versions.Kubernetes {
	return versions.Kubernetes{Minor: 50, Version: version, Image: s.Listener.Addr().String() + "/node:" + version}
}

func TestAnUnpublishedImageIsBuiltAndKept(t *testing.T) {
	enginetest.Install(t, map[string]string{engine.Docker: docker})
	s := newSite(t)
	const want = "localhost/seatrial/node:v1.50.0-rc.1"
	if got, err := s.finder().Find(t.Context(), cluster.Options{}, s.release("v1.50.0-rc.1")); got != want || err != nil {
		t.Fatalf("got %s, %v", got, err)
	}
	if version, err := os.ReadFile(filepath.Join(os.TempDir(), "version")); string(version) != "v1.50.0-rc.1" {
		t.Errorf("the image has the version %q: %v", version, err)
	}
	s.requests.Store(0)
	if got, err := s.finder().Find(t.Context(), cluster.Options{}, s.release("v1.50.0-rc.1")); got != want || s.requests.Load() > 0 {
		t.Errorf("a later run gets %s, %v, with %d requests", got, err, s.requests.Load())
	}
}

func TestOnlyAnUnpublishedImageIsBuilt(t *testing.T) {
	enginetest.Install(t, map[string]string{engine.Docker: docker})
	s := newSite(t)
	for _, o := range []cluster.Options{{Offline: true}, {NodeImage: "mine:{version}"}} {
		release := s.release("v1.50.0-rc.1")
		if got, err := s.finder().Find(t.Context(), o, release); got != o.Image(release) || s.requests.Load() > 0 {
			t.Errorf("%+v gives %s, %v, with %d requests", o, got, err, s.requests.Load())
		}
	}
	for _, release := range []versions.Kubernetes{s.release("v1.50.1"), s.release("v1.50.2"), s.release("v1.50.0@sha256:0")} {
		if got, err := s.finder().Find(t.Context(), cluster.Options{}, release); got != release.Image {
			t.Errorf("%s gives %s, %v", release.Version, got, err)
		}
	}
}

func TestWhatCannotBeBuiltIsTriedOnce(t *testing.T) {
	for want, engines := range map[string]map[string]string{"--k8s 1.50.0-rc.0": {engine.Docker: docker}, "needs Docker": nil} {
		t.Run(want, func(t *testing.T) {
			enginetest.Install(t, engines)
			s := newSite(t)
			f := s.finder()
			for range 2 {
				s.requests.Store(0)
				if _, err := f.Find(t.Context(), cluster.Options{}, s.release("v1.50.0")); err == nil || !strings.Contains(err.Error(), want) {
					t.Errorf("the error is %v", err)
				}
			}
			if s.requests.Load() > 0 {
				t.Error("it was tried again")
			}
		})
	}
}

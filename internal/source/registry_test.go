package source

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/seatrial/seatrial/internal/spec"
)

func TestRegistryCharts(t *testing.T) {
	var private, corrupt atomic.Bool
	handler := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	srv := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch _, password, _ := r.BasicAuth(); {
		case private.Load() && password != "canary":
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			respond("refused "+password)(w, r)
		case corrupt.Load() && strings.Contains(r.URL.Path, "/blobs/"):
			respond("other")(w, r)
		default:
			handler.ServeHTTP(w, r)
		}
	})
	host := srv.Listener.Addr().String()
	push := func(tag string, mediaType types.MediaType) string {
		img := must(mutate.AppendLayers(empty.Image, static.NewLayer([]byte(tag), mediaType)))
		check(t, remote.Write(must(name.NewTag(host+"/charts/app:"+tag)), img, remote.WithContext(t.Context())))
		return must(img.Digest()).String()
	}
	digests := map[string]string{}
	for _, tag := range []string{"1.9.0", "v1.10.0", "1.2.0_b1", "2.0.0-rc.1", "20240101"} {
		digests[tag] = push(tag, "application/vnd.cncf.helm.chart.content.v1.tar+gzip")
	}
	push("0.0.1", types.OCILayer)
	private.Store(true)

	url, config := "oci://"+host+"/charts/app", t.TempDir()
	t.Setenv("HOME", t.TempDir())
	t.Setenv("DOCKER_CONFIG", config)
	f := open(t, Options{})
	wantFailure(t, f, spec.Source{URL: url}, "401")
	login := func(password string) {
		writeFiles(t, config, map[string]string{"config.json": fmt.Sprintf(`{"auths": {%q: {"auth": %s}}}`, host, must(json.Marshal([]byte("user:"+password))))})
	}
	login("expired-canary")
	wantFailure(t, f, spec.Source{URL: url}, "refused REDACTED")
	login("canary")

	for version, want := range map[string]string{"": "v1.10.0", "1.10.0": "v1.10.0", "v1.9.0": "1.9.0", "<1.10": "1.9.0", "1.2.0+b1": "1.2.0+b1"} {
		got := wantFile(t, f, spec.Source{URL: url, Version: version}, strings.ReplaceAll(want, "+", "_"))
		if got.Name != url+" "+want || got.Version != want || !strings.HasSuffix(got.Path, ".tgz") {
			t.Errorf("%q: got %+v", version, got)
		}
	}
	wantFile(t, f, spec.Source{URL: url + ":2.0.0-rc.1"}, "2.0.0-rc.1")
	wantFile(t, f, spec.Source{URL: url + "@" + digests["1.9.0"]}, "1.9.0")
	index := serve(t, respond(fmt.Sprintf(`entries: {app: [{version: 1.9.0, urls: ["%s:1.9.0"]}]}`, url)))
	wantFile(t, f, spec.Source{Repo: index.URL, Chart: "app"}, "1.9.0")

	wantFailure(t, f, spec.Source{URL: url, Version: "3.0.0"}, "no version matches")
	wantFailure(t, f, spec.Source{URL: url, Version: "0.0.1"}, "not a Helm chart")
	wantFailure(t, f, spec.Source{URL: "oci://user:canary@" + host + "/charts/app"}, "docker login")
	corrupt.Store(true)
	wantFailure(t, open(t, Options{}), spec.Source{URL: url}, "checksum")
}

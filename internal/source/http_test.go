package source

import (
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/seatrial/seatrial/internal/spec"
)

func TestDownloadsAreKeptAsTheyCame(t *testing.T) {
	for _, tc := range []struct{ path, body, file string }{
		{"/all.yaml", "\ufeffkind: Namespace\r\n", "all.yaml"},
		{"/blob/main/all.yaml", "<!DOCTYPE html>", "all.yaml"},
		{"/install.json?raw=1", "{}", "install.json.yaml"},
		{"/..%2F..%2Fa%20b", "", "a_b.yaml"},
		{"", "text", "source.yaml"},
		{"/app-1.0.0.tgz", gzipped("chart"), "app-1.0.0.tgz"},
		{"/download", gzipped("chart"), "download.tgz"},
	} {
		srv := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if strings.HasSuffix(r.URL.Path, ".tgz") {
				w.Header().Set("Content-Encoding", "gzip")
			}
			respond(tc.body)(w, r)
		})
		if got := wantFile(t, open(t, Options{}), spec.Source{URL: srv.URL + tc.path}, tc.body); filepath.Base(got.Path) != tc.file {
			t.Errorf("%s is kept as %s, want %s", tc.path, got.Path, tc.file)
		}
	}
}

func TestBrokenDownloadsAreNeverKept(t *testing.T) {
	chart := gzipped(strings.Repeat("chart", 100))
	half := func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Length", "100")
		respond(chart[:10])(w, r)
		_ = http.NewResponseController(w).Flush()
	}
	for want, handler := range map[string]http.HandlerFunc{
		"404 Not Found":         http.NotFound,
		"429 Too Many Requests": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTooManyRequests) },
		"cut off after 10":      half,
		"within the limit":      func(w http.ResponseWriter, r *http.Request) { half(w, r); <-r.Context().Done() },
		"larger than the limit": respond(strings.Repeat("x", 2<<20)),
		"the limit of 1 MiB": func(w http.ResponseWriter, r *http.Request) { // said in advance, and refused at once
			w.Header().Set("Content-Length", "2000000")
			respond(chart)(w, r)
		},
		"cut off or corrupt":  respond(chart[:len(chart)-4] + "xxxx"),
		"not a chart archive": respond("<!DOCTYPE html>"),
	} {
		t.Run(want, func(t *testing.T) {
			f := open(t, Options{})
			f.limits.file = 1 << 20
			if want == "within the limit" {
				f.limits.time = 200 * time.Millisecond
			}
			wantFailure(t, f, spec.Source{URL: serve(t, handler).withUser() + "/app.tgz?token=canary"}, want)
			if left := must(filepath.Glob(f.cache.Path("*", "*"))); len(left) > 0 {
				t.Errorf("left %q", left)
			}
		})
	}
}

func TestPassingFailureIsRetried(t *testing.T) {
	var failed atomic.Bool
	srv := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if !failed.Swap(true) {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		respond("text")(w, r)
	})
	wantFile(t, open(t, Options{}), spec.Source{URL: srv.URL}, "text")
}

func TestCredentialsAreUsedAndNotReported(t *testing.T) {
	srv := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		respond(password+" "+r.URL.Query().Get("token"))(w, r)
	})
	s := spec.Source{URL: srv.withUser() + "/a.yaml?token=canary"}
	if got, want := wantFile(t, open(t, Options{}), s, "canary canary").Name, srv.URL+"/a.yaml?token=[redacted]"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	srv.Close()
	wantFailure(t, open(t, Options{}), s, "refused")
	wantFailure(t, open(t, Options{}), spec.Source{URL: srv.withUser() + "/%zz"}, "not a valid URL")
	wantFailure(t, open(t, Options{Offline: true}), spec.Source{URL: "https://canary:can/ary-canary@example.test/a"}, "example.test/a")
	wantFailure(t, open(t, Options{Offline: true}), spec.Source{URL: "https://canary:/canary@example.test/a"}, "example.test/a")
}

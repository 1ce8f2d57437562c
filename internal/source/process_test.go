package source

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/seatrial/seatrial/internal/spec"
)

// otherRun is the main function of a second process, which prints what it fetched.
func otherRun(address, cache string, small bool) (status int) {
	if small { // a write then fails as it does on a full disk
		must(0, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 10, Max: 1 << 10}))
	}
	local, err := must(Open(Options{CacheDir: cache})).Fetch(context.Background(), spec.Source{URL: address})
	if err != nil {
		fmt.Print(err)
		return 1
	}
	must(os.Stdout.Write(must(os.ReadFile(local.Path))))
	return 0
}

func fetchInProcess(t *testing.T, address, cache, disk string) (string, error) {
	cmd := exec.CommandContext(t.Context(), must(os.Executable()), cache, disk)
	cmd.Env = append(os.Environ(), "TEST_RUN_URL="+address)
	out, err := cmd.Output()
	return string(out), err
}

func TestFullDiskLeavesNothingHalfWritten(t *testing.T) {
	srv, cache := serve(t, respond(strings.Repeat("x", 1<<20))), t.TempDir()
	if out, err := fetchInProcess(t, srv.URL, cache, "small"); err == nil || !strings.Contains(out, "writing to the cache "+cache) {
		t.Errorf("got %.200q, %v", out, err)
	}
	if left := must(filepath.Glob(filepath.Join(cache, "sources/*/*"))); len(left) > 0 {
		t.Errorf("left %q", left)
	}
}

func TestProcessesShareACache(t *testing.T) {
	half, cache := strings.Repeat("x", 1<<20), t.TempDir()
	var both sync.WaitGroup
	both.Add(2)
	srv := serve(t, func(w http.ResponseWriter, r *http.Request) {
		respond(half)(w, r)
		both.Done()
		both.Wait()
		respond(half)(w, r)
	})
	var g errgroup.Group
	for range 2 {
		g.Go(func() error {
			out, err := fetchInProcess(t, srv.URL, cache, "large")
			if out != half+half {
				t.Errorf("got %d bytes: %.200s", len(out), out)
			}
			return err
		})
	}
	check(t, g.Wait())
	wantFile(t, open(t, Options{CacheDir: cache, Offline: true}), spec.Source{URL: srv.URL}, half+half)
}

func TestHomeIsLeftAlone(t *testing.T) {
	git, _ := newRepository(t)
	repo := serve(t, func(w http.ResponseWriter, r *http.Request) {
		respond(map[string]string{"/index.yaml": "entries: {../../app: [{version: 1.0.0, urls: [app.tgz]}]}", "/app.tgz": gzipped("chart")}[r.URL.Path])(w, r)
	})
	home := t.TempDir()
	for _, name := range []string{"HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "HELM_CACHE_HOME", "HELM_CONFIG_HOME"} {
		t.Setenv(name, home)
	}
	f := open(t, Options{})
	wantFile(t, f, spec.Source{Git: git, Dir: "chart/values"}, "new")
	if got := wantFile(t, f, spec.Source{Repo: repo.URL, Chart: "../../app"}, gzipped("chart")); got.Path != f.cache.filePath(got.Digest, filepath.Base(got.Path)) {
		t.Errorf("the chart's name led to %s", got.Path)
	}
	if left := must(os.ReadDir(home)); len(left) > 0 {
		t.Errorf("wrote %v", left)
	}
}

func FuzzRedact(f *testing.F) {
	f.Add("user", "p@ss", "path")
	f.Fuzz(func(t *testing.T, user, password, path string) {
		address := url.URL{Scheme: "https", User: url.UserPassword(user, password+"canary"), Host: "example.test", Path: "/" + path, RawQuery: "token=canary"}
		if got := publicName(canonical(spec.Source{URL: address.String()})); strings.Contains(got, "canary") && !strings.Contains(path, "canary") {
			t.Errorf("%s is named %s", &address, got)
		}
	})
}

package source

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/seatrial/seatrial/internal/spec"
)

// newRepository returns a repository whose file chart/values holds "old" at tag v1 and "new" on main.
func newRepository(t *testing.T) (url, oldCommit string) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	dir := t.TempDir()
	git := func(args ...string) string {
		cmd := exec.CommandContext(t.Context(), "git", append([]string{"-C", dir, "-c", "user.name=Test", "-c", "user.email=test@example.test"}, args...)...)
		cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("git %s: %v: %s", args, err, out)
		}
		return strings.TrimSpace(string(out))
	}
	git("init", "--initial-branch=main")
	git("config", "uploadpack.allowFilter", "true")
	outside := writeFiles(t, t.TempDir(), map[string]string{"private": "text"})
	writeFiles(t, dir, map[string]string{"chart/values": "old", "chart/crds": "-> ../bases", "bases/crd": "crd", "leaky/link": "-> " + outside})
	git("add", ".")
	git("commit", "-m", "old")
	git("tag", "-a", "-m", "v1", "v1")
	writeFiles(t, dir, map[string]string{"chart/values": "new"})
	git("commit", "-am", "new")
	return "file://" + dir, git("rev-parse", "v1^{commit}")
}

func TestGitRefs(t *testing.T) {
	url, commit := newRepository(t)
	t.Setenv("GIT_INDEX_FILE", filepath.Join(t.TempDir(), "absent", "index")) // as in a hook
	cache := t.TempDir()
	refs := map[string]string{"": "new", "main": "new", "v1": "old", commit: "old", commit[:7]: "old"}
	for ref, want := range refs {
		s := spec.Source{Git: url, Ref: ref, Dir: "chart/values"}
		wantFile(t, open(t, Options{}), s, want)
		wantFile(t, open(t, Options{CacheDir: cache}), s, want)
	}
	check(t, os.RemoveAll(strings.TrimPrefix(url, "file://")))
	for ref, want := range refs {
		wantFile(t, open(t, Options{CacheDir: cache, Offline: !commitLike.MatchString(ref)}), spec.Source{Git: url, Ref: ref, Dir: "chart/values"}, want)
	}
}

func TestGitKeepsTheWholeTree(t *testing.T) {
	url, _ := newRepository(t)
	cache, s := t.TempDir(), spec.Source{Git: url, Ref: "v1", Dir: "chart"}
	var g errgroup.Group
	for range 3 {
		f := open(t, Options{CacheDir: cache})
		g.Go(func() error { _, err := f.Fetch(t.Context(), s); return err })
	}
	check(t, g.Wait())
	local := must(open(t, Options{CacheDir: cache, Offline: true}).Fetch(t.Context(), s))
	check(t, os.Remove(filepath.Join(local.Path, "../bases/crd")))
	wantFailure(t, open(t, Options{CacheDir: cache, Offline: true}), s, "damaged")

	if got := must(open(t, Options{CacheDir: cache}).Fetch(t.Context(), s)); got != local {
		t.Errorf("got %+v, want %+v", got, local)
	}
	must(os.Stat(filepath.Join(local.Path, "crds/crd")))
	if _, err := os.Stat(filepath.Join(local.Path, "../.git")); err == nil {
		t.Error("the tree has git's own files")
	}
}

func TestBuiltFromStandsInForACommitOrBranch(t *testing.T) {
	url, commit := newRepository(t)
	repo := serve(t, http.NotFound)
	for ref, want := range map[string]string{"main": "new", commit[:7]: "old"} {
		s := spec.Source{Repo: repo.URL, Chart: "app", Version: ref, BuiltFrom: &spec.Source{Git: url, Ref: ref, Dir: "chart/values"}}
		wantFile(t, open(t, Options{}), s, want)
	}
	s := spec.Source{Repo: repo.URL, Chart: "app", Version: "1.0.0", BuiltFrom: &spec.Source{Git: url, Ref: "v1", Dir: "chart"}}
	wantFailure(t, open(t, Options{}), s, "404")
}

func TestBadGitSources(t *testing.T) {
	url, _ := newRepository(t)
	private := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
		w.WriteHeader(http.StatusUnauthorized)
	})
	f := open(t, Options{})
	for _, tc := range []struct {
		source spec.Source
		want   string
	}{
		{spec.Source{Git: "--version"}, "cannot start with a dash"},
		{spec.Source{Git: "ext::true"}, "not allowed"},
		{spec.Source{Git: url, Ref: "--version"}, "not a tag, branch or commit"},
		{spec.Source{Git: url, Ref: "main:other"}, "not a tag, branch or commit"},
		{spec.Source{Git: url, Ref: "v2"}, "v2"},
		{spec.Source{Git: url, Ref: "0000000"}, "has no commit 0000000"},
		{spec.Source{Git: url, Dir: "../.."}, "outside the repository"},
		{spec.Source{Git: url, Dir: "absent"}, "has no absent"},
		{spec.Source{Git: url, Dir: "leaky"}, "leaky/link is a link that leads out"},
		{spec.Source{Git: url, Dir: "leaky/link/private"}, "leads out"},
		{spec.Source{Git: private.URL + "/app"}, "git fetch"},
		{spec.Source{Git: private.withUser() + "/app"}, "git fetch"},
		{spec.Source{Git: strings.Replace(private.URL, "://", "://canary@", 1) + "/app"}, "git fetch"},
	} {
		wantFailure(t, f, tc.source, tc.want)
	}
	f.limits.git = 10
	wantFailure(t, f, spec.Source{Git: url, Dir: "chart"}, "larger than the limit")
	f.limits.time = 500 * time.Millisecond
	wantFailure(t, f, spec.Source{Git: serve(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }).URL}, "within the limit")
	if left := must(filepath.Glob(f.cache.Path("*", "*"))); len(left) > 0 {
		t.Errorf("left %q", left)
	}
}

func TestRepositoryOnThisMachineIsFetchedOffline(t *testing.T) {
	url, _ := newRepository(t)
	wantFile(t, open(t, Options{Offline: true}), spec.Source{Git: strings.TrimPrefix(url, "file://"), Ref: "v1", Dir: "chart/values"}, "old")
}

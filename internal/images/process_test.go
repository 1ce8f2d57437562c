package images

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"

	"golang.org/x/sync/errgroup"
)

// otherRun is the main function of a second process. On a small disk, a write fails as it does on a full one.
func otherRun(ref, cache string, small bool) error {
	if small {
		must(0, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 100 << 10, Max: 100 << 10}))
	}
	s := must(Open(Options{CacheDir: cache}))
	return errors.Join(s.Mirror().Prefetch(context.Background(), ref), s.Close())
}

func startRun(t *testing.T, ref, cache, disk string) (*exec.Cmd, *bytes.Buffer) {
	var out bytes.Buffer
	cmd := exec.CommandContext(t.Context(), must(os.Executable()), cache, disk)
	cmd.Env, cmd.Stderr = append(os.Environ(), "TEST_RUN_IMAGE="+ref), &out
	check(t, cmd.Start())
	return cmd, &out
}

func TestFullDiskLeavesNothingHalfWritten(t *testing.T) {
	big, dir := pushBig(newOrigin(t), 1<<20), t.TempDir()
	run, out := startRun(t, big.ref, dir, "small")
	if run.Wait() == nil || !strings.Contains(out.String(), "writing to the cache: write "+dir) {
		t.Errorf("got %q", out)
	}
	n := newNode(t, Options{CacheDir: dir})
	if _, err := os.Stat(n.store.cache.blobPath(big.digest)); err == nil || len(must(os.ReadDir(n.store.cache.Path("tmp")))) > 0 {
		t.Error("the download left a file in the cache")
	}
	n.wantImage(big.ref, big)
}

func TestProcessesShareACacheAndSurviveEachOther(t *testing.T) {
	o, dir := newOrigin(t), t.TempDir()
	big, release := pushBig(o, 1<<20), make(chan struct{})
	open := sync.OnceFunc(func() { close(release) })
	defer open()
	o.fault(big.digest.Hex, big.half(func(w http.ResponseWriter, _ *http.Request) {
		<-release
		_, _ = w.Write(big.layer[len(big.layer)/2:])
	}))
	var g errgroup.Group
	for range 2 {
		run, _ := startRun(t, big.ref, dir, "large")
		g.Go(run.Wait)
	}
	killed, _ := startRun(t, big.ref, dir, "large")
	n := newNode(t, Options{CacheDir: dir, Offline: true})
	eventually(t, "three downloads half done", func() bool {
		entries, _ := os.ReadDir(n.store.cache.Path("tmp")) // which may not be there yet
		var size int64
		for _, e := range entries {
			if info, err := e.Info(); err == nil {
				size += info.Size()
			}
		}
		return size >= 3<<19
	})
	check(t, killed.Process.Kill())
	wantError(t, killed.Wait(), "killed")
	if _, err := os.Stat(n.store.cache.blobPath(big.digest)); err == nil {
		t.Error("half a layer is in the cache")
	}
	open()
	check(t, g.Wait())
	n.wantImage(big.ref, big)
}

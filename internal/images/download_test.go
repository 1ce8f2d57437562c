package images

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"golang.org/x/sync/errgroup"

	"github.com/seatrial/seatrial/internal/cache"
)

// A bigImage is pushed to an origin and has one layer, which takes many reads.
type bigImage struct {
	v1.Image
	ref    string
	layer  []byte
	digest v1.Hash
}

func pushBig(o *origin, size int) bigImage {
	body := bytes.Repeat([]byte("0123456789abcdef"), size/16)
	layer := static.NewLayer(body, types.OCIUncompressedLayer)
	img := must(mutate.AppendLayers(empty.Image, layer))
	return bigImage{img, o.push("big:1", img), body, must(layer.Digest())}
}

// half sends half of the layer, and leaves the rest to then.
func (b bigImage) half(then http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Length", strconv.Itoa(len(b.layer)))
		_, _ = w.Write(b.layer[:len(b.layer)/2])
		_ = http.NewResponseController(w).Flush()
		then(w, r)
	}
}

func hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func TestBrokenDownloadsAreNeverUsed(t *testing.T) {
	for problem, tc := range map[string]struct {
		fault func(bigImage) http.HandlerFunc
		want  string
	}{
		"cut off": {func(b bigImage) http.HandlerFunc { return b.half(func(http.ResponseWriter, *http.Request) {}) }, "EOF"},
		"corrupt": {func(b bigImage) http.HandlerFunc {
			return b.half(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, len(b.layer)/2)) })
		}, "checksum"},
		"too long":     {func(b bigImage) http.HandlerFunc { return answer(200, string(b.layer)+"more") }, "longer"},
		"stalled":      {func(b bigImage) http.HandlerFunc { return b.half(hang) }, "stalled"},
		"endless":      {func(b bigImage) http.HandlerFunc { return b.half(hang) }, "not done within"},
		"rate-limited": {func(bigImage) http.HandlerFunc { return answer(429, "") }, "429"},
		"gone":         {func(bigImage) http.HandlerFunc { return answer(404, "") }, "404"},
	} {
		t.Run(problem, func(t *testing.T) {
			o, n := newOrigin(t), newNode(t, Options{})
			big := pushBig(o, 1<<20)
			must(n.get(big.ref, "blobs", must(n.manifest(big.ref)).blobs[0].Digest))
			switch problem {
			case "stalled":
				n.store.upstream.idleTimeout, n.store.upstream.blobTimeout = 500*time.Millisecond, 10*time.Second
			case "endless":
				n.store.upstream.idleTimeout, n.store.upstream.blobTimeout = 10*time.Second, 500*time.Millisecond
			}
			o.fault(big.digest.Hex, tc.fault(big))
			if _, err := n.pull(big.ref); err == nil {
				t.Fatal("the pull succeeded")
			}
			if got := n.Troubles(); len(got) != 1 || !strings.Contains(got[0], tc.want) {
				t.Errorf("got troubles %q, want one with %q", got, tc.want)
			}
			if err := n.store.Mirror().Prefetch(t.Context(), big.ref); err == nil || errors.Is(err, ErrMissing) {
				t.Errorf("Prefetch: %v", err)
			}
			if _, err := os.Stat(n.store.cache.blobPath(big.digest)); err == nil || len(must(os.ReadDir(n.store.cache.Path("tmp")))) > 0 {
				t.Error("the download left a file in the cache")
			}
			o.fault(big.digest.Hex, nil)
			n.store.upstream.idleTimeout, n.store.upstream.blobTimeout = time.Minute, time.Hour
			n.wantImage(big.ref, big)
		})
	}
}

func TestLastByteWaitsForTheDigest(t *testing.T) {
	c := cache.Dir(t.TempDir())
	dl := newDownload(filepath.Join(string(c), "blob"), 5)
	wantError(t, dl.fill(c, io.MultiReader(strings.NewReader("whole"), iotest.ErrReader(errors.New("checksum")))), "checksum")
	if dl.readable != 4 {
		t.Errorf("a node could read %d bytes of 5 before they were verified, want 4", dl.readable)
	}
}

func TestNodeReadsWhileTheDownloadRuns(t *testing.T) {
	o, n := newOrigin(t), newNode(t, Options{})
	big, release := pushBig(o, 1<<20), make(chan struct{})
	o.fault(big.digest.Hex, big.half(func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-release:
			_, _ = w.Write(big.layer[len(big.layer)/2:])
		case <-r.Context().Done():
		}
	}))
	must(n.manifest(big.ref))
	resp, err := http.DefaultClient.Do(n.request(t.Context(), http.MethodGet, big.ref, "blobs", big.digest.String()))
	check(t, err)
	must(io.CopyN(io.Discard, resp.Body, 1<<18))
	check(t, resp.Body.Close())

	eventually(t, "the request end", func() bool { return n.active.Load() == 0 })
	if other := nodeOf(t, n.store); !n.Busy() || other.Busy() {
		t.Errorf("Busy is %v here and %v for another cluster, want true and false", n.Busy(), other.Busy())
	}
	close(release)
	n.wantImage(big.ref, big)
	eventually(t, "the mirror idle", func() bool { return !n.Busy() })
	if got, troubles := o.count(big.digest.Hex), n.Troubles(); got != 1 || troubles != nil {
		t.Errorf("got %d downloads and troubles %q after a node hung up, want 1 and none", got, troubles)
	}
}

func TestNodeThatGivesUpOnSilenceIsTrouble(t *testing.T) {
	o, n := newOrigin(t), newNode(t, Options{})
	o.fault("/manifests/", hang)
	n.store.upstream.idleTimeout = 2 * time.Second
	ctx, cancel := context.WithTimeout(t.Context(), 1200*time.Millisecond)
	defer cancel()
	if _, _, err := send(n.request(ctx, http.MethodHead, o.host+"/app:1", "manifests", "1")); err == nil {
		t.Fatal("the request succeeded")
	}
	eventually(t, "a trouble", func() bool { return len(n.Troubles()) > 0 })
}

func TestCloseEndsDownloads(t *testing.T) {
	o, n := newOrigin(t), newNode(t, Options{})
	big := pushBig(o, 1<<20)
	o.fault(big.digest.Hex, big.half(hang))
	var g errgroup.Group
	g.Go(func() error { return n.store.Mirror().Prefetch(t.Context(), big.ref) })
	eventually(t, "the download start", func() bool { return o.count(big.digest.Hex) > 0 })
	check(t, n.store.Close())
	wantError(t, g.Wait(), "closed")
	if left := must(os.ReadDir(n.store.cache.Path("tmp"))); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}

func TestTwoRunsShareACache(t *testing.T) {
	o, cache := newOrigin(t), t.TempDir()
	big := pushBig(o, 1<<20)
	var g errgroup.Group
	for range 2 {
		run := newNode(t, Options{CacheDir: cache})
		for range 3 {
			n := nodeOf(t, run.store)
			g.Go(func() error { _, err := n.pull(big.ref); return err })
		}
	}
	check(t, g.Wait())
	if got := o.count(big.digest.Hex); got > 2 {
		t.Errorf("got %d downloads, want at most one a run", got)
	}
}

func TestDamagedCacheIsRepaired(t *testing.T) {
	o, cache := newOrigin(t), t.TempDir()
	big := pushBig(o, 1<<10)
	n := newNode(t, Options{CacheDir: cache})
	n.wantImage(big.ref, big)
	check(t, os.WriteFile(n.store.cache.blobPath(big.digest), make([]byte, len(big.layer)), 0o600))

	_, err := newNode(t, Options{CacheDir: cache, Offline: true}).pull(big.ref)
	wantError(t, err, "no sound copy")
	check(t, os.WriteFile(n.store.cache.blobPath(must(big.Digest())), []byte("{"), 0o600))
	newNode(t, Options{CacheDir: cache}).wantImage(big.ref, big)
}

func TestUnwritableCacheIsTrouble(t *testing.T) {
	ref := newOrigin(t).push("app:1", newImage())
	n := newNode(t, Options{CacheDir: writeFile(t, t.TempDir(), "file", nil)})
	_, err := n.pull(ref)
	wantError(t, err, "status 502")
	if got := n.Troubles(); len(got) != 1 || !strings.Contains(got[0], "writing to the cache") {
		t.Errorf("got troubles %q", got)
	}
}

func TestOpenSweepsOldPartialDownloads(t *testing.T) {
	dir := t.TempDir()
	old, fresh := writeFile(t, dir, "images/tmp/old", nil), writeFile(t, dir, "images/tmp/fresh", nil)
	check(t, os.Chtimes(old, time.Time{}, time.Now().Add(-48*time.Hour)))
	newNode(t, Options{CacheDir: dir})
	if got := must(filepath.Glob(filepath.Join(dir, "images/tmp/*"))); len(got) != 1 || got[0] != fresh {
		t.Errorf("left %q, want only the file that another run may be writing", got)
	}
}

func TestDownloadTakesBoundedMemory(t *testing.T) {
	o, n := newOrigin(t), newNode(t, Options{})
	big := pushBig(o, 32<<20)
	must(n.manifest(big.ref))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	resp, err := http.DefaultClient.Do(n.request(t.Context(), http.MethodGet, big.ref, "blobs", big.digest.String()))
	check(t, err)
	check(t, errors.Join(verify(t.Context(), resp.Body, big.digest), resp.Body.Close()))
	runtime.ReadMemStats(&after)
	if got := after.TotalAlloc - before.TotalAlloc; got > 8<<20 {
		t.Errorf("a layer of 32 MiB allocated %d MiB", got>>20)
	}
}

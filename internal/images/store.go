// Package images is the read-only registry mirror that cluster nodes pull everything through.
// It serves, in this order, overrides, image archives, and upstream registries cached on disk.
package images

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"golang.org/x/sync/semaphore"

	"github.com/seatrial/seatrial/internal/cache"
	"github.com/seatrial/seatrial/internal/engine"
	"github.com/seatrial/seatrial/internal/source/pull"
)

// ErrMissing marks an image that cannot be had: its reference is invalid, its registry refuses it or
// does not know it, it is not built for this platform, or, offline, it is in no archive and not cached.
// Every other error of this package is the host's, and says nothing about the add-on.
var ErrMissing = errors.New("image not available")

// Options configure a Store.
type Options struct {
	// Dirs are folders of image archives, or single archives. The first to hold a name wins.
	Dirs []string
	// CacheDir is Seatrial's cache.
	CacheDir string
	// Offline forbids all use of the network.
	Offline bool
	// Engine is the program that holds local builds and the settings for registries: "docker" or "podman". Empty means none.
	Engine string
	// Arch is the architecture of the nodes, such as "arm64". The default is that of this program.
	Arch string
}

// An Image says what a reference resolved to.
type Image struct {
	// Origin is "override", "archive", "upstream" or "cache".
	Origin string
	// From is the override's target, the archive's path or the registry's host.
	From string
	// Digest is that of the manifest or index that a node gets.
	Digest string
	// Config is the digest of the configuration for this platform, which is the image's ID on a node.
	Config string
}

// A Store holds the images of a run. It is safe for concurrent use.
type Store struct {
	engine   engine.Engine
	arch     arch
	room     int64 // for one archive on the cache's disk
	tasks    *tasks
	cache    imageCache
	upstream *upstream
	archived map[string][]*archivedImage // by full reference; not written after Open

	targets   cache.Memo[[]*archivedImage] // what each override's target holds on this machine
	published cache.Memo[publicAnswer]
	probes    cache.Memo[*resolved] // the probe image of each node image
	programs  cache.Memo[string]    // the folder of each node image

	extracting *semaphore.Weighted // each extraction takes a core, and an engine's export a gigabyte of disk

	mu    sync.Mutex
	files []io.Closer
}

// Open indexes the archives in o.Dirs. It reads no layer and dials nothing.
func Open(o Options) (*Store, error) {
	dir, err := cache.Open(o.CacheDir, "images")
	if err != nil {
		return nil, err
	}
	s := &Store{
		engine: engine.Engine{Program: o.Engine}, room: maxBytes, tasks: new(tasks), cache: imageCache{dir},
		archived: map[string][]*archivedImage{}, arch: arch(cmp.Or(o.Arch, runtime.GOARCH)), extracting: semaphore.NewWeighted(2),
	}
	s.tasks.ctx, s.tasks.cancel = context.WithCancelCause(context.Background())
	s.upstream = &upstream{
		tasks: s.tasks, arch: s.arch, cache: s.cache, idleTimeout: time.Minute, blobTimeout: time.Hour,
		images: cache.Memo[*resolved]{Final: ErrMissing}, downloads: map[v1.Hash]*download{},
	}
	if !o.Offline {
		if s.upstream.client, err = pull.NewClient(retryBackoff, s.engineInfo); err != nil {
			return nil, errors.Join(err, s.Close())
		}
	}
	for _, dir := range slices.Backward(o.Dirs) { // so that the first wins
		found := map[string][]*archivedImage{}
		if err := s.scan(dir, 0, found); err != nil {
			return nil, errors.Join(fmt.Errorf("--images: %w", err), s.Close())
		}
		maps.Copy(s.archived, found)
	}
	return s, nil
}

// Close ends all downloads and releases the archives.
func (s *Store) Close() error {
	s.tasks.stop()
	s.mu.Lock()
	defer s.mu.Unlock()
	var errs []error
	for _, f := range s.files {
		errs = append(errs, f.Close())
	}
	s.files = nil
	return errors.Join(errs...)
}

// localRegistry is the name under which images that are published nowhere go, such as Probe.
const localRegistry = "seatrial.local"

// resolve finds ref in an archive or upstream.
func (s *Store) resolve(ctx context.Context, ref name.Reference) (*resolved, error) {
	if imgs, ok := s.archived[ref.Name()]; ok {
		return oneBuild(ctx, imgs)
	}
	if ref.Context().RegistryStr() == localRegistry {
		return nil, fmt.Errorf("%w: it is in no --images archive, and %s has no upstream", ErrMissing, localRegistry)
	}
	return s.upstream.resolve(ctx, ref)
}

func (s *Store) closeLater(f io.Closer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files = append(s.files, f)
}

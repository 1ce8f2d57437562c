// Package images is the read-only registry mirror that cluster nodes pull everything through.
// It serves, in this order, overrides, image archives, and upstream registries cached on disk.
package images

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/google/go-containerregistry/pkg/name"
	"golang.org/x/sync/semaphore"
)

// ErrMissing marks an image that cannot be had: its reference is invalid, its registry refuses it or
// does not know it, it is not built for this platform, or, offline, it is in no archive and not cached.
// Every other error of this package is the lab's.
var ErrMissing = errors.New("image not available")

// Options configure a Store.
type Options struct {
	// Dirs are folders of image archives, or single archives. The first to hold a name wins.
	Dirs []string
	// CacheDir is Seatrial's cache. The default is "seatrial" in the user's cache folder.
	CacheDir string
	// Offline forbids all use of the network.
	Offline bool
	// Engine is the program that holds local builds: "docker" or "podman". Empty means none.
	Engine string
}

// An Image says what a reference resolved to.
type Image struct {
	// Origin is "override", "archive", "upstream" or "cache".
	Origin string
	// From is the override's target, the archive's path or the registry's host.
	From string
	// Digest is that of the manifest or index that a node gets.
	Digest string
}

// A Store holds the images of a run. It is safe for concurrent use.
type Store struct {
	engine   string
	room     int64 // for one archive on the cache's disk
	tasks    *tasks
	cache    cache
	upstream *upstream
	archived map[string]*archivedImage // by full reference; not written after Open

	targets memo[[]*archivedImage] // what each override's target holds on this machine

	published  memo[publication]
	programs   memo[string]        // the folder of each node image
	extracting *semaphore.Weighted // each extraction takes a core, and an engine's export a gigabyte of disk

	mu    sync.Mutex
	files []io.Closer
}

// Open indexes the archives in o.Dirs. It reads no layer and dials nothing.
func Open(o Options) (*Store, error) {
	if o.CacheDir == "" {
		dir, err := os.UserCacheDir()
		if err != nil {
			return nil, fmt.Errorf("finding the image cache: %w", err)
		}
		o.CacheDir = filepath.Join(dir, "seatrial")
	}
	dir, err := filepath.Abs(filepath.Join(o.CacheDir, "images"))
	if err != nil {
		return nil, fmt.Errorf("finding the image cache: %w", err)
	}
	s := &Store{
		engine:   o.Engine,
		room:     maxBytes,
		tasks:    newTasks(),
		cache:    cache(dir),
		archived: map[string]*archivedImage{},

		extracting: semaphore.NewWeighted(2),
	}
	s.cache.sweep()
	if s.upstream, err = newUpstream(s.tasks, s.cache, o.Offline); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	for _, dir := range o.Dirs {
		if err := s.scan(dir, 0); err != nil {
			return nil, errors.Join(fmt.Errorf("--images: %w", err), s.Close())
		}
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

// Prefetch puts the manifest and layers of ref for this platform into the cache, where an offline
// Store finds them. It does nothing for an image that an archive holds.
func (s *Store) Prefetch(ctx context.Context, ref string) error {
	return s.Mirror().Prefetch(ctx, ref)
}

// localRegistry is the name under which images that are published nowhere go, such as Probe.
const localRegistry = "seatrial.local"

// resolve finds ref, leaving overrides aside.
func (s *Store) resolve(ctx context.Context, ref name.Reference) (*resolved, error) {
	if ref.Name() == Probe {
		return resolveProbe(ctx)
	}
	if img, ok := s.archived[ref.Name()]; ok {
		return img.resolve(ctx)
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

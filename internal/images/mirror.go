package images

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	"golang.org/x/sync/errgroup"
)

// A Mirror is one cluster's view of a Store, and the http.Handler that its nodes pull from.
// It is safe for concurrent use.
type Mirror struct {
	store   *Store
	active  atomic.Int64
	offered offers
	node    atomic.Pointer[Node]

	mu        sync.Mutex
	overrides map[string]string // repository to target
	except    map[string]bool
	troubles  []string
}

// Mirror returns a new mirror with no overrides.
func (s *Store) Mirror() *Mirror { return &Mirror{store: s} }

// Override replaces the overrides. Each key of byName is a repository, in any spelling and with or
// without a tag. Its value is served for it at any tag: an archive, an image in the local engine
// or a remote image. The exact references in except stay as they are. Nil clears.
func (m *Mirror) Override(byName map[string]string, except []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.overrides = map[string]string{}
	m.except = map[string]bool{}
	for _, key := range slices.Sorted(maps.Keys(byName)) {
		if ref, err := parse(key); err == nil { // for any other key, SameName matches nothing either
			m.overrides[ref.Context().Name()] = byName[key]
		}
	}
	for _, ref := range validNames(except) {
		m.except[ref.Name()] = true
	}
}

// Resolve says what a pull of ref would get now. It fetches manifests only.
func (m *Mirror) Resolve(ctx context.Context, ref string) (Image, error) {
	r, err := m.resolve(ctx, ref)
	if err != nil {
		return Image{}, err
	}
	return r.Image, nil
}

// Prefetch puts the manifest and layers of ref for this platform into the cache, where an offline
// Store finds them. It does nothing for an image that an archive holds.
func (m *Mirror) Prefetch(ctx context.Context, ref string) error {
	r, err := m.resolve(ctx, ref)
	if err != nil {
		return err
	}
	repo, ok := r.content.(repository)
	if !ok {
		return nil
	}
	g, ctx := errgroup.WithContext(ctx)
	g.SetLimit(4)
	for _, d := range r.blobs() {
		g.Go(func() error {
			if err := context.Cause(ctx); err != nil {
				return err
			}
			return repo.join(d).await(ctx, d.Size)
		})
	}
	if err := g.Wait(); err != nil {
		return fmt.Errorf("%s: %w", ref, err)
	}
	return nil
}

// Busy reports whether a download or a transfer for this mirror's nodes is in flight.
func (m *Mirror) Busy() bool {
	return m.active.Load() > 0 || m.store.upstream.fetching(m.offered.includes)
}

func (m *Mirror) resolve(ctx context.Context, text string) (*resolved, error) {
	ref, err := parse(text)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrMissing, err)
	}
	var r *resolved
	if target, ok := m.target(ref); ok {
		r, err = m.resolveOverride(ctx, ref.Context(), target)
		if _, pinned := ref.(name.Digest); err == nil && pinned && r.Digest != ref.Identifier() {
			err = fmt.Errorf("--image %s cannot stand in for an image that is pinned by digest, because the node checks it; "+
				"install with a tag instead", target)
		}
	} else {
		r, err = m.resolveOriginal(ctx, ref)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", text, err)
	}
	return r, nil
}

// resolveOriginal finds ref, leaving overrides aside.
func (m *Mirror) resolveOriginal(ctx context.Context, ref name.Reference) (*resolved, error) {
	if ref.Name() == Probe {
		return m.store.resolveProbe(ctx, m.node.Load())
	}
	return m.store.resolve(ctx, ref)
}

func (m *Mirror) target(ref name.Reference) (string, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	target, ok := m.overrides[ref.Context().Name()]
	return target, ok && !m.except[ref.Name()] && ref.Name() != Probe
}

// AsksRegistry reports whether the mirror turns to a registry for an image. If not, one that it lacks may well exist.
func (m *Mirror) AsksRegistry(ref string) bool {
	return m.store.upstream.client != nil && !strings.HasPrefix(ref, localRegistry+"/")
}

const maxTroubles = 100

// Troubles returns the failures that were not the add-on's while serving nodes since the last call, each one once.
func (m *Mirror) Troubles() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	troubles := m.troubles
	m.troubles = nil
	return troubles
}

func (m *Mirror) trouble(err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.troubles) < maxTroubles && !slices.Contains(m.troubles, err.Error()) {
		m.troubles = append(m.troubles, err.Error())
	}
}

// failed records the end of a wait that began at start. A node that hangs up early is no trouble.
// One that hangs up after a long silence is, since containerd may time out before the mirror does.
func (m *Mirror) failed(ctx context.Context, repo string, start time.Time, err error) {
	long := m.store.upstream.idleTimeout / 4
	switch {
	case ctx.Err() == nil:
		m.trouble(err)
	case time.Since(start) > long:
		m.trouble(fmt.Errorf("%s: a node gave up after more than %s without data", repo, long))
	}
}

// checkArchitecture notes an image for another architecture that has no index to say so. A node pulls and starts it,
// and it then runs only if the host emulates that architecture. The configuration is left at any offset.
func (m *Mirror) checkArchitecture(repo string, config io.Reader) {
	var image struct{ Architecture arch }
	_ = json.NewDecoder(io.LimitReader(config, maxDocument)).Decode(&image) // the node judges a broken one
	if image.Architecture != "" && image.Architecture != m.store.arch {
		m.trouble(fmt.Errorf("the image %s is built for %s, and this host's architecture is %s", repo, image.Architecture, m.store.arch))
	}
}

// watched reports the read errors that http.ServeContent drops.
type watched struct {
	io.ReadSeeker
	report func(start time.Time, err error)
}

func (w watched) Read(p []byte) (int, error) {
	start := time.Now()
	n, err := w.ReadSeeker.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		w.report(start, err)
	}
	return n, err
}

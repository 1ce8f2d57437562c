package images

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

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

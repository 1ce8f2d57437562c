package images

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// A repository is the content of one upstream repository.
type repository struct {
	*upstream
	name name.Repository
}

func (r repository) resolveCached(ctx context.Context, ref name.Reference) (*resolved, error) {
	top := r.cache.lookup(ref)
	if top == nil {
		return nil, errNotCached
	}
	img, err := r.arch.descend(ctx, r, top, "cache", r.name.RegistryStr())
	if err != nil {
		return nil, err
	}
	for _, d := range img.blobs() {
		if !r.cache.has(d) {
			return nil, errNotCached
		}
	}
	return img, nil
}

func (r repository) manifest(ctx context.Context, digest v1.Hash) (*manifest, error) {
	if m := r.cache.manifest(digest); m != nil {
		return m, nil
	}
	if r.client == nil {
		return nil, errNotCached
	}
	return r.lookup(ctx, r.name.Digest(digest.String()))
}

func (r repository) blob(ctx context.Context, d v1.Descriptor) (io.ReadSeekCloser, error) {
	return r.join(d).follow(ctx)
}

// join returns the download of a blob, and starts it if there is none.
func (r repository) join(d v1.Descriptor) *download {
	r.mu.Lock()
	defer r.mu.Unlock()
	if dl, ok := r.downloads[d.Digest]; ok {
		if ended, err := dl.state(); !ended || err == nil && r.cache.has(d) {
			return dl
		}
	}
	dl := newDownload(r.cache.blobPath(d.Digest), d.Size)
	r.tasks.start(func(ctx context.Context) error { return r.obtain(ctx, d, dl) }, dl.end)
	r.downloads[d.Digest] = dl
	return dl
}

// obtain makes sure that the cache has a sound copy of a blob.
func (r repository) obtain(ctx context.Context, d v1.Descriptor, dl *download) error {
	f, err := os.Open(dl.path)
	if err == nil {
		if err = errors.Join(verify(ctx, f, d.Digest), f.Close()); err == nil && r.cache.has(d) {
			return nil
		}
	}
	if r.client == nil {
		return fmt.Errorf("the cache has no sound copy of %s, and --offline is set; `seatrial prepare` fetches it again", d.Digest)
	}
	return r.fetch(ctx, d, func(body io.Reader) error { return dl.fill(r.cache.Dir, body) })
}

// fetch gives read the body of a blob, which fails at its end unless the digest holds.
func (r repository) fetch(ctx context.Context, d v1.Descriptor, read func(io.Reader) error) (err error) {
	ctx, stop := withLimit(ctx, r.blobTimeout)
	defer stop()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(r.idleTimeout, func() { cancel(fmt.Errorf("stalled: no data for %s", r.idleTimeout)) })
	defer watchdog.Stop()
	defer func() {
		if err != nil && ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		if err != nil {
			err = fmt.Errorf("downloading %s from %s: %.400w", d.Digest, r.name.RegistryStr(), err)
		}
	}()

	if d.Size > maxBytes {
		return errTooLarge
	}
	body, err := r.client.Blob(ctx, r.name, d.Digest)
	if err != nil {
		return err
	}
	return errors.Join(read(timed{body, watchdog, r.idleTimeout}), body.Close())
}

// timed runs a watchdog while it waits for the network, and not while the disk is slow.
type timed struct {
	io.Reader
	watchdog    *time.Timer
	idleTimeout time.Duration
}

func (t timed) Read(p []byte) (int, error) {
	t.watchdog.Reset(t.idleTimeout)
	defer t.watchdog.Stop()
	return t.Reader.Read(p)
}

// fetching reports whether a blob is being downloaded.
func (u *upstream) fetching(wanted func(v1.Hash) bool) bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	for digest, dl := range u.downloads {
		if ended, _ := dl.state(); !ended && wanted(digest) {
			return true
		}
	}
	return false
}

package images

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/seatrial/seatrial/internal/cache"
)

// maxBytes bounds a layer, an unpacked archive and an engine's export.
const maxBytes = 32 << 30

var errTooLarge = fmt.Errorf("it is larger than the limit of %d GiB", maxBytes>>30)

// An imageCache keeps what came from upstream: blobs under their digest, and for each reference what it last named.
// Package layout is no substitute, since it rewrites one index.json, which concurrent runs cannot share.
type imageCache struct{ cache.Dir }

func (c imageCache) blobPath(digest v1.Hash) string { return c.Path(blobName(digest)) }

func (c imageCache) refPath(ref name.Reference) string {
	return c.Path("refs", fmt.Sprintf("%x", sha256.Sum256([]byte(ref.Name()))))
}

// has reports whether a blob is there, without reading it.
func (c imageCache) has(d v1.Descriptor) bool {
	info, err := os.Stat(c.blobPath(d.Digest))
	return err == nil && info.Size() == d.Size
}

// manifest returns nil for a manifest that is absent or damaged.
func (c imageCache) manifest(digest v1.Hash) *manifest {
	body, _ := os.ReadFile(c.blobPath(digest))
	if m, err := parseManifest(body); err == nil && m.digest == digest {
		return m
	}
	return nil
}

// lookup returns the manifest that ref named when it was last asked for, or nil.
func (c imageCache) lookup(ref name.Reference) *manifest {
	text, _ := os.ReadFile(c.refPath(ref))
	if digest, err := v1.NewHash(string(text)); err == nil {
		return c.manifest(digest)
	}
	return nil
}

// remember stores m as what ref names, and under its own digest in the same repository.
func (c imageCache) remember(ref name.Reference, m *manifest) error {
	if err := c.Write(c.blobPath(m.digest), m.body); err != nil {
		return err
	}
	digest := m.digest.String()
	return cmp.Or(c.Write(c.refPath(ref.Context().Digest(digest)), []byte(digest)), c.Write(c.refPath(ref), []byte(digest)))
}

func (c imageCache) forget(ref name.Reference) error {
	if err := os.Remove(c.refPath(ref)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// spool returns what fill writes, in a file that is gone once it is closed.
func (s *Store) spool(fill func(io.Writer) error) (*os.File, error) {
	f, err := s.cache.Scratch()
	if err != nil {
		return nil, err
	}
	w := &limitedWriter{file: f, room: s.room}
	if err := fill(w); err != nil {
		return nil, errors.Join(cmp.Or(w.err, err), f.Close())
	}
	return f, nil
}

// A limitedWriter writes a bounded amount to a file in the cache. It remembers why it stopped,
// which a command that writes to it would report only as a broken pipe.
type limitedWriter struct {
	file *os.File
	room int64
	err  error
}

func (w *limitedWriter) Write(p []byte) (int, error) {
	if w.room -= int64(len(p)); w.room < 0 {
		w.err = errTooLarge
		return 0, w.err
	}
	n, err := w.file.Write(p)
	w.err = cache.WriteError(err)
	return n, w.err
}

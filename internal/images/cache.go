package images

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/renameio/v2"
)

// A cache is the folder that keeps what came from upstream. Files appear in it by rename, whole,
// so several runs may share it. Only its owner can read it, since images may be private.
type cache string

func (c cache) blobPath(digest v1.Hash) string {
	return filepath.Join(string(c), "blobs", digest.Algorithm, digest.Hex)
}

func (c cache) refPath(ref name.Reference) string {
	return filepath.Join(string(c), "refs", fmt.Sprintf("%x", sha256.Sum256([]byte(ref.Name()))))
}

func (c cache) tempDir() string { return filepath.Join(string(c), "tmp") }

// has reports whether a blob is there, without reading it.
func (c cache) has(d v1.Descriptor) bool {
	info, err := os.Stat(c.blobPath(d.Digest))
	return err == nil && info.Size() == d.Size
}

// manifest returns nil for a manifest that is absent or damaged.
func (c cache) manifest(digest v1.Hash) *manifest {
	body, err := os.ReadFile(c.blobPath(digest))
	if err != nil {
		return nil
	}
	if m, err := parseManifest(body); err == nil && m.digest == digest {
		return m
	}
	return nil
}

// lookup returns the manifest that ref named when it was last asked for, or nil.
func (c cache) lookup(ref name.Reference) *manifest {
	text, err := os.ReadFile(c.refPath(ref))
	if err != nil {
		return nil
	}
	digest, err := v1.NewHash(string(text))
	if err != nil {
		return nil
	}
	return c.manifest(digest)
}

// remember stores m as what ref names, and under its own digest in the same repository.
func (c cache) remember(ref name.Reference, m *manifest) error {
	digest := m.digest.String()
	if err := c.write(c.blobPath(m.digest), m.body); err != nil {
		return err
	}
	if err := c.write(c.refPath(ref.Context().Digest(digest)), []byte(digest)); err != nil {
		return err
	}
	return c.write(c.refPath(ref), []byte(digest))
}

func (c cache) forget(ref name.Reference) error {
	if err := os.Remove(c.refPath(ref)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (c cache) write(path string, data []byte) error {
	f, err := c.create(path)
	if err != nil {
		return err
	}
	if _, err = f.Write(data); err == nil {
		err = f.CloseAtomicallyReplace()
	}
	return errors.Join(unwritten(err), f.Cleanup())
}

func (c cache) create(path string) (*renameio.PendingFile, error) {
	for _, dir := range []string{c.tempDir(), filepath.Dir(path)} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return nil, unwritten(err)
		}
	}
	f, err := renameio.NewPendingFile(path, renameio.WithTempDir(c.tempDir()), renameio.WithPermissions(0o600))
	return f, unwritten(err)
}

// unwritten marks a failure of the disk, such as a full one, which would read like that of a download.
func unwritten(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("writing to the cache: %w", err)
}

// sweep removes the partial downloads of killed runs. It is best effort: the cache may be read-only.
func (c cache) sweep() {
	entries, err := os.ReadDir(c.tempDir())
	if err != nil {
		return
	}
	for _, e := range entries {
		if info, err := e.Info(); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			_ = os.RemoveAll(filepath.Join(c.tempDir(), e.Name()))
		}
	}
}

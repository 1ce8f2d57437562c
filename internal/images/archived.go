package images

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"sync"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/seatrial/seatrial/internal/cache"
)

// An archive is the content of one file or folder.
type archive struct {
	from  string
	files members
	tasks *tasks
	arch  arch
	saved []savedImage // manifest.json

	digests cache.Memo[v1.Hash]   // of each member that was hashed
	images  cache.Memo[*resolved] // by archivedImage.id
	paths   sync.Map              // from a digest to its member, for blobs that are not stored under their digest
}

// An archivedImage is an entry in an archive's table of contents.
type archivedImage struct {
	archive *archive
	id      string // the same for entries that are one image
	names   []name.Reference
	digest  string // empty if the archive keeps no manifest
	load    func(context.Context) (*manifest, error)
}

func namedIn(imgs []*archivedImage) func(name.Reference) bool {
	return func(ref name.Reference) bool {
		return slices.ContainsFunc(imgs, func(img *archivedImage) bool {
			return slices.ContainsFunc(img.names, func(n name.Reference) bool { return n.Name() == ref.Name() })
		})
	}
}

func (img *archivedImage) resolve(ctx context.Context) (*resolved, error) {
	a := img.archive
	r, err := share(ctx, a.tasks, &a.images, img.id, func(ctx context.Context) (*resolved, error) {
		top, err := img.load(ctx)
		if err != nil {
			return nil, err
		}
		r, err := a.arch.descend(ctx, a, top, "archive", a.from)
		if err != nil {
			return nil, err
		}
		return r, a.holds(r.blobs())
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", a.from, err)
	}
	return r, nil
}

func (a *archive) holds(blobs []v1.Descriptor) error {
	for _, d := range blobs {
		r, size, err := a.files.open(a.pathOf(d.Digest))
		if err != nil {
			return fmt.Errorf("%w: %w", errIncomplete, err)
		}
		_ = r.Close() // nothing was read
		if size != d.Size {
			return fmt.Errorf("%s has %d bytes, and its manifest says %d", d.Digest, size, d.Size)
		}
	}
	return nil
}

func (a *archive) manifest(_ context.Context, digest v1.Hash) (*manifest, error) {
	body, err := readDocument(a.files, a.pathOf(digest))
	if errors.Is(err, fs.ErrNotExist) { // Docker's containerd store saves a whole index, and only the platforms that it has
		return nil, fmt.Errorf("%w, or was saved for another platform: %w", errIncomplete, err)
	} else if err != nil {
		return nil, err
	}
	m, err := parseManifest(body)
	if err == nil && m.digest != digest {
		return nil, fmt.Errorf("%s is corrupt: its content has the digest %s", digest, m.digest)
	}
	return m, err
}

// blob checks a member before its first use, so that a damaged archive is named as that.
// The pull would otherwise fail on the node for no known reason.
func (a *archive) blob(ctx context.Context, d v1.Descriptor) (io.ReadSeekCloser, error) {
	member := a.pathOf(d.Digest)
	got, err := a.hash(ctx, member)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", a.from, err)
	}
	if d.Digest.Algorithm == got.Algorithm && got != d.Digest {
		return nil, fmt.Errorf("%s: %s is corrupt: its content has the digest %s", a.from, member, got)
	}
	r, _, err := a.files.open(member)
	return r, err
}

func (a *archive) hash(ctx context.Context, member string) (v1.Hash, error) {
	return share(ctx, a.tasks, &a.digests, member, func(ctx context.Context) (v1.Hash, error) {
		r, _, err := a.files.open(member)
		if err != nil {
			return v1.Hash{}, err
		}
		digest, _, err := v1.SHA256(interruptible{ctx, r})
		return digest, errors.Join(err, r.Close())
	})
}

func (a *archive) pathOf(digest v1.Hash) string {
	if member, ok := a.paths.Load(digest); ok {
		return member.(string)
	}
	return blobName(digest)
}

// blobName is where an OCI layout, and the cache, keep a blob.
func blobName(digest v1.Hash) string { return path.Join("blobs", digest.Algorithm, digest.Hex) }

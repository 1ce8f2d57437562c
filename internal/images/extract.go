package images

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/partial"
)

var (
	// programPath matches in a component's layer, and in a node image that holds such a layer unpacked.
	programPath = regexp.MustCompile(`(^|/)usr/local/bin/(kube-apiserver|etcd|etcd-\d+\.\d+\.\d+)$`)
	// nested matches the files that may be tars with a component inside, by depth. kind imports images into
	// containerd's content store; its first releases kept what docker save wrote, and loaded that at boot.
	nested = []*regexp.Regexp{
		regexp.MustCompile(`^/(var/lib/containerd/io\.containerd\.content\.v1\.content/blobs/|kind/images/.*\.tar$)`),
		regexp.MustCompile(`^/(blobs/sha256/[a-f0-9]+|([a-f0-9]+/layer|[a-f0-9]+)\.tar(\.gz)?)$`),
	}
)

// extract writes the programs of a node image to dir. They are in the last layer, unless the image was built upon.
func extract(ctx context.Context, img *resolved, dir string) error {
	x := newExtractor(dir)
	for _, layer := range slices.Backward(img.blobs()[1:]) {
		err := readOnce(ctx, img.content, layer, func(r io.Reader) error {
			r = interruptible{ctx, r}
			if err := x.search(r, 0); err != nil {
				return err
			}
			_, err := io.Copy(io.Discard, r) // the digest is checked at the end
			return err
		})
		if err != nil {
			return err
		}
		if x.missing() == "" {
			break
		}
	}
	return x.finish()
}

// readOnce reads a blob that is not worth its space in the cache.
func readOnce(ctx context.Context, c content, d v1.Descriptor, read func(io.Reader) error) error {
	if repo, ok := c.(repository); ok && repo.client != nil && !repo.cache.has(d) {
		return repo.fetch(ctx, d, read)
	}
	r, err := c.blob(ctx, d)
	if err != nil {
		return err
	}
	return errors.Join(read(r), r.Close())
}

// search looks through a tar, compressed or not, until it has both programs.
func (x *extractor) search(r io.Reader, depth int) error {
	layer, err := partial.CompressedToLayer(stream{r: r})
	if err != nil {
		return err
	}
	plain, err := layer.Uncompressed()
	if err != nil {
		return err
	}
	defer plain.Close()
	files := tar.NewReader(plain)
	for first := true; !x.complete(); first = false {
		header, err := files.Next()
		if errors.Is(err, io.EOF) || err != nil && first && depth > 0 { // manifests lie among the layers
			return nil
		} else if err != nil {
			return err
		}
		switch name := path.Join("/", header.Name); {
		case programPath.MatchString(name):
			err = x.take(header, files)
		case header.Typeflag == tar.TypeReg && depth < len(nested) && nested[depth].MatchString(name):
			err = x.search(files, depth+1)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", header.Name, err)
		}
	}
	return nil
}

// A stream lends a reader to package partial, which knows how layers are compressed.
type stream struct {
	partial.CompressedLayer
	r io.Reader
}

func (s stream) Compressed() (io.ReadCloser, error) { return io.NopCloser(s.r), nil }

package images

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
)

var (
	errNoArchive  = errors.New("not an image archive (docker save or an OCI layout, as a folder, a tar or a gzipped tar)")
	errIncomplete = errors.New("the archive is incomplete")

	gzipMagic = []byte{0x1f, 0x8b}
)

// openArchive lists the images in a file or folder.
func (s *Store) openArchive(ctx context.Context, path string) (imgs []*archivedImage, err error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		err = errors.Unwrap(err) // which would repeat the path
	case info.IsDir():
		imgs, err = s.listImages(path, folder(path))
	case info.Mode().IsRegular():
		imgs, err = s.openTar(ctx, path)
	default:
		err = errNoArchive
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return imgs, nil
}

// openTar decompresses a gzipped tar once, so that its layers can be read in any order.
func (s *Store) openTar(ctx context.Context, path string) ([]*archivedImage, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	s.closeLater(f)
	if !bytes.HasPrefix(firstBytes(f), gzipMagic) {
		return s.listTar(path, f)
	}
	plain, err := s.spool(func(w io.Writer) error {
		z, err := gzip.NewReader(interruptible{ctx, io.NewSectionReader(f, 0, maxBytes)})
		if err == nil {
			_, err = io.Copy(w, z) //nolint:gosec // w is bounded
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("decompressing: %w", err)
	}
	s.closeLater(plain)
	return s.listTar(path, plain)
}

// firstBytes returns enough of r to tell how it is compressed. A failure to read shows when the rest is read.
func firstBytes(r io.Reader) []byte {
	magic, _ := io.ReadAll(io.LimitReader(r, 4))
	return magic
}

func (s *Store) listTar(from string, f *os.File) ([]*archivedImage, error) {
	files, err := indexTar(f)
	if err != nil {
		return nil, err
	}
	return s.listImages(from, files)
}

// listImages reads both tables of contents that an archive may have. Docker writes both from
// version 25 on; the OCI index comes first because it keeps the digests that a registry gave.
func (s *Store) listImages(from string, files members) ([]*archivedImage, error) {
	a := &archive{from: from, files: files, tasks: s.tasks, arch: s.arch}
	oci, err := a.listLayout()
	if err != nil {
		return nil, err
	}
	saved, err := a.listSaved()
	if err != nil {
		return nil, err
	}
	imgs := oci
	for _, img := range saved {
		img.names = slices.DeleteFunc(img.names, namedIn(oci))
		if len(oci) == 0 || len(img.names) > 0 {
			imgs = append(imgs, img)
		}
	}
	if len(imgs) == 0 {
		return nil, errNoArchive
	}
	return imgs, nil
}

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
func (s *Store) openArchive(ctx context.Context, path string) ([]*archivedImage, error) {
	files, err := s.openMembers(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return s.listImages(path, files)
}

func (s *Store) openMembers(ctx context.Context, path string) (members, error) {
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, errors.Unwrap(err) // the caller names the path
	case info.IsDir():
		return folder(path), nil
	case !info.Mode().IsRegular():
		return nil, errNoArchive
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	s.closeLater(f)
	magic := make([]byte, len(gzipMagic))
	if _, err := f.ReadAt(magic, 0); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if bytes.Equal(magic, gzipMagic) {
		if f, err = s.unpack(ctx, f); err != nil {
			return nil, fmt.Errorf("decompressing: %w", err)
		}
		s.closeLater(f)
	}
	return indexTar(f)
}

// unpack decompresses an archive once, so that its layers can be read in any order.
func (s *Store) unpack(ctx context.Context, packed io.Reader) (*os.File, error) {
	z, err := gzip.NewReader(interruptible{ctx, packed})
	if err != nil {
		return nil, err
	}
	f, err := s.cache.scratch()
	if err != nil {
		return nil, err
	}
	if _, err := io.Copy(&spool{file: f, room: s.room}, z); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// listImages reads both tables of contents that an archive may have. Docker writes both from
// version 25 on; the OCI index comes first because it keeps the digests that a registry gave.
func (s *Store) listImages(from string, files members) ([]*archivedImage, error) {
	a := &archive{from: from, files: files, tasks: s.tasks}
	oci, err := a.listLayout()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", from, err)
	}
	saved, err := a.listSaved()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", from, err)
	}
	imgs := oci
	for _, img := range saved {
		img.names = slices.DeleteFunc(img.names, namedIn(oci))
		if len(oci) == 0 || len(img.names) > 0 {
			imgs = append(imgs, img)
		}
	}
	if len(imgs) == 0 {
		return nil, fmt.Errorf("%s: %w", from, errNoArchive)
	}
	return imgs, nil
}

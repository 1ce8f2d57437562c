package images

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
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

const maxFolderDepth = 8

// notAnArchive matches the files that people keep beside archives.
var notAnArchive = regexp.MustCompile(`(?i)^(readme|license|licence|notice|makefile|sha\d*sums|checksums)$|` +
	`\.(md|txt|rst|json|ya?ml|tsv|csv|list|log|lock|sh|sha\d*|sha\d*sum|md5|sig|asc)$|^\.`)

// scan adds to found the images of the archive at path, or of all archives below it.
func (s *Store) scan(path string, depth int, found map[string][]*archivedImage) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if !info.IsDir() || isLayout(path) {
		return s.index(path, found)
	}
	if depth > maxFolderDepth {
		return fmt.Errorf("%s: folders are nested more than %d deep", path, maxFolderDepth)
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return err
	}
	for _, e := range entries {
		if notAnArchive.MatchString(e.Name()) {
			continue
		}
		if err := s.scan(filepath.Join(path, e.Name()), depth+1, found); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) index(path string, found map[string][]*archivedImage) error {
	imgs, err := s.openArchive(s.tasks.ctx, path)
	if err != nil {
		return err
	}
	named := false
	for _, img := range imgs {
		for _, ref := range img.names {
			named = true
			keys := []string{ref.Name()}
			if img.digest != "" {
				keys = append(keys, ref.Context().Name()+"@"+img.digest)
			}
			for _, key := range keys {
				found[key] = append(found[key], img)
			}
		}
	}
	if !named {
		return fmt.Errorf("%s: no image in it has a name; save it by name and tag, or pass it as --image NAME=%[1]s", path)
	}
	return nil
}

// oneBuild returns the image that archives carry under one name. It does not guess which of two builds is meant.
func oneBuild(ctx context.Context, imgs []*archivedImage) (*resolved, error) {
	first, err := imgs[0].resolve(ctx)
	if err != nil {
		return nil, err
	}
	for _, img := range imgs[1:] {
		other, err := img.resolve(ctx)
		if err != nil {
			return nil, err
		}
		if other.Config != first.Config { // which does not depend on the format
			return nil, fmt.Errorf("%s and %s hold different builds of it: remove one", imgs[0].archive.from, img.archive.from)
		}
	}
	return first, nil
}

func isLayout(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "oci-layout"))
	return err == nil
}

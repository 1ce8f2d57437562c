package images

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
)

const (
	maxMembers  = 200_000
	maxLinkHops = 8
)

// members are the files of an archive.
type members interface {
	// open fails with fs.ErrNotExist for a name that the archive lacks.
	open(name string) (io.ReadSeekCloser, int64, error)
}

// folder is an archive that is not packed.
type folder string

func (f folder) open(name string) (io.ReadSeekCloser, int64, error) {
	if !filepath.IsLocal(name) {
		return nil, 0, fmt.Errorf("%s is outside the archive", name)
	}
	file := filepath.Join(string(f), name)
	info, err := os.Stat(file)
	if err != nil {
		return nil, 0, err
	}
	if !info.Mode().IsRegular() {
		return nil, 0, fmt.Errorf("%s is not a regular file", file)
	}
	r, err := os.Open(file)
	return r, info.Size(), err
}

// A tarFile serves its members in place. Nothing is ever extracted.
type tarFile struct {
	file    *os.File
	entries map[string]tarEntry
}

type tarEntry struct {
	offset, size int64
	link         string // docker save stores a repeated layer as a link
}

// indexTar reads the headers of f and seeks over everything else.
func indexTar(f *os.File) (*tarFile, error) {
	if _, err := f.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}
	t := &tarFile{file: f, entries: map[string]tarEntry{}}
	r := tar.NewReader(f)
	for n := range maxMembers {
		h, err := r.Next()
		switch {
		case errors.Is(err, io.EOF):
			return t, nil
		case err != nil && n == 0:
			return nil, errNoArchive
		case err != nil:
			return nil, fmt.Errorf("the archive is cut off or damaged: %w", err)
		}
		offset, err := f.Seek(0, io.SeekCurrent)
		if err != nil {
			return nil, err
		}
		switch name := path.Clean(h.Name); h.Typeflag {
		case tar.TypeReg:
			t.entries[name] = tarEntry{offset: offset, size: h.Size}
		case tar.TypeSymlink:
			t.entries[name] = tarEntry{link: path.Join(path.Dir(name), h.Linkname)}
		case tar.TypeLink:
			t.entries[name] = tarEntry{link: path.Clean(h.Linkname)}
		}
	}
	return nil, fmt.Errorf("the archive holds more than the limit of %d files", maxMembers)
}

func (t *tarFile) open(name string) (io.ReadSeekCloser, int64, error) {
	target := path.Clean(name)
	for range maxLinkHops {
		e, ok := t.entries[target]
		if !ok {
			break
		}
		if e.link == "" {
			return nopCloser{io.NewSectionReader(t.file, e.offset, e.size)}, e.size, nil
		}
		target = e.link
	}
	return nil, 0, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
}

// nopCloser is a reader with nothing of its own to close.
type nopCloser struct{ io.ReadSeeker }

func (nopCloser) Close() error { return nil }

// readDocument returns a member that is small enough to hold in memory.
func readDocument(m members, name string) ([]byte, error) {
	r, size, err := m.open(name)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	if size > maxDocument {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", name, maxDocument>>20)
	}
	return io.ReadAll(r)
}

package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

// libraries is where the loader looks.
const libraries = "usr/lib/x86_64-linux-gnu"

// An image is served under each of its tags.
type image struct {
	tags   []string
	config v1.Config
	files  files
}

// files are the content of a layer, each by its path in the image.
type files struct {
	programs map[string]string // from this path among the packages, with the libraries that they need
	copies   map[string]string // the same without; also for conda-forge's Go programs, whose sections debug/elf cannot read
	texts    map[string]string
	links    map[string]string
	folders  []string // that anybody may write to
}

func (i image) write(archive string, base v1.Layer, packages fs.FS) error {
	layer, err := i.files.layer(packages)
	if err != nil {
		return err
	}
	i.config.Env = append(i.config.Env, "PATH=/usr/local/bin:/usr/bin:/bin")
	built, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS: "linux", Architecture: "amd64", RootFS: v1.RootFS{Type: "layers"}, Config: i.config,
	})
	if err != nil {
		return err
	}
	if built, err = mutate.AppendLayers(built, base, layer); err != nil {
		return err
	}
	tagged := map[name.Tag]v1.Image{}
	for _, text := range i.tags {
		tag, err := name.NewTag(text)
		if err != nil {
			return err
		}
		tagged[tag] = built
	}
	return tarball.MultiWriteToFile(archive, tagged)
}

func (f files) layer(packages fs.FS) (v1.Layer, error) {
	contents := map[string][]byte{}
	for to, text := range f.texts {
		contents[to] = []byte(text)
	}
	for to, from := range f.copies {
		content, err := fs.ReadFile(packages, from)
		if err != nil {
			return nil, err
		}
		contents[to] = content
	}
	for to, from := range f.programs {
		if err := copyWithLibraries(contents, to, from, packages); err != nil {
			return nil, err
		}
	}
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	var errs []error
	for _, folder := range f.folders {
		errs = append(errs, w.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: folder, Mode: 0o1777}))
	}
	for _, file := range slices.Sorted(maps.Keys(contents)) {
		errs = append(errs, w.WriteHeader(&tar.Header{Name: file, Mode: 0o755, Size: int64(len(contents[file]))}))
		_, err := w.Write(contents[file])
		errs = append(errs, err)
	}
	for _, link := range slices.Sorted(maps.Keys(f.links)) {
		errs = append(errs, w.WriteHeader(&tar.Header{Typeflag: tar.TypeSymlink, Name: link, Linkname: f.links[link], Mode: 0o777}))
	}
	if err := errors.Join(append(errs, w.Close())...); err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(archive.Bytes())), nil }
	// The layer never crosses a network, and a node would spend its time inflating it.
	return tarball.LayerFromOpener(open, tarball.WithCompressionLevel(gzip.NoCompression))
}

func copyWithLibraries(contents map[string][]byte, to, from string, packages fs.FS) error {
	if contents[to] != nil {
		return nil
	}
	content, err := fs.ReadFile(packages, from)
	if err != nil {
		return err
	}
	contents[to] = content
	program, err := elf.NewFile(bytes.NewReader(content))
	if err != nil {
		return fmt.Errorf("%s: %w", from, err)
	}
	needed, err := program.ImportedLibraries()
	if err != nil {
		return fmt.Errorf("%s: %w", from, err)
	}
	for _, library := range needed {
		// conda-forge's programs have their own libraries in ../lib, and take the C library from the system.
		source := path.Join(path.Dir(from), "../lib", library)
		if _, err := fs.Stat(packages, source); err != nil {
			source = path.Join("debian", libraries, library)
		}
		if err := copyWithLibraries(contents, path.Join(libraries, library), source, packages); err != nil {
			return fmt.Errorf("a library of %s: %w", from, err)
		}
	}
	return nil
}

package images

import (
	"archive/tar"
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/partial"

	"github.com/seatrial/seatrial/internal/cache"
	"github.com/seatrial/seatrial/internal/lists"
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

const maxExtracted = 2 << 30

var machines = map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64}

// An extractor writes the programs of a node image to a folder as it meets them. The first of each name counts.
type extractor struct {
	dir     string
	files   map[string]bool   // in dir
	links   map[string]string // from one name to another
	written int64
}

func newExtractor(dir string) *extractor {
	return &extractor{dir: dir, files: map[string]bool{}, links: map[string]string{}}
}

// take keeps a program under its last name. No link is ever made on disk.
func (x *extractor) take(header *tar.Header, body io.Reader) error {
	name := path.Base(header.Name)
	if header.Typeflag == tar.TypeSymlink || header.Typeflag == tar.TypeLink {
		if x.links[name] == "" {
			x.links[name] = path.Base(header.Linkname)
		}
		return nil
	}
	superseded := x.files[name] || strings.HasPrefix(name, "etcd-") && x.files["etcd"]
	if header.Typeflag != tar.TypeReg || superseded {
		return nil
	}
	if header.Size > maxExtracted-x.written {
		return fmt.Errorf("the programs are larger than the limit of %d GiB", maxExtracted>>30)
	}
	x.written += header.Size
	f, err := os.OpenFile(filepath.Join(x.dir, name), os.O_CREATE|os.O_EXCL|os.O_RDWR, 0o700)
	if err != nil {
		return err
	}
	if _, err := io.Copy(&limitedWriter{file: f, room: header.Size}, body); err != nil {
		return errors.Join(err, f.Close())
	}
	if !runsHere(f) {
		return errors.Join(f.Close(), os.Remove(f.Name()))
	}
	x.files[name] = true
	return cache.WriteError(errors.Join(f.Sync(), f.Close()))
}

// runsHere tells platforms apart, since a content store may hold an image for several.
func runsHere(r io.ReaderAt) bool {
	program, err := elf.NewFile(r)
	want, known := machines[runtime.GOARCH]
	return err == nil && (!known || program.Machine == want)
}

// complete reports whether nothing better can come.
func (x *extractor) complete() bool {
	return x.files["kube-apiserver"] && (x.files["etcd"] || x.files[x.links["etcd"]])
}

// fileOf returns the file that is this program. etcd's image bundles older releases for migrations.
func (x *extractor) fileOf(program string) string {
	for _, name := range []string{program, x.links[program]} {
		if x.files[name] {
			return name
		}
	}
	var file string
	var newest *semver.Version
	for name := range x.files {
		if v, err := semver.NewVersion(strings.TrimPrefix(name, program+"-")); err == nil && (newest == nil || v.GreaterThan(newest)) {
			file = name
			newest = v
		}
	}
	return file
}

func (x *extractor) missing() string {
	program, _ := lists.Find(programNames, func(program string) bool { return x.fileOf(program) == "" })
	return program
}

// finish leaves only the two programs, under their plain names.
func (x *extractor) finish() error {
	if program := x.missing(); program != "" {
		return fmt.Errorf("it holds no %s for linux/%s; use a kind node image, or name a folder in --api-binaries", program, runtime.GOARCH)
	}
	var errs []error
	for _, program := range programNames {
		file := x.fileOf(program)
		errs = append(errs, os.Rename(filepath.Join(x.dir, file), filepath.Join(x.dir, program)))
		delete(x.files, file)
	}
	for name := range x.files {
		errs = append(errs, os.Remove(filepath.Join(x.dir, name)))
	}
	return errors.Join(errs...)
}

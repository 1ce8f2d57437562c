package images

import (
	"archive/tar"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/seatrial/seatrial/internal/cache"
	"github.com/seatrial/seatrial/internal/lists"
)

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

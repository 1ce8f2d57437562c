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
)

const maxHarvest = 2 << 30

var machines = map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64}

// A harvest is the programs found in a node image so far. The first of each name counts.
type harvest struct {
	dir     string
	files   map[string]bool   // in dir
	links   map[string]string // from one name to another
	written int64
}

func newHarvest(dir string) *harvest {
	return &harvest{dir: dir, files: map[string]bool{}, links: map[string]string{}}
}

// take keeps a program under its last name. No link is ever made on disk.
func (h *harvest) take(header *tar.Header, body io.Reader) error {
	name := path.Base(header.Name)
	if header.Typeflag == tar.TypeSymlink || header.Typeflag == tar.TypeLink {
		if h.links[name] == "" {
			h.links[name] = path.Base(header.Linkname)
		}
		return nil
	}
	if header.Typeflag != tar.TypeReg || h.files[name] || strings.HasPrefix(name, "etcd-") && h.files["etcd"] {
		return nil
	}
	if header.Size > maxHarvest-h.written {
		return fmt.Errorf("the programs are larger than the limit of %d GiB", maxHarvest>>30)
	}
	h.written += header.Size
	f, err := os.OpenFile(filepath.Join(h.dir, name), os.O_CREATE|os.O_EXCL|os.O_RDWR, 0o700)
	if err != nil {
		return err
	}
	if _, err := io.Copy(&spool{file: f, room: header.Size}, body); err != nil {
		return errors.Join(err, f.Close())
	}
	if !runsHere(f) {
		return errors.Join(f.Close(), os.Remove(f.Name()))
	}
	h.files[name] = true
	return unwritten(errors.Join(f.Sync(), f.Close()))
}

// runsHere tells platforms apart, since a content store may hold an image for several.
func runsHere(r io.ReaderAt) bool {
	program, err := elf.NewFile(r)
	want, known := machines[runtime.GOARCH]
	return err == nil && (!known || program.Machine == want)
}

// complete reports whether nothing better can come.
func (h *harvest) complete() bool {
	return h.files["kube-apiserver"] && (h.files["etcd"] || h.files[h.links["etcd"]])
}

// fileOf returns the file that is this program. etcd's image bundles older releases for migrations.
func (h *harvest) fileOf(program string) string {
	for _, name := range []string{program, h.links[program]} {
		if h.files[name] {
			return name
		}
	}
	var file string
	var newest *semver.Version
	for name := range h.files {
		if v, err := semver.NewVersion(strings.TrimPrefix(name, program+"-")); err == nil && (newest == nil || v.GreaterThan(newest)) {
			file, newest = name, v
		}
	}
	return file
}

func (h *harvest) missing() string {
	for _, program := range programNames {
		if h.fileOf(program) == "" {
			return program
		}
	}
	return ""
}

// finish leaves only the two programs, under their plain names.
func (h *harvest) finish() error {
	if program := h.missing(); program != "" {
		return fmt.Errorf("it holds no %s for linux/%s; use a kind node image, or name a folder in --api-binaries", program, runtime.GOARCH)
	}
	var errs []error
	for _, program := range programNames {
		file := h.fileOf(program)
		errs = append(errs, os.Rename(filepath.Join(h.dir, file), filepath.Join(h.dir, program)))
		delete(h.files, file)
	}
	for name := range h.files {
		errs = append(errs, os.Remove(filepath.Join(h.dir, name)))
	}
	return errors.Join(errs...)
}

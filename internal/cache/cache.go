// Package cache keeps what is slow to get: files in a folder that several runs may share,
// and results in memory. It also has the lock by which those runs keep out of each other's way.
package cache

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/google/renameio/v2"
)

// abandonedAfter is the age at which a temporary file is taken for that of a killed run.
const abandonedAfter = 24 * time.Hour

// A Dir is one folder of the cache. Files appear in it whole, by rename.
// Only its owner can read it, since downloads may be private.
type Dir string

// Open returns the folder name below root, and removes the partial downloads of killed runs from it.
// It creates nothing, so the cache may be read-only.
func Open(root, name string) (Dir, error) {
	path, err := filepath.Abs(filepath.Join(root, name))
	if err != nil {
		return "", fmt.Errorf("finding the cache: %w", err)
	}
	d := Dir(path)
	entries, _ := os.ReadDir(d.Path("tmp")) // a new cache has none
	for _, e := range entries {
		if info, err := e.Info(); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.RemoveAll(d.Path("tmp", e.Name())) // a later run tries again
		}
	}
	return d, nil
}

// Path returns the absolute path of a file in d.
func (d Dir) Path(elem ...string) string { return filepath.Join(string(d), filepath.Join(elem...)) }

// Create starts a file that appears at path once it is complete. The caller must call its Cleanup.
func (d Dir) Create(path string) (*renameio.PendingFile, error) {
	if err := makeDirs(d.Path("tmp"), filepath.Dir(path)); err != nil {
		return nil, err
	}
	f, err := renameio.NewPendingFile(path, renameio.WithTempDir(d.Path("tmp")), renameio.WithPermissions(0o600))
	return f, WriteError(err)
}

// Write replaces the file at path.
func (d Dir) Write(path string, data []byte) error {
	if err := makeDirs(d.Path("tmp"), filepath.Dir(path)); err != nil {
		return err
	}
	return WriteError(renameio.WriteFile(path, data, 0o600, renameio.WithTempDir(d.Path("tmp"))))
}

// InTemp runs work in a new folder from which files can be moved into d, and removes what is left of it.
func (d Dir) InTemp(work func(dir string) error) error {
	if err := makeDirs(d.Path("tmp")); err != nil {
		return err
	}
	dir, err := os.MkdirTemp(d.Path("tmp"), "")
	if err != nil {
		return WriteError(err)
	}
	return errors.Join(work(dir), os.RemoveAll(dir))
}

// Scratch returns a file without a name, which goes with the process however that ends.
// It is on the cache's disk because /tmp may be memory.
func (d Dir) Scratch() (f *os.File, err error) {
	err = d.InTemp(func(dir string) (err error) {
		f, err = os.CreateTemp(dir, "")
		return WriteError(err)
	})
	return f, err
}

// Move renames a file or folder into the cache, and makes the folders above it.
func Move(from, to string) error {
	if err := makeDirs(filepath.Dir(to)); err != nil {
		return err
	}
	return WriteError(os.Rename(from, to))
}

// WriteError marks a failure of the disk, such as a full one, which would otherwise read like that of a download.
// It returns nil for nil.
func WriteError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("writing to the cache: %w", err)
}

func makeDirs(dirs ...string) error {
	for _, dir := range dirs {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return WriteError(err)
		}
	}
	return nil
}

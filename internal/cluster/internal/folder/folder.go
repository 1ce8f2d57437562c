// Package folder keeps each cluster's files in a temporary folder, which also shows whether the cluster still has an owner.
package folder

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"

	"github.com/seatrial/seatrial/internal/cache"
)

// A Folder holds a cluster's files, and gives the cluster its name. The process that made it keeps it locked.
// So a folder that can be locked is an orphan, even if another process now has its owner's ID.
type Folder struct {
	Path string
	lock io.Closer
}

var namePattern = regexp.MustCompile(`^seatrial-(\d+)-\d+$`)

// The marker files in a folder.
const (
	// owned is written once the folder is locked. Until then, nobody may take it for an orphan.
	owned = "owned"
	// kept says that the cluster was left for the user.
	kept = "kept"
	// filesOnly says that the cluster has no containers.
	filesOnly = "files-only"
)

// New makes the folder of a cluster that leaves nothing but files behind.
func New(ctx context.Context) (Folder, error) { return create(ctx, filesOnly, owned) }

// ForContainers makes the folder of a cluster whose containers must be deleted before it.
func ForContainers(ctx context.Context) (Folder, error) { return create(ctx, owned) }

func create(ctx context.Context, markers ...string) (f Folder, err error) {
	f.Path = filepath.Join(os.TempDir(), fmt.Sprintf("seatrial-%d-%d", os.Getpid(), rand.IntN(1_000_000)))
	if err := os.Mkdir(f.Path, 0o700); err != nil {
		return Folder{}, err
	}
	if f.lock, err = cache.Lock(ctx, f.Path); err != nil {
		return Folder{}, errors.Join(err, os.Remove(f.Path))
	}
	for _, marker := range markers {
		if err := f.mark(marker); err != nil {
			return Folder{}, errors.Join(err, f.Remove())
		}
	}
	return f, nil
}

// Name is the cluster's name.
func (f Folder) Name() string { return filepath.Base(f.Path) }

// File is the path of a file in the folder.
func (f Folder) File(name string) string { return filepath.Join(f.Path, name) }

// Keep protects the cluster from later runs, though not from `seatrial clean`.
func (f Folder) Keep() error { return f.mark(kept) }

// Unlock makes the folder an orphan.
func (f Folder) Unlock() error { return f.lock.Close() }

// Remove deletes the folder.
func (f Folder) Remove() error { return errors.Join(os.RemoveAll(f.Path), f.Unlock()) }

func (f Folder) mark(marker string) error { return os.WriteFile(f.File(marker), nil, 0o600) }

func (f Folder) has(marker string) bool {
	_, err := os.Stat(f.File(marker))
	return err == nil
}

// A Filter picks orphans.
type Filter struct {
	// Containers picks the clusters that have containers, instead of those that have none.
	Containers bool
	// Kept adds the clusters that were left for the user, or parked for a later run.
	Kept bool
}

// RemoveOrphans locks each orphan that the filter picks, and hands it to remove, which must remove or unlock it.
// It returns the names of those that are gone.
func RemoveOrphans(filter Filter, remove func(Folder) error) (removed []string, err error) {
	entries, err := os.ReadDir(os.TempDir())
	errs := []error{err}
	for _, entry := range entries {
		if !namePattern.MatchString(entry.Name()) {
			continue
		}
		f := Folder{Path: filepath.Join(os.TempDir(), entry.Name())}
		if f.lock, err = cache.TryLock(f.Path); err != nil {
			continue // it is in use, or another user's
		}
		picked := f.has(owned) && f.has(filesOnly) != filter.Containers && (filter.Kept || !f.has(kept) && f.parked() == "")
		if !picked {
			errs = append(errs, f.Unlock())
		} else if err := remove(f); err != nil {
			errs = append(errs, err)
		} else {
			removed = append(removed, f.Name())
		}
	}
	return removed, errors.Join(errs...)
}

// Lost reports whether a name has the form of a cluster's, and neither its folder nor its owner's process is there.
func Lost(name string) bool {
	match := namePattern.FindStringSubmatch(name)
	if _, err := os.Stat(filepath.Join(os.TempDir(), name)); match == nil || err == nil {
		return false
	}
	// A running owner may have another temporary folder.
	pid, err := strconv.Atoi(match[1])
	return err == nil && errors.Is(syscall.Kill(pid, 0), syscall.ESRCH)
}

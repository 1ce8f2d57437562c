package cluster

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"syscall"
)

// A folder holds a cluster's files. The process that made the cluster keeps it locked, so a folder that
// can be locked is an orphan's, whatever has become of that process's ID.
type folder struct {
	path string
	lock *os.File
}

var clusterName = regexp.MustCompile(`^seatrial-(\d+)-\d+$`)

// These files in a folder say that its cluster has been locked, and that it was kept for the user.
const ownedMark, keptMark = "owned", "kept"

func newFolder() (folder, error) {
	path := filepath.Join(os.TempDir(), fmt.Sprintf("seatrial-%d-%d", os.Getpid(), rand.IntN(1_000_000)))
	if err := os.Mkdir(path, 0o700); err != nil {
		return folder{}, err
	}
	f, err := lockFolder(path, syscall.LOCK_EX)
	if err == nil {
		err = f.mark(ownedMark)
	}
	if err != nil {
		return folder{}, errors.Join(err, f.remove())
	}
	return f, nil
}

func lockFolder(path string, how int) (f folder, err error) {
	f.path = path
	if f.lock, err = os.Open(path); err != nil {
		return f, err
	}
	if err := syscall.Flock(int(f.lock.Fd()), how); err != nil {
		return f, errors.Join(err, f.lock.Close())
	}
	return f, nil
}

func (f folder) name() string            { return filepath.Base(f.path) }
func (f folder) file(name string) string { return filepath.Join(f.path, name) }
func (f folder) mark(name string) error  { return os.WriteFile(f.file(name), nil, 0o600) }

func (f folder) has(name string) bool {
	_, err := os.Stat(f.file(name))
	return err == nil
}

func (f folder) remove() error {
	defer f.lock.Close()
	return os.RemoveAll(f.path)
}

// removeCluster deletes a cluster's containers, and then its folder. If they stay so does the folder, as an orphan's.
func (e *engine) removeCluster(f folder) error {
	if err := e.removeNodes(f.name()); err != nil {
		return errors.Join(fmt.Errorf("delete cluster %s, for which `seatrial clean` tries again: %w", f.name(), err), f.lock.Close())
	}
	return f.remove()
}

// Clean deletes the clusters that Seatrial made and that no running Seatrial owns, kept ones too.
func Clean(ctx context.Context) ([]string, error) {
	e, err := findEngine(ctx)
	if err != nil {
		return nil, err
	}
	removed, err := e.removeOrphans(true)
	if err != nil {
		return removed, err
	}
	// A restart of the host may have taken a cluster's folder, and left its containers.
	names, err := e.kind.List()
	for _, name := range names {
		if !e.lostItsFolder(ctx, name) {
			continue
		}
		if err := e.removeNodes(name); err != nil {
			return removed, err
		}
		removed = append(removed, name)
	}
	return removed, withOutput(err)
}

// removeOrphans deletes each cluster whose folder is not locked.
func (e *engine) removeOrphans(keptToo bool) (removed []string, err error) {
	entries, err := os.ReadDir(os.TempDir())
	for _, entry := range slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return !clusterName.MatchString(entry.Name()) }) {
		f, err := lockFolder(filepath.Join(os.TempDir(), entry.Name()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err != nil {
			continue // it is in use, or another user's
		}
		if !f.has(ownedMark) || f.has(keptMark) && !keptToo {
			_ = f.lock.Close() // nothing was written
			continue
		}
		if err := e.removeCluster(f); err != nil {
			return removed, err
		}
		removed = append(removed, f.name())
	}
	return removed, err
}

// lostItsFolder reports whether a cluster is Seatrial's, by its name and its audit policy, and has neither folder nor owner.
func (e *engine) lostItsFolder(ctx context.Context, name string) bool {
	match := clusterName.FindStringSubmatch(name)
	if _, err := os.Stat(filepath.Join(os.TempDir(), name)); match == nil || err == nil {
		return false
	}
	// Its owner may have another temporary folder.
	if pid, _ := strconv.Atoi(match[1]); !errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) {
		return false
	}
	_, err := e.run(ctx, "cp", name+"-control-plane:"+auditPolicyPath, "-")
	return err == nil
}

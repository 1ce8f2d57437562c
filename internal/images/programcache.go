package images

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
)

var programNames = []string{"kube-apiserver", "etcd"}

func (c cache) programsDir(id string) string { return filepath.Join(string(c), "programs", id) }

func (c cache) programsRefPath(ref name.Reference) string { return c.refPath(ref) + ".programs" }

// programsOf returns the folder of the image that ref named when it was last asked for, or nothing.
func (c cache) programsOf(ref name.Reference) string {
	id, err := os.ReadFile(c.programsRefPath(ref))
	if err != nil || !imageID.Match(id) || !holdsPrograms(c.programsDir(string(id))) {
		return ""
	}
	return c.programsDir(string(id))
}

func holdsPrograms(dir string) bool {
	for _, program := range programNames {
		if info, err := os.Stat(filepath.Join(dir, program)); err != nil || info.Size() == 0 || info.Mode()&0o100 == 0 {
			return false
		}
	}
	return true
}

// makePrograms lets fill write a folder that then appears whole, unless another run is first.
func (c cache) makePrograms(ctx context.Context, id string, fill func(dir string) error) (err error) {
	dir, staging := c.programsDir(id), filepath.Join(c.tempDir(), "programs-"+id)
	held, err := lock(ctx, dir+".lock")
	if err != nil {
		return fmt.Errorf("locking the cache: %w", err)
	}
	defer held.Close()
	if holdsPrograms(dir) {
		return nil
	}
	if err := errors.Join(os.RemoveAll(dir), os.RemoveAll(staging), os.MkdirAll(staging, 0o700)); err != nil {
		return unwritten(err)
	}
	defer func() { err = errors.Join(err, os.RemoveAll(staging)) }()
	if err := fill(staging); err != nil {
		return err
	}
	return os.Rename(staging, dir)
}

// lock waits for other processes. The lock ends when the file is closed or the process dies.
func lock(ctx context.Context, path string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	f, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	for { // a blocking flock cannot be cancelled
		switch err := syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); {
		case err == nil:
			return f, nil
		case !errors.Is(err, syscall.EWOULDBLOCK):
			return nil, errors.Join(err, f.Close())
		}
		select {
		case <-time.After(100 * time.Millisecond):
		case <-ctx.Done():
			return nil, errors.Join(fmt.Errorf("another run holds %s: %w", path, context.Cause(ctx)), f.Close())
		}
	}
}
